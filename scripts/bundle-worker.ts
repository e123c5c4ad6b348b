/**
 * Bundles `src/worker.ts`, with its kernels, decoders and models, into one string in `src/generated/`. A worker started
 * from a string needs no URL resolution, so it works under any bundler and on any host.
 */
import { writeFileSync } from "node:fs";
import { build } from "esbuild";
import { WORKER_BUILD_OPTIONS } from "./worker-build-options.ts";

const { outputFiles, metafile } = await build({
  entryPoints: ["src/worker.ts"],
  ...WORKER_BUILD_OPTIONS,
});

writeFileSync("src/generated/worker-code.ts", `export const code: string = ${JSON.stringify(outputFiles[0]!.text)};\n`);
writeFileSync(
  "src/generated/worker-inputs.json",
  JSON.stringify(Object.keys(metafile.inputs).filter((id) => !id.startsWith("(disabled)"))),
);
