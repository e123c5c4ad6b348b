/** A time range of a recording, as a source of its own. */
import { VoxsceneError } from "../errors.ts";
import { AudioSource } from "./source.ts";

/**
 * The first pass reads all of `source`, whose duration and metadata are then known; later ones stop at `endSeconds`.
 * @throws `INVALID_OPTION` if `source` ends at or before `startSeconds`.
 */
export function openRange(source: AudioSource, startSeconds: number, endSeconds: number): Promise<AudioSource> {
  const { sampleRateHz, bitDepth } = source.format;
  const start = Math.round(startSeconds * sampleRateHz);
  const end = Math.max(start + 1, Math.round(endSeconds * sampleRateHz));
  return AudioSource.open(source.name, async function* () {
    let position = 0;
    for await (const block of source.readBlocks()) {
      const offset = position;
      position += block[0]!.length;
      if (position <= start) continue;
      if (offset < end) {
        const channels = block.map((samples) => samples.slice(Math.max(0, start - offset), end - offset));
        const expectedEnd = Math.max(position, source.expectedSeconds * sampleRateHz);
        const progress = (Math.min(end, position) - start) / (Math.min(end, expectedEnd) - start);
        yield { channels, sampleRateHz, bitDepth, progress };
      } else if (source.sampleCount !== undefined) break;
    }
    if (position > start) return { isTruncated: false };
    const problem = `range starts at ${startSeconds} s, and ${source.name} ends at ${(position / sampleRateHz).toFixed(3)} s`;
    throw new VoxsceneError("INVALID_OPTION", `${problem}. Use an earlier start.`);
  });
}
