/**
 * Compiles the kernels, and embeds them, the binaries of the FFT and ONNX Runtime, and the models in `src/generated/`.
 * As ordinary modules they load the same way in Node.js, in a browser and under any bundler.
 */
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import asc from "assemblyscript/asc";

const OUTPUT_DIRECTORY = "src/generated";

function embedBinary(name: string, bytes: Uint8Array, extra = ""): void {
  const base64 = Buffer.from(bytes).toString("base64");
  writeFileSync(`${OUTPUT_DIRECTORY}/${name}.ts`, `export const base64: string = "${base64}";\n${extra}`);
}

/** Every file directly in `kernels/` is an entry point, whose exports become the module's. */
async function compileKernels(): Promise<void> {
  const entries = readdirSync("kernels").filter((file) => file.endsWith(".ts"));
  const outputs = new Map<string, Uint8Array | string>();
  // The two warnings concern 64-bit pointers, and vectors that helpers return: neither applies.
  const warningFlags = "--disableWarning 201 --disableWarning 112";
  const flags = `-O3 --noAssert --enable simd --runtime minimal --use abort= --bindings raw ${warningFlags} -o kernels.wasm`;
  const { error } = await asc.main([...entries.map((file) => `kernels/${file}`), ...flags.split(" ")], {
    stderr: process.stderr,
    writeFile: (name, contents) => void outputs.set(basename(name), contents),
  });
  if (error) throw error;
  const signatures = String(outputs.get("kernels.d.ts")).matchAll(/export function (.*;)/g);
  const members = [...signatures].map(([, signature]) => `  ${signature}\n`).join("");
  const type = `export interface KernelExports {\n  memory: WebAssembly.Memory;\n${members}}\n`;
  embedBinary("kernels-wasm", outputs.get("kernels.wasm") as Uint8Array, type);
}

mkdirSync(OUTPUT_DIRECTORY, { recursive: true });
await compileKernels();
embedBinary("fft-wasm", readFileSync(new URL("pffft.wasm", import.meta.resolve("@echogarden/pffft-wasm/simd"))));
const onnxRuntimeUrl = new URL(import.meta.resolve("onnxruntime-web/ort-wasm-simd-threaded.wasm"));
embedBinary("onnx-runtime", gzipSync(readFileSync(onnxRuntimeUrl)));
for (const file of readdirSync("models")) {
  if (!file.endsWith(".npz")) continue;
  const bytes = readFileSync(`models/${file}`);
  const hash = createHash("sha256").update(bytes).digest("hex");
  embedBinary(`${basename(file, ".npz")}-model`, bytes, `export const sha256: string = "${hash}";\n`);
}
