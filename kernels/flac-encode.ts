/** Encodes FLAC frames (RFC 9639) with fixed predictors and Rice codes, each channel independently. */
import { computeFrameCrc, computeHeaderCrc } from "./shared/crc";

const PARTITION_SAMPLES = 256;
const MAX_ORDER = 4;

let cursor: usize = 0;
let bufferedBits: u64 = 0;
let bufferedBitCount = 0;

/** Appends the low `count` bits of `value`, at most 32. */
function writeBits(value: u32, count: i32): void {
  bufferedBits = (bufferedBits << count) | (<u64>value & (((<u64>1) << count) - 1));
  bufferedBitCount += count;
  while (bufferedBitCount >= 8) {
    bufferedBitCount -= 8;
    store<u8>(cursor++, <u8>(bufferedBits >> bufferedBitCount));
  }
}

/** The frame number uses UTF-8's variable-length coding. */
function writeFrameNumber(frameNumber: u32): void {
  if (frameNumber < 0x80) {
    writeBits(frameNumber, 8);
    return;
  }
  const continuationBytes = (30 - <i32>clz(frameNumber)) / 5;
  writeBits((0xff80 >> continuationBytes) | (frameNumber >> (6 * continuationBytes)), 8);
  for (let byteIndex = continuationBytes - 1; byteIndex >= 0; byteIndex--)
    writeBits(0x80 | ((frameNumber >> (6 * byteIndex)) & 0x3f), 8);
}

function loadSample(samples: usize, index: i32): i32 {
  return load<i32>(samples + index * 4);
}

/** Differences `samples` in place while that reduces their absolute sum. Returns the predictor order. */
function applyFixedPredictor(samples: usize, count: i32): i32 {
  let order = 0;
  for (; order < MAX_ORDER; order++) {
    let saving: i64 = 0;
    for (let position = order + 1; position < count; position++) {
      saving +=
        abs(loadSample(samples, position)) - abs(loadSample(samples, position) - loadSample(samples, position - 1));
    }
    if (saving <= 0) break;
    for (let position = count - 1; position > order; position--) {
      store<i32>(samples + position * 4, loadSample(samples, position) - loadSample(samples, position - 1));
    }
  }
  return order;
}

function encodeZigzag(residual: i32): u32 {
  return <u32>((residual << 1) ^ (residual >> 31));
}

function writePartition(residuals: usize, start: i32, end: i32): void {
  let sum: u64 = 0;
  for (let position = start; position < end; position++) sum += encodeZigzag(loadSample(residuals, position));
  const riceParameter = max(0, 63 - <i32>clz(sum / <u64>(end - start)));
  writeBits(riceParameter, 5);
  for (let position = start; position < end; position++) {
    const zigzag = encodeZigzag(loadSample(residuals, position));
    let zeros = <i32>(zigzag >> riceParameter);
    for (; zeros + riceParameter > 31; zeros--) writeBits(0, 1);
    writeBits((1 << riceParameter) | (zigzag & ((1 << riceParameter) - 1)), zeros + 1 + riceParameter);
  }
}

function writeSubframe(samples: usize, count: i32, bitDepth: i32): void {
  const warmUp = v128.load(samples);
  const order = applyFixedPredictor(samples, count);
  writeBits((0b001000 | order) << 1, 8);
  // The warm-up samples are stored undifferenced.
  const differences = v128.load(samples);
  v128.store(samples, warmUp);
  for (let position = 0; position < order; position++) writeBits(loadSample(samples, position), bitDepth);
  v128.store(samples, differences);
  const partitionOrder = max(0, ctz(count) - ctz(PARTITION_SAMPLES));
  writeBits(0b01, 2);
  writeBits(partitionOrder, 4);
  const size = count >> partitionOrder;
  for (let start = 0; start < count; start += size) writePartition(samples, max(start, order), start + size);
}

/**
 * Encodes `count` integers of each channel, whose rows are `rowBytes` apart, and overwrites them. `out` must have 5
 * bytes per sample plus 64 per channel. Returns the frame's size in bytes.
 */
export function encodeFlacFrame(
  channels: usize,
  rowBytes: i32,
  channelCount: i32,
  count: i32,
  bitDepth: i32,
  rateCode: i32,
  frameNumber: u32,
  out: usize,
): i32 {
  cursor = out;
  writeBits(0xfff8, 16); // Sync code; fixed block size.
  writeBits(0b0111, 4); // The size follows in 16 bits.
  writeBits(rateCode, 4);
  writeBits(channelCount - 1, 4);
  writeBits(bitDepth === 16 ? 0b1000 : 0b1100, 4);
  writeFrameNumber(frameNumber);
  writeBits(count - 1, 16);
  writeBits(computeHeaderCrc(out, cursor), 8);
  for (let channel = 0; channel < channelCount; channel++)
    writeSubframe(channels + channel * rowBytes, count, bitDepth);
  writeBits(0, -bufferedBitCount & 7);
  writeBits(computeFrameCrc(out, cursor), 16);
  return <i32>(cursor - out);
}
