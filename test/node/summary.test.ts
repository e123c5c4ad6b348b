import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { parseCsv } from "../../src/report/csv.ts";
import { createTestDirectory } from "../support/product.ts";
import { createArchiveRunner, createRecording } from "./support.ts";

const runArchive = await createArchiveRunner();
const createArchive = (files) =>
  createTestDirectory({ "in/a.wav": createRecording(1), "in/x/b.wav": createRecording(2), "in/c.wav": "", ...files });

/** Returns `file status result` for each row. */
function readRows({ summaryPath }) {
  const [, ...rows] = parseCsv(readFileSync(summaryPath, "utf8"));
  return rows.map((row) => [basename(row[0]), row[2], row[10]].join(" ").trim());
}

test("a run of some files updates their rows, and keeps the others", async () => {
  const directory = createArchive();
  const rows = ["a.wav analysed a.json", "c.wav failed", "b.wav analysed x/b.json"];
  expect(readRows(await runArchive(directory, ["in"]))).toEqual(rows);
  expect(readRows(await runArchive(directory, ["in/a.wav", "in/c.wav"], { force: true }))).toEqual(rows);
  writeFileSync(join(directory, "in/c.wav"), createRecording(3));
  expect(readRows(await runArchive(directory, ["in/c.wav"]))).toEqual(rows.with(1, "c.wav analysed c.json"));
});

test("concurrent runs all reach the summary", async () => {
  const directory = createArchive({ "other/d.wav": createRecording(3) });
  const [summary] = await Promise.all(["in", "other"].map((path) => runArchive(directory, [path])));
  expect(readRows(summary)).toHaveLength(4);
});

test.each([
  ["own", () => "file,minutes\nmine,3\n"],
  ["edited", (text) => text.replace("place-1", "kitchen")],
])("a user's %s summary stays", async (_, edit) => {
  const directory = createArchive();
  const { summaryPath } = await runArchive(directory, ["in"]);
  const text = edit(readFileSync(summaryPath, "utf8"));
  writeFileSync(summaryPath, text);
  for (let runIndex = 0; runIndex < 2; runIndex++) {
    const summary = await runArchive(directory, ["in"]);
    expect([basename(summary.summaryPath), readRows(summary).length]).toEqual(["summary-2.csv", 3]);
  }
  expect(readFileSync(summaryPath, "utf8")).toBe(text);
});
