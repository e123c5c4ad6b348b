/** Checks the layer order of imports, the absence of import cycles, and that browser code imports no Node.js module. */
import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path/posix";
import { parseSync, Visitor } from "vite";

/** Path prefixes. A layer may import itself and the layers after it. */
const LAYERS = [
  "web/",
  "src/cli/",
  "src/worker.ts",
  "src/node/",
  "src/index.ts",
  "src/experiment/",
  "src/report/",
  "src/api/",
  "src/jobs/",
  "src/workers/",
  "src/engines/",
  "src/inference/",
  "src/labels/",
  "src/result/",
  "src/library/",
  "src/dictionary/",
  "src/audio/",
  "src/dsp/",
  "src/compute/",
  "src/options.ts",
  "src/errors.ts",
  "src/version.ts",
  "src/generated/",
];
const NODE_LAYERS = ["src/cli/", "src/worker.ts", "src/node/"];

/** Every module specifier in the file: static, dynamic, re-exported and type-only. */
function readSpecifiers(path: string): string[] {
  const specifiers: string[] = [];
  const addSource = ({ source }: { source: object | null }) => {
    if (source && "value" in source) specifiers.push(String(source.value));
  };
  new Visitor({
    ImportDeclaration: addSource,
    ImportExpression: addSource,
    TSImportType: addSource,
    ExportAllDeclaration: addSource,
    ExportNamedDeclaration: addSource,
  }).visit(parseSync(path, readFileSync(path, "utf8")).program);
  return specifiers;
}

/** The paths of the TypeScript files among the specifiers that `path` imports. */
function resolveImports(path: string, specifiers: readonly string[]): string[] {
  return specifiers.filter((specifier) => /^\..*\.tsx?$/.test(specifier)).map((file) => join(dirname(path), file));
}

function getLayerIndex(path: string): number {
  return LAYERS.findIndex((prefix) => path.startsWith(prefix));
}

function findLayerViolations(path: string, specifiers: readonly string[]): string[] {
  const layerIndex = getLayerIndex(path);
  if (layerIndex < 0) return [`${path} is in no layer. Add its directory to LAYERS.`];
  const layer = LAYERS[layerIndex]!;
  return [
    ...specifiers
      .filter((specifier) => specifier.startsWith("node:") && !NODE_LAYERS.includes(layer))
      .map((specifier) => `${path} imports ${specifier}; ${layer} must run in a browser.`),
    ...resolveImports(path, specifiers)
      .filter((target) => getLayerIndex(target) < layerIndex)
      .map((target) => `${path} imports ${target}; ${layer} may import only the layers after it.`),
  ];
}

/** Depth-first search. Returns one message for each back edge. */
function findCycles(importsByPath: ReadonlyMap<string, readonly string[]>): string[] {
  const visited = new Set<string>();
  function visit(path: string, ancestors: readonly string[]): string[] {
    const chain = [...ancestors, path];
    if (ancestors.includes(path)) return [`Import cycle: ${chain.slice(chain.indexOf(path)).join(" → ")}.`];
    if (visited.has(path)) return [];
    visited.add(path);
    return (importsByPath.get(path) ?? []).flatMap((target) => visit(target, chain));
  }
  return [...importsByPath.keys()].flatMap((path) => visit(path, []));
}

const files = globSync("{src,web}/**/*.{ts,tsx}", { exclude: ["src/generated/**", "**/*.config.ts"] })
  .map((path) => path.replaceAll("\\", "/"))
  .sort()
  .map((path) => ({ path, specifiers: readSpecifiers(path) }));
const violations = [
  ...files.flatMap(({ path, specifiers }) => findLayerViolations(path, specifiers)),
  ...findCycles(new Map(files.map(({ path, specifiers }) => [path, resolveImports(path, specifiers)]))),
];
console.log(violations.join("\n") || `Imports follow the layer order, without cycles, in ${files.length} files.`);
process.exitCode = violations.length > 0 ? 1 : 0;
