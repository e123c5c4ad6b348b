/** FLAC's CRC-8 and CRC-16: MSB first, initial value 0. Data followed by its own CRC has a CRC of 0. */

function fillTable(table: usize, polynomial: u32): usize {
  for (let byte: u32 = 0; byte < 256; byte++) {
    let sum = byte << 24;
    for (let bit = 0; bit < 8; bit++) sum = (sum << 1) ^ (polynomial & <u32>(<i32>sum >> 31));
    store<u32>(table + byte * 4, sum);
  }
  return table;
}

const HEADER_TABLE = fillTable(memory.data(1024, 4), 0x07 << 24);
const FRAME_TABLE = fillTable(memory.data(1024, 4), 0x8005 << 16);

function computeCrc(table: usize, start: usize, end: usize): u32 {
  let sum: u32 = 0;
  for (let pointer = start; pointer < end; pointer++)
    sum = (sum << 8) ^ load<u32>(table + ((sum >> 24) ^ load<u8>(pointer)) * 4);
  return sum;
}

export function computeHeaderCrc(start: usize, end: usize): u32 {
  return computeCrc(HEADER_TABLE, start, end) >> 24;
}

export function computeFrameCrc(start: usize, end: usize): u32 {
  return computeCrc(FRAME_TABLE, start, end) >> 16;
}
