/** `results.csv`, in long format: one figure per row. */
import { toCsv } from "../report/csv.ts";
import type { ResultRow } from "./results.ts";

const HEADER = [
  "learner",
  "case",
  "snr_db",
  "sex",
  "noise",
  "measure",
  "unit",
  "value",
  "low",
  "high",
  "count",
  "published",
];

const roundValue = (value: number | undefined) => value && Number(value.toFixed(3));

export function toResultsCsv(rows: readonly ResultRow[]): string {
  return toCsv([
    HEADER,
    ...rows.map((row) => [
      ...[row.learner, row.case, row.snrDb, row.sex ?? "all", row.noise ?? "all", row.measure, row.unit],
      ...[row.value, row.low, row.high, row.count, row.published].map(roundValue),
    ]),
  ]);
}
