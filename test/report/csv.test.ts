import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseCsv, toCsv } from "../../src/report/csv.ts";

test("text is quoted, numbers are unquoted, and missing values are empty", () => {
  const rows = [
    ["name", "snr"],
    ['a "b", c', -1.5],
    [null, Number.NaN],
  ];
  expect(toCsv(rows)).toBe('\uFEFF"name","snr"\r\n"a ""b"", c",-1.5\r\n,\r\n');
});

test.each([..."=+-@＝＋－＠\t\r\n"])("text that starts with %j is escaped against formula injection", (first) => {
  expect(toCsv([[`${first}1`, `a${first}`]])).toBe(`\uFEFF"'${first}1","a${first}"\r\n`);
});

test("parseCsv inverts toCsv, and rejects any other text", async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a=", \r\n') });
  const cell = fc.oneof(text, fc.integer(), fc.constant(null));
  await fc.assert(
    fc.property(fc.array(fc.array(cell, { minLength: 1 })), (rows) => {
      expect(parseCsv(toCsv(rows))).toEqual(rows);
    }),
  );
  expect(['"a"\r\n', "\uFEFFa,b\r\n", '\uFEFF"a"\n'].map(parseCsv)).toEqual([undefined, undefined, undefined]);
});
