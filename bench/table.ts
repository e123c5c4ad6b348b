/** Prints results as Markdown. */

export type Row = Record<string, string | number | undefined>;

const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export function formatRatio(ratio: number): string {
  return `${THREE_DIGITS.format(ratio)}×`;
}

export function printTable(rows: Row[]): void {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const formatCell = (value: Row[string] = "") => (typeof value === "number" ? THREE_DIGITS.format(value) : value);
  const cells = [columns, ...rows.map((row) => columns.map((column) => formatCell(row[column])))];
  const widths = columns.map((_, index) => Math.max(...cells.map((line) => line[index]!.length)));
  cells.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  for (const line of cells) console.log(`| ${line.map((cell, index) => cell.padEnd(widths[index]!)).join(" | ")} |`);
}
