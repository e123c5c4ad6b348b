/**
 * The real FFT. A spectrum has as many floats as its signal: bin 0, the last bin (both real), then the real and
 * imaginary part of each bin between. Neither direction scales, so a round trip multiplies by the size.
 */
import { pffft } from "../compute/kernels.ts";

const REAL_TRANSFORM = 0;
const FORWARD = 0;
const BACKWARD = 1;

interface Plan {
  setup: number;
  buffer: number;
  work: number;
}

const plans = new Map<number, Plan>();

/** True if `size` is 32 × 2ᵃ × 3ᵇ × 5ᶜ, as the FFT requires. */
export function isFftSize(size: number): boolean {
  let remainder = size / 32;
  for (const factor of [2, 3, 5]) while (remainder > 1 && remainder % factor === 0) remainder /= factor;
  return remainder === 1;
}

function createPlan(size: number): Plan {
  if (!isFftSize(size)) throw new RangeError(`The FFT size is ${size}; it must be 32 × 2ᵃ × 3ᵇ × 5ᶜ.`);
  const setup = pffft._pffft_new_setup(size, REAL_TRANSFORM);
  return { setup, buffer: pffft._pffft_aligned_malloc(size * 4), work: pffft._pffft_aligned_malloc(size * 4) };
}

function transform(input: Float32Array, out: Float32Array, direction: number): void {
  const { setup, buffer, work } = plans.getOrInsertComputed(input.length, createPlan);
  pffft.HEAPF32.set(input, buffer / 4);
  pffft._pffft_transform_ordered(setup, buffer, buffer, work, direction);
  out.set(pffft.HEAPF32.subarray(buffer / 4, buffer / 4 + input.length));
}

/** `out` may alias `samples`. */
export function computeFft(samples: Float32Array, out: Float32Array): void {
  transform(samples, out, FORWARD);
}

/** `out` may alias `spectrum`. */
export function computeInverseFft(spectrum: Float32Array, out: Float32Array): void {
  transform(spectrum, out, BACKWARD);
}
