/** Spreadsheet-compatible CSV: a byte order mark, commas, CRLF, and escaping against formula injection. */

/** Numbers are unquoted; `null`, `undefined` and non-finite numbers produce an empty cell. */
export type CsvCell = string | number | null | undefined;

const FORMULA_CHARACTER = "[=+\\-@＝＋－＠\\t\\r\\n]";
const FORMULA_START = new RegExp(`^(?=${FORMULA_CHARACTER})`);
const ESCAPED_FORMULA_START = new RegExp(`^'(?=${FORMULA_CHARACTER})`);
const CELL = /(?:"([^"]*(?:""[^"]*)*)"|([^",\r]*))(,|\r\n)/gy;

function formatCell(cell: CsvCell): string {
  if (typeof cell === "string") return `"${cell.replace(FORMULA_START, "'").replaceAll('"', '""')}"`;
  return Number.isFinite(cell) ? String(cell) : "";
}

/** A whole file. The first row is its header. */
export function toCsv(rows: readonly (readonly CsvCell[])[]): string {
  return `\uFEFF${rows.map((row) => `${row.map(formatCell).join(",")}\r\n`).join("")}`;
}

/** The inverse of `toCsv`. Returns `undefined` for any text that `toCsv` would not have written. */
export function parseCsv(text: string): CsvCell[][] | undefined {
  const rows: CsvCell[][] = [[]];
  for (const [, quoted, number, separator] of text.slice(1).matchAll(CELL)) {
    const cell = quoted?.replaceAll('""', '"').replace(ESCAPED_FORMULA_START, "") ?? (number ? Number(number) : null);
    rows.at(-1)!.push(cell);
    if (separator !== ",") rows.push([]);
  }
  rows.pop();
  return toCsv(rows) === text ? rows : undefined;
}
