/** Decodes FLAC frames (RFC 9639) of up to 24 bits. No input can cause a write outside the output buffer. */
import { computeFrameCrc, computeHeaderCrc } from "./shared/crc";

const LEFT_SIDE = 8;
const SIDE_RIGHT = 9;
const MID_SIDE = 10;
const COEFFICIENTS = memory.data(32 * 4, 4);

let frame: usize = 0;
let bitPosition = 0;
let bitCount = 0;
let frameSamples = 0;
let frameStart: f64 = 0;

/**
 * Returns at least the next 57 bits, left-aligned. Past the end of the input they repeat, and the frame is later
 * rejected.
 */
function peekBits(): u64 {
  return bswap<u64>(load<u64>(frame + (min(bitPosition, bitCount) >> 3))) << (bitPosition & 7);
}

/** `count` is at most 32. */
function readBits(count: i32): u32 {
  const value = <u32>((peekBits() >> 1) >> (63 - count));
  bitPosition += count;
  return value;
}

function readSigned(count: i32): i32 {
  return ((<i32>readBits(count)) << (32 - count)) >> (32 - count);
}

/** The number of zeros before the next one. */
function readUnary(): u32 {
  const start = bitPosition;
  while (peekBits() >> 32 === 0 && bitPosition < bitCount) bitPosition += 32;
  bitPosition += <i32>clz(peekBits()) + 1;
  return bitPosition - start - 1;
}

/** Sets `frameSamples` and `frameStart`, and returns the channel assignment code, or −1 for an invalid header. */
function readHeader(maxFrameSamples: i32): i32 {
  if (readBits(15) !== 0x7ffc) return -1;
  const countsSamples = readBits(1) === 1;
  const sizeCode = readBits(4);
  const rateCode = readBits(4);
  const channelCode = readBits(4);
  bitPosition += 4;
  // The frame number uses UTF-8's variable-length coding.
  const byteCount = min(<i32>readLeadingOnes(), 7);
  let position = <f64>readBits(7 - byteCount);
  for (let index = 1; index < byteCount; index++) position = position * 64 + <f64>(readBits(8) & 0x3f);
  frameStart = countsSamples ? position : position * <f64>maxFrameSamples;
  if (sizeCode >= 8) frameSamples = 1 << sizeCode;
  else if (sizeCode >= 6) frameSamples = readBits(8 * (sizeCode - 5)) + 1;
  else frameSamples = sizeCode === 1 ? 192 : 144 << sizeCode;
  bitPosition += rateCode < 12 ? 8 : rateCode === 12 ? 16 : 24;
  if (bitPosition > bitCount || frameSamples > maxFrameSamples) return -1;
  return computeHeaderCrc(frame, frame + (bitPosition >> 3)) === 0 ? channelCode : -1;
}

/** The number of ones before the next zero. */
function readLeadingOnes(): i32 {
  const count = <i32>clz(~peekBits());
  bitPosition += count + 1;
  return count;
}

function readResiduals(out: usize, order: i32): bool {
  const parameterBits = 4 + readBits(2);
  const size = frameSamples >> readBits(4);
  if (parameterBits > 5 || size === 0 || size < order || frameSamples % size !== 0) return false;
  let index = order;
  for (let end = size; end <= frameSamples && bitPosition <= bitCount; end += size) {
    const riceParameter = readBits(parameterBits);
    if (riceParameter === (1 << parameterBits) - 1) {
      for (const bits = readBits(5); index < end; index++) store<i32>(out + index * 4, readSigned(bits));
    }
    for (; index < end; index++) {
      const zigzag = (inline.always(readUnary()) << riceParameter) | inline.always(readBits(riceParameter));
      store<i32>(out + index * 4, (zigzag >> 1) ^ -(zigzag & 1));
    }
  }
  return true;
}

/** Adds each sample's prediction to its residual. */
function addPrediction(out: usize, order: i32, shift: i32): void {
  for (let index = order; index < frameSamples; index++) {
    let sum: i64 = 0;
    for (let lag = order - 1; lag >= 0; lag--) {
      sum += <i64>load<i32>(COEFFICIENTS + lag * 4) * <i64>load<i32>(out + (index - 1 - lag) * 4);
    }
    store<i32>(out + index * 4, load<i32>(out + index * 4) + <i32>(sum >> shift));
  }
}

