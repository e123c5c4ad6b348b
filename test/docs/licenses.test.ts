import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createNotices, parseNotices } from "../../scripts/notices.ts";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const notices = parseNotices(createNotices(readJson("src/generated/worker-inputs.json")));
const getText = (name) => notices.find((notice) => notice.name === name).text;

test("every MIT notice has the permission text", () => {
  const mitNotices = notices.filter(({ license }) => license === "MIT");
  expect(mitNotices.map(({ name }) => name)).toEqual(expect.arrayContaining(["mpg123-decoder", "onnxruntime-web"]));
  expect(mitNotices.filter(({ text }) => !text.includes("Permission is hereby granted"))).toEqual([]);
});

test("every copyleft notice says where the source is, and how to replace the library", () => {
  const copyleft = notices.filter(({ license }) => /GPL|MPL/.test(license));
  expect(copyleft.map(({ name }) => name)).toEqual(["Eigen", "codec-parser", "mediabunny", "mpg123"]);
  for (const { text } of copyleft) expect(text).toMatch(/\nSource: .*https:.*\nTo replace it: .*npm run build/);
});

test("LGPL-3.0 comes with GPL-3.0, and opencore-amr with its NOTICE", () => {
  expect(getText("codec-parser")).toMatch(/GNU LESSER GENERAL PUBLIC LICENSE.*GNU GENERAL PUBLIC LICENSE\s+Version 3/s);
  expect(getText("opencore-amr")).toContain("Portions of the PacketVideo supplied code");
});

test("the package's license field names every bundled licence", () => {
  const declared = readJson("package.json").license.match(/[^\s()]+/g);
  expect(notices.filter(({ license }) => !declared.includes(license)).map(({ name }) => name)).toEqual([]);
});

test("the package contains every file that the README links to", () => {
  const { files } = readJson("package.json");
  const targets = [...readFileSync("README.md", "utf8").matchAll(/]\((?!https?:|#)([^)#]+)/g)].map(([, path]) => path);
  expect(targets).toContain("docs/audio.md");
  expect(targets.filter((path) => ![...files, "LICENSE"].includes(path.split("/")[0]))).toEqual([]);
});
