/** The RIFF structures that every WAV writer has in common. */
import { encodeInteger, encodeTag, joinBytes } from "./bytes.ts";

/** The body is padded to an even size. */
export function encodeChunk(id: string, ...fields: Uint8Array[]): Uint8Array {
  const body = joinBytes(fields);
  return joinBytes([encodeTag(id), encodeInteger(body.length, 4), body, new Uint8Array(body.length % 2)]);
}

/** The fields of a `fmt ` chunk that follow its format code. */
export function encodeSampleLayout(sampleRateHz: number, channelCount: number, bitDepth: number): Uint8Array {
  const stride = (channelCount * bitDepth) / 8;
  return joinBytes([
    encodeInteger(channelCount, 2),
    encodeInteger(sampleRateHz, 4),
    encodeInteger(sampleRateHz * stride, 4),
    encodeInteger(stride, 2),
    encodeInteger(bitDepth, 2),
  ]);
}

/** All of a WAV file before its samples. `chunks` are those before `data`. */
export function encodeWavHeader(
  id: "RIFF" | "RF64",
  riffBytes: number,
  chunks: readonly Uint8Array[],
  dataBytes: number,
) {
  const [start, end] = [
    [encodeTag(id), encodeInteger(riffBytes, 4), encodeTag("WAVE")],
    [encodeTag("data"), encodeInteger(dataBytes, 4)],
  ];
  return joinBytes([...start, ...chunks, ...end]);
}
