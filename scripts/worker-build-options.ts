/** esbuild options for a script that starts as a worker in Node.js and in a browser. */
import { builtinModules } from "node:module";
import type { BuildOptions } from "esbuild";

export const WORKER_BUILD_OPTIONS = {
  bundle: true,
  write: false,
  metafile: true,
  format: "iife",
  platform: "browser",
  target: "es2025",
  minify: true,
  supported: {
    // An evaluated Node.js worker can `require` built-in modules, but not `import()` them.
    "dynamic-import": false,
    // The decoders' raw templates are the only non-ASCII text, which would double the script's size in memory.
    "template-literal": false,
  },
  legalComments: "none",
  external: ["node:*", ...builtinModules],
  // Emscripten's loaders pass `import.meta.url` to `createRequire`, which accepts any absolute file URL.
  define: { "import.meta.url": JSON.stringify("file:///C:/voxscene-worker.js") },
} satisfies BuildOptions;
