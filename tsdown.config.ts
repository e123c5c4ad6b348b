import { defineConfig } from "tsdown";
import { noticesPlugin } from "./scripts/notices.ts";

const api = { index: "src/index.ts", node: "src/node/index.ts" };
const shared = { platform: "neutral", target: "es2025", report: false, checks: { pluginTimings: false } } as const;

export default defineConfig([
  {
    ...shared,
    name: "code",
    // The worker's code goes beside the page, which shares it, so that the package holds the models once.
    entry: {
      ...api,
      cli: "src/cli/main.ts",
      "web/engine": "src/generated/worker-code.ts",
      "web/onnx-runtime": "src/generated/onnx-runtime.ts",
    },
    inputOptions: { resolve: { mainFields: ["module", "main"] } },
    // zod is installed for its types; its many files would take longer to load than a short recording to analyse.
    // "module" is imported by the FFT's loader, which tree shaking then removes.
    deps: { neverBundle: [/^node:/, "module"], alwaysBundle: ["zod"], onlyBundle: false },
    dts: false,
    plugins: [noticesPlugin],
    copy: [{ from: "demo", to: "dist/web" }],
  },
  { ...shared, name: "types", entry: api, deps: { neverBundle: [/^node:/] }, dts: { dtsOnly: true } },
]);
