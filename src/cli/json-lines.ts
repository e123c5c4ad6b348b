/** Prints each value as a line of JSON, in one write. */
export function printJsonLines(values: readonly object[]): void {
  process.stdout.write(values.map((value) => `${JSON.stringify(value)}\n`).join(""));
}
