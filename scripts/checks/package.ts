/** Installs the committed package outside the checkout, from its tarball and from its git URL, and runs the demo. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempDisposableSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const MAX_UNPACKED_BYTES = 25_000_000;

// The check must not depend on the models in the user's cache.
process.env.VOXSCENE_MODELS = "builtin";

function runCommand(cwd: string, program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

function checkInstalled(directory: string, specifier: string): void {
  mkdirSync(directory);
  writeFileSync(join(directory, "package.json"), "{}");
  runCommand(directory, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", specifier);
  runCommand(directory, "npx", "--no-install", "voxscene", "demo", "--out", "out");
  for (const name of ["scene.html", "scene.noise.wav", "scene.speech.wav"]) {
    assert(readdirSync(join(directory, "out")).includes(name), `The demo wrote no ${name}.`);
  }
  const { turns } = JSON.parse(readFileSync(join(directory, "out/scene.json"), "utf8"));
  assert.equal(turns[0].name, "ada");
  runCommand(directory, process.execPath, "--input-type=module", "-e", 'import { createAnalyzer } from "voxscene"');
  console.log(`The demo runs when installed from ${specifier}.`);
}

using temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), "voxscene-package-"));
const workDirectory = temporaryDirectory.path;
const packed = runCommand(".", "npm", "pack", "--json", "--ignore-scripts", "--pack-destination", workDirectory);
const [{ filename, size, unpackedSize }] = JSON.parse(packed);
console.log(`The package is ${(size / 1e6).toFixed(1)} MB, and ${(unpackedSize / 1e6).toFixed(1)} MB unpacked.`);
assert(unpackedSize < MAX_UNPACKED_BYTES, `It must unpack to under ${MAX_UNPACKED_BYTES / 1e6} MB.`);
checkInstalled(join(workDirectory, "from-tarball"), join(workDirectory, filename));
checkInstalled(join(workDirectory, "from-git"), `git+${pathToFileURL(".")}`);
