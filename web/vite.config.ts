import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin } from "vite";
import { HUB_MANIFEST, MANIFEST_NAME } from "../src/node/page-manifest.ts";

const resolveGenerated = (name: string) => fileURLToPath(new URL(`../src/generated/${name}.ts`, import.meta.url));

/** The page shares these large modules with the library, whose build writes them. */
const SHARED_MODULES = {
  [resolveGenerated("worker-code")]: "./engine.js",
  [resolveGenerated("onnx-runtime")]: "./onnx-runtime.js",
};

const manifestPlugin: Plugin = {
  name: "model-manifest",
  generateBundle() {
    this.emitFile({ type: "asset", fileName: MANIFEST_NAME, source: JSON.stringify(HUB_MANIFEST, null, 2) });
  },
};

export default defineConfig({
  base: "./",
  plugins: [manifestPlugin],
  build: {
    outDir: "../dist/web",
    emptyOutDir: false,
    target: "es2025",
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    license: { fileName: "page-third-party-notices.md" },
    modulePreload: false,
    rolldownOptions: {
      // The FFT's loader imports `module` in Node.js alone.
      external: [...Object.keys(SHARED_MODULES), "module"],
      makeAbsoluteExternalsRelative: false,
      output: {
        paths: SHARED_MODULES,
        entryFileNames: "page.js",
        chunkFileNames: "page-[name].js",
        assetFileNames: ({ originalFileNames: [path] }) => path?.match(/demo\/.*/)?.[0] ?? "page[extname]",
      },
    },
  },
});