function readPredictedSubframe(out: usize, bits: i32, order: i32, isFixed: bool): bool {
  if (order > frameSamples) return false;
  for (let index = 0; index < order; index++) store<i32>(out + index * 4, readSigned(bits));
  const precision = isFixed ? 0 : readBits(4) + 1;
  const shift = isFixed ? 0 : readBits(5);
  // A fixed predictor's coefficients are binomial, with alternating signs.
  for (let lag = 0, binomial = -1; lag < order; lag++) {
    binomial = (-binomial * (order - lag)) / (lag + 1);
    store<i32>(COEFFICIENTS + lag * 4, isFixed ? binomial : readSigned(precision));
  }
  if (!readResiduals(out, order)) return false;
  addPrediction(out, order, shift);
  return true;
}

function readSubframe(out: usize, bitDepth: i32): bool {
  const type = readBits(7);
  const wastedBits = readBits(1) === 1 ? <i32>readUnary() + 1 : 0;
  const bits = bitDepth - wastedBits;
  if (bits < 1) return false;
  if (type <= 1) {
    const first = readSigned(bits);
    for (let index = 0; index < frameSamples; index++)
      store<i32>(out + index * 4, type === 0 || index === 0 ? first : readSigned(bits));
  } else {
    const isFixed = type >= 8 && type <= 12;
    if (!(isFixed || type >> 5 === 1) || !readPredictedSubframe(out, bits, isFixed ? type - 8 : type - 31, isFixed))
      return false;
  }
  if (wastedBits > 0)
    for (let index = 0; index < frameSamples * 4; index += 4)
      store<i32>(out + index, load<i32>(out + index) << wastedBits);
  return true;
}

function restoreStereo(left: usize, right: usize, channelCode: i32): void {
  for (let offset = 0; offset < frameSamples * 4; offset += 4) {
    const first = load<i32>(left + offset);
    const second = load<i32>(right + offset);
    const side = channelCode === SIDE_RIGHT ? first : second;
    const rightValue =
      channelCode === LEFT_SIDE ? first - side : channelCode === SIDE_RIGHT ? second : first - (side >> 1);
    store<i32>(left + offset, rightValue + side);
    store<i32>(right + offset, rightValue);
  }
}

function toFloats(samples: usize, bitDepth: i32): void {
  const scale = f32x4.splat(1 / <f32>(1 << (bitDepth - 1)));
  for (let offset = 0; offset < frameSamples * 4; offset += 16) {
    v128.store(samples + offset, f32x4.mul(f32x4.convert_i32x4_s(v128.load(samples + offset)), scale));
  }
}

/**
 * Decodes the frame at `bytes` into rows of floats, `rowBytes` apart, each with capacity for `maxFrameSamples` rounded
 * up to 4. Reads up to 8 bytes past `byteCount`. Returns the frame's size in bytes, or 0 if no complete, valid frame
 * starts there.
 */
export function decodeFlacFrame(
  bytes: usize,
  byteCount: i32,
  channelCount: i32,
  bitDepth: i32,
  maxFrameSamples: i32,
  out: usize,
  rowBytes: i32,
): i32 {
  frame = bytes;
  bitPosition = 0;
  bitCount = byteCount * 8;
  const code = readHeader(maxFrameSamples);
  if (code < 0 || code > MID_SIDE || channelCount !== (code < LEFT_SIDE ? code + 1 : 2)) return 0;
  const sideChannel = code < LEFT_SIDE ? -1 : code === SIDE_RIGHT ? 0 : 1;
  for (let channel = 0; channel < channelCount; channel++) {
    if (!readSubframe(out + channel * rowBytes, bitDepth + <i32>(channel === sideChannel))) return 0;
  }
  const size = ((bitPosition + 7) >> 3) + 2;
  if (size > byteCount || computeFrameCrc(bytes, bytes + size) !== 0) return 0;
  if (sideChannel >= 0) restoreStereo(out, out + rowBytes, code);
  for (let channel = 0; channel < channelCount; channel++) toFloats(out + channel * rowBytes, bitDepth);
  return size;
}

/** The length of the frame that was last decoded. */
export function getFlacFrameSamples(): i32 {
  return frameSamples;
}

/** The first sample number in the header of the last decoded frame. */
export function getFlacFrameStart(): f64 {
  return frameStart;
}
