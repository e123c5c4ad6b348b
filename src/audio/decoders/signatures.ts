/** The magic numbers of the built-in formats, and the tags that may precede or follow any of them. */
import { type ByteReader, readTag } from "../bytes.ts";

const ID3V1_BYTES = 128;

export function isWav(head: Uint8Array): boolean {
  return ["RIFF", "RIFX", "RF64", "BW64"].includes(readTag(head, 0)) && readTag(head, 8) === "WAVE";
}

export function isAiff(head: Uint8Array): boolean {
  return readTag(head, 0) === "FORM" && ["AIFF", "AIFC"].includes(readTag(head, 8));
}

/** Includes the size of the STREAMINFO block, so that it does not match by chance inside corrupt data. */
export function isFlac(bytes: Uint8Array, offset = 0): boolean {
  return bytes[offset] === 0x66 && readTag(bytes, offset) === "fLaC" && readTag(bytes, offset + 5, 3) === "\0\0\x22";
}

export function isOgg(bytes: Uint8Array, offset = 0): boolean {
  return bytes[offset] === 0x4f && readTag(bytes, offset, 5) === "OggS\0";
}

export function isAmr(head: Uint8Array): boolean {
  return /^#!AMR(-WB)?\n/.test(readTag(head, 0, 9));
}

export function hasSignature(head: Uint8Array): boolean {
  return isWav(head) || isAiff(head) || isFlac(head) || isOgg(head) || isAmr(head);
}

/** Returns the size of the ID3 tag at the start of `head`, or 0. ID3v2's size is a 28-bit synchsafe integer. */
export function getId3Bytes(head: Uint8Array): number {
  const tag = readTag(head, 0, 3);
  if (tag === "TAG") return ID3V1_BYTES;
  const size = head.subarray(6, 10);
  if (tag !== "ID3" || !(head[3]! <= 4) || size.some((byte) => byte > 127)) return 0;
  const footerBytes = head[5]! & 0x10 ? 10 : 0;
  return 10 + size.reduce((total, byte) => total * 128 + byte, 0) + footerBytes;
}

export async function skipId3Tags(reader: ByteReader): Promise<void> {
  for (;;) {
    const size = getId3Bytes(await reader.peek(10));
    if (size === 0) return;
    await reader.skip(size);
  }
}

/** True at the start of an APE or Lyrics3 tag. These follow the audio, and state no reliable size at their start. */
export function isTrailingTag(head: Uint8Array): boolean {
  return /^(APETAGEX|LYRICSBEGIN)/.test(readTag(head, 0, 11));
}
