/**
 * STFT kernels. A spectrum of `size` floats is in the FFT's layout: bin 0, the last bin (both real), then the real and
 * imaginary part of each bin between. `size` is a multiple of 32.
 */

export function windowSamples(samples: usize, window: usize, size: i32, out: usize): void {
  for (let offset = 0; offset < size * 4; offset += 16) {
    v128.store(out + offset, f32x4.mul(v128.load(samples + offset), v128.load(window + offset)));
  }
}

/** Shifts `sum` down by `hop`, and adds the windowed samples. `sum` has `size` floats, and then `hop` zeros. */
export function overlapAdd(samples: usize, window: usize, size: i32, hop: i32, sum: usize): void {
  const shifted = sum + hop * 4;
  for (let offset = 0; offset < size * 4; offset += 16) {
    const product = f32x4.mul(v128.load(samples + offset), v128.load(window + offset));
    v128.store(sum + offset, f32x4.add(v128.load(shifted + offset), product));
  }
}

/** Writes size / 2 + 1 powers, or their square roots. */
export function computeBinLevels(spectrum: usize, size: i32, out: usize, takeRoot: bool): void {
  for (let offset = 0; offset < size * 4; offset += 32) {
    const low = v128.load(spectrum + offset);
    const high = v128.load(spectrum + offset, 16);
    const real = v128.shuffle<f32>(low, high, 0, 2, 4, 6);
    const imaginary = v128.shuffle<f32>(low, high, 1, 3, 5, 7);
    const power = f32x4.add(f32x4.mul(real, real), f32x4.mul(imaginary, imaginary));
    v128.store(out + (offset >> 1), takeRoot ? f32x4.sqrt(power) : power);
  }
  const first = load<f32>(spectrum);
  const last = load<f32>(spectrum, 4);
  store<f32>(out, takeRoot ? abs(first) : first * first);
  store<f32>(out + size * 2, takeRoot ? abs(last) : last * last);
}

/** Scales each of the size / 2 + 1 bins by its gain, in place. */
export function scaleBins(spectrum: usize, size: i32, gains: usize): void {
  const last = load<f32>(spectrum, 4) * load<f32>(gains + size * 2);
  for (let offset = 0; offset < size * 4; offset += 32) {
    const gain = v128.load(gains + (offset >> 1));
    v128.store(spectrum + offset, f32x4.mul(v128.load(spectrum + offset), v128.shuffle<f32>(gain, gain, 0, 0, 1, 1)));
    v128.store(
      spectrum + offset,
      f32x4.mul(v128.load(spectrum + offset, 16), v128.shuffle<f32>(gain, gain, 2, 2, 3, 3)),
      16,
    );
  }
  store<f32>(spectrum, last, 4);
}

/** Undoes the windows' overlap and the FFT's scale for the first `count` samples, rounded up to 4. */
export function normalizeOverlap(sum: usize, squaredWindows: usize, size: i32, count: i32, out: usize): void {
  const scale = f32x4.splat(<f32>size);
  for (let offset = 0; offset < count * 4; offset += 16) {
    v128.store(out + offset, f32x4.div(v128.load(sum + offset), f32x4.mul(v128.load(squaredWindows + offset), scale)));
  }
}
