/** Checks the licences of all distributed code: runtime dependencies and bundled packages. */
import { readFileSync } from "node:fs";
import { COPYLEFT_LIBRARIES } from "../copyleft.ts";
import { parseNotices } from "../notices.ts";

const PERMISSIVE = [
  "0BSD",
  "Apache-2.0",
  "BlueOak-1.0.0",
  "BSD-2-Clause",
  "BSD-3-Clause",
  "ISC",
  "MIT",
  "Unlicense",
  "Zlib",
];

type Locked = Record<string, { license?: string; dev?: boolean; hasInstallScript?: boolean }>;

const locked: Locked = JSON.parse(readFileSync("package-lock.json", "utf8")).packages;
const installed = Object.entries(locked)
  .filter(([path, { dev }]) => path && !dev)
  .map(([path, metadata]) => ({ name: path.split("node_modules/").at(-1)!, ...metadata }));
const builtIn = parseNotices(readFileSync("dist/web/third-party-notices.txt", "utf8"));
const pageLicenses =
  readFileSync("dist/web/page-third-party-notices.md", "utf8").match(/(?<=^## .* \().+(?=\)$)/gm) ?? [];
const bundledLicenses = new Set([...builtIn.map(({ license }) => license), ...pageLicenses]);
const declaredLicenses = new Set(JSON.parse(readFileSync("package.json", "utf8")).license.match(/(?!AND\b)\b[\w.-]+/g));

const violations = [
  ...[...installed, ...builtIn]
    .filter(
      ({ name, license = "none" }) =>
        !PERMISSIVE.includes(license) && COPYLEFT_LIBRARIES.get(name)?.license !== license,
    )
    .map(({ name, license }) => `${name} has the licence ${license}, which is not allowed.`),
  ...installed
    .filter((metadata) => metadata.hasInstallScript)
    .map(({ name }) => `${name} runs a script when installed.`),
  ...[...bundledLicenses.symmetricDifference(declaredLicenses)].map(
    (license) => `The license field of package.json and the bundle differ in ${license}.`,
  ),
];
console.log(
  violations.join("\n") ||
    `${installed.length} installed and ${builtIn.length} built-in packages have allowed licences.`,
);
process.exitCode = violations.length > 0 ? 1 : 0;
