/**
 * Conversion between PCM sample formats and floats. `stride` is the byte distance between consecutive samples of a
 * channel.
 */

/** Signed integers of 1 to 4 bytes. Up to 3 bytes past the last sample are read, and ignored. */
export function unpackIntegers(bytes: usize, stride: i32, width: i32, bigEndian: bool, count: i32, out: usize): void {
  const paddingBits = 32 - 8 * width;
  for (let index = 0; index < count; index++) {
    const word = load<i32>(bytes + index * stride);
    const value = bigEndian ? (bswap<i32>(word) >> paddingBits) << paddingBits : word << paddingBits;
    store<f32>(out + index * 4, <f32>value * <f32>(1.0 / 2147483648.0));
  }
}

export function unpackFloats(bytes: usize, stride: i32, width: i32, bigEndian: bool, count: i32, out: usize): void {
  for (let index = 0; index < count; index++) {
    if (width === 4) {
      const word = load<i32>(bytes + index * stride);
      store<i32>(out + index * 4, bigEndian ? bswap<i32>(word) : word);
    } else {
      const word = load<i64>(bytes + index * stride);
      store<f32>(out + index * 4, <f32>reinterpret<f64>(bigEndian ? bswap<i64>(word) : word));
    }
  }
}

/** One-byte codes, through a table of 256 floats. */
export function unpackCodes(bytes: usize, stride: i32, table: usize, count: i32, out: usize): void {
  for (let index = 0; index < count; index++) {
    store<f32>(out + index * 4, load<f32>(table + 4 * <i32>load<u8>(bytes + index * stride)));
  }
}

/** Converts `count` floats, rounded up to 4, to 32-bit integers clamped to `bitDepth` bits, in place. */
export function quantizeSamples(samples: usize, count: i32, bitDepth: i32): void {
  const fullScale = <f32>(1 << (bitDepth - 1));
  const scale = f32x4.splat(fullScale);
  const minValue = f32x4.splat(-fullScale);
  const maxValue = f32x4.splat(fullScale - 1);
  for (let offset = 0; offset < count * 4; offset += 16) {
    const rounded = f32x4.nearest(f32x4.mul(v128.load(samples + offset), scale));
    v128.store(samples + offset, i32x4.trunc_sat_f32x4_s(f32x4.pmin(f32x4.pmax(rounded, minValue), maxValue)));
  }
}

/** Stores the low 2, 3 or 4 bytes of each 32-bit word, little-endian. */
export function packWords(words: usize, count: i32, width: i32, stride: i32, out: usize): void {
  for (let index = 0; index < count; index++) {
    const word = load<u32>(words + index * 4);
    const to = out + index * stride;
    store<u16>(to, word);
    if (width === 3) store<u8>(to, word >> 16, 2);
    else if (width === 4) store<u16>(to, word >> 16, 2);
  }
}

/** Interleaves the low 2 bytes of two channels' 32-bit words. `count` is rounded up to 4. */
export function packStereoWords(left: usize, right: usize, count: i32, out: usize): void {
  for (let offset = 0; offset < count * 4; offset += 16)
    v128.store(
      out + offset,
      v128.shuffle<i16>(v128.load(left + offset), v128.load(right + offset), 0, 8, 2, 10, 4, 12, 6, 14),
    );
}

/** Returns the maximum magnitude of `count` floats, rounded up to 4; NaN if any is NaN. */
export function computeSamplePeak(samples: usize, count: i32): f32 {
  // Without their signs, floats are ordered as integers are, with NaN last.
  let peaks = i32x4.splat(0);
  for (let offset = 0; offset < count * 4; offset += 16)
    peaks = i32x4.max_s(peaks, f32x4.abs(v128.load(samples + offset)));
  peaks = i32x4.max_s(peaks, v128.shuffle<i32>(peaks, peaks, 2, 3, 0, 1));
  return reinterpret<f32>(max(i32x4.extract_lane(peaks, 0), i32x4.extract_lane(peaks, 1)));
}

/** Compares `count` floats, rounded up to 4. */
export function areSamplesEqual(first: usize, second: usize, count: i32): bool {
  for (let offset = 0; offset < count * 4; offset += 16)
    if (v128.any_true(f32x4.ne(v128.load(first + offset), v128.load(second + offset)))) return false;
  return true;
}
