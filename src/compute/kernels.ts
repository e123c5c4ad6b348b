/** This thread's WebAssembly instances. Await `loadKernels()` once before any numeric work. */
import type { Pffft } from "@echogarden/pffft-wasm/simd";
import * as fftWasm from "../generated/fft-wasm.ts";
import * as kernelsWasm from "../generated/kernels-wasm.ts";

/** The exports of the files in `kernels/`. */
export let kernels: kernelsWasm.KernelExports;
export let pffft: Pffft;

let kernelsLoading: Promise<void> | undefined;
let fftLoading: Promise<void> | undefined;

async function instantiateKernels(): Promise<void> {
  const { instance } = await WebAssembly.instantiate(Uint8Array.fromBase64(kernelsWasm.base64));
  kernels = instance.exports as unknown as kernelsWasm.KernelExports;
}

async function instantiateFft(): Promise<void> {
  // A dynamic import, since tree shaking would keep a static one for its side effects.
  const { default: loadPffft } = await import("@echogarden/pffft-wasm/simd");
  pffft = await loadPffft({ wasmBinary: Uint8Array.fromBase64(fftWasm.base64), locateFile: (name) => name });
}

/** A view of kernel memory, valid until the next allocation. */
export function getKernelBytes(pointer: number, count: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array(kernels.memory.buffer, pointer, count);
}

/** Loads `kernels` without the FFT, which then stays out of the calling thread's bundle. */
export function loadMatrixKernels(): Promise<void> {
  kernelsLoading ??= instantiateKernels();
  return kernelsLoading;
}

export async function loadKernels(): Promise<void> {
  fftLoading ??= instantiateFft();
  await Promise.all([loadMatrixKernels(), fftLoading]);
}
