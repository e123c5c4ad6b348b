/** The element syntax of Matroska and WebM (RFC 8794). */

export const EBML_HEADER_ID = 0x1a45dfa3;
export const MAX_ELEMENT_HEADER_BYTES = 12;

export function parseUnsigned(bytes: Uint8Array): number {
  return bytes.reduce((value, byte) => value * 256 + byte, 0);
}

/** The length of a variable-size integer is one more than its number of leading zero bits. */
export function parseElementHeader(bytes: Uint8Array) {
  const idBytes = Math.clz32(bytes[0]!) - 23;
  const sizeBytes = Math.clz32(bytes[idBytes]!) - 23;
  const headerBytes = idBytes + sizeBytes;
  const size = bytes
    .subarray(idBytes + 1, headerBytes)
    .reduce((value, byte) => value * 256 + byte, bytes[idBytes]! & (0xff >> sizeBytes));
  return { id: parseUnsigned(bytes.subarray(0, idBytes)), headerBytes, size };
}
