/** Writes the licence notices of the packages bundled into `dist/`, as their licences require. */
import { globSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Rolldown } from "tsdown";
import { COPYLEFT_LIBRARIES } from "./copyleft.ts";

/** Packages that the decoders pre-bundle. The notices of their compiled C libraries are in `licenses/`. */
const PREBUNDLED = [
  "codec-parser",
  "mpg123-decoder",
  "@wasm-audio-decoders/common",
  "@wasm-audio-decoders/ogg-vorbis",
  "simple-yenc",
].map((name) => `node_modules/${name}`);

/** The copyright lines of the MIT packages that ship no licence file, from the headers of their bundles. */
const MIT_COPYRIGHTS: [namePattern: RegExp, line: string][] = [
  [/^(mpg123-decoder|@wasm-audio-decoders\/.*)$/, "Copyright 2021-2025 Ethan Halsall"],
  [/^onnxruntime-/, "Copyright (c) Microsoft Corporation"],
];

const SEPARATOR = `\n${"-".repeat(80)}\n\n`;

function readText(...path: string[]): string {
  return readFileSync(join(...path), "utf8").trim();
}

function createMitText(name: string): string {
  const copyright = MIT_COPYRIGHTS.find(([namePattern]) => namePattern.test(name))?.[1];
  if (!copyright) throw new Error(`${name} has no licence file. If it is MIT, add its copyright to MIT_COPYRIGHTS.`);
  return `${copyright}\n\n${readText("licenses/texts/MIT.txt")}`;
}

function readPackageNotice(directory: string): string {
  const { name, version, license } = JSON.parse(readText(directory, "package.json"));
  const texts = readdirSync(directory)
    .filter((file) => /^(licen[sc]e|copying|notice)/i.test(file))
    .map((file) => readText(directory, file));
  if (texts.length === 0) texts.push(createMitText(name));
  // LGPL-3.0 is a set of additional permissions on GPL-3.0, and requires a copy of both.
  if (license.startsWith("LGPL-3.0")) texts.push(readText("licenses/texts/GPL-3.0.txt"));
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** Inserts, after the heading of a copyleft library's notice, where to get its source and how to replace it. */
function addSourceDirections(notice: string): string {
  const library = COPYLEFT_LIBRARIES.get(notice.split(" ", 1)[0]!);
  if (!library) return notice;
  const replacement = `in voxscene's source, run \`npm ci\`; ${library.replacement}; then run \`npm run build\``;
  return notice.replace("\n", `\n\nSource: ${library.source}.\nTo replace it: ${replacement}.\n`);
}

/** Returns the notices of the packages that contain `moduleIds`, and of the libraries inside those packages. */
export function createNotices(moduleIds: readonly string[]): string {
  const directories = moduleIds.flatMap(
    (id) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(id.replaceAll("\\", "/"))?.[0] ?? [],
  );
  const packages = new Set([...new Set([...directories, ...PREBUNDLED])].map(readPackageNotice));
  const compiledIn = globSync("licenses/*.txt").map((path) => readText(path));
  return [...packages, ...compiledIn]
    .map((notice) => `${addSourceDirections(notice)}\n`)
    .sort()
    .join(SEPARATOR);
}

/** Splits the output of `createNotices`. */
export function parseNotices(notices: string): { name: string; license: string; text: string }[] {
  const headings = [...notices.matchAll(/(?<=^|\n-{80}\n\n)(\S+).* \((.+)\)\n/g)];
  return headings.map(({ 1: name, 2: license, index }, position) => ({
    name: name!,
    license: license!,
    text: notices.slice(index, headings[position + 1]?.index),
  }));
}

export const noticesPlugin: Rolldown.Plugin = {
  name: "notices",
  generateBundle(_, bundle) {
    const workerInputs: string[] = JSON.parse(readText("src/generated/worker-inputs.json"));
    const moduleIds = Object.values(bundle).flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
    const source = createNotices([...workerInputs, ...moduleIds]);
    this.emitFile({ type: "asset", fileName: "web/third-party-notices.txt", source });
  },
};
