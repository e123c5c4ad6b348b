/** Opens audio from memory or a Blob. The caller disposes of the source. */
import { createBlobByteSource } from "./bytes.ts";
import { decodeFile } from "./decoders/detect.ts";
import { checkLayout, type Pcm } from "./format.ts";
import { AudioSource } from "./source.ts";

const PCM_BLOCK_SAMPLES = 1 << 16;

/**
 * Opens an encoded file. Formats without a built-in decoder fall back to WebCodecs.
 * @param track The 1-based audio track; by default the file's default track.
 */
export function openAudio(
  file: Blob | Uint8Array<ArrayBuffer>,
  name = "The audio",
  track?: number,
): Promise<AudioSource> {
  const bytes = createBlobByteSource(new Blob([file]), name);
  const loadDecoder = async () => (await import("./decoders/browser.ts")).createBrowserDecoder(bytes, track);
  return AudioSource.open(name, () => decodeFile(bytes, loadDecoder, track));
}

export function openPcm({ channels, sampleRateHz }: Pcm, name = "The audio"): Promise<AudioSource> {
  return AudioSource.open(name, async function* () {
    checkLayout(name, sampleRateHz, channels.length);
    const count = channels[0]!.length;
    for (let offset = 0; offset < count; offset += PCM_BLOCK_SAMPLES) {
      const end = Math.min(count, offset + PCM_BLOCK_SAMPLES);
      yield {
        channels: channels.map((samples) => samples.slice(offset, end)),
        sampleRateHz,
        bitDepth: 32,
        progress: end / count,
      };
    }
    return { isTruncated: false };
  });
}
