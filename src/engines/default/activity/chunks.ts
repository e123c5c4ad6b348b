/** Splits a stream of samples into chunks of mel powers, on which the activity network runs on any thread. */
import type { FrameRange } from "../../../dsp/framing.ts";
import type { Task } from "../../task.ts";
import { FilterbankStream } from "../features/filterbank-stream.ts";
import { getMelFilterbank, MEL_FRAMING } from "../features/mel-frames.ts";
import type { ModelLoader } from "../models.ts";
import type { Activity } from "./network.ts";

/** Rows of `powers` outside the range are context. */
export interface FeatureChunk extends FrameRange {
  /** `[mel frame][band]` */
  powers: Float32Array;
  isLast: boolean;
}

export type ActivityChunk = Activity & { isLast: boolean };
export type ActivityTask = Task<FeatureChunk, ActivityChunk>;

export function createActivityTask(models: ModelLoader): ActivityTask {
  return {
    name: "activity",
    async run({ powers, isLast, ...range }) {
      return { ...(await models.loadActivityNetwork()).detectActivity(powers, range), isLast };
    },
  };
}

/** Each chunk includes `leftContextFrames` of context before its range, and the latency's look-ahead after it. */
export async function* extractFeatureChunks(
  blocks: AsyncIterable<Float32Array>,
  { chunkFrames, lookAheadFrames }: { chunkFrames: number; lookAheadFrames: number },
  leftContextFrames: number,
): AsyncGenerator<FeatureChunk> {
  using filterbank = new FilterbankStream(MEL_FRAMING, getMelFilterbank());
  const { powers } = filterbank;
  let start = 0;
  function takeChunk(end: number, contextEnd: number, isLast: boolean): FeatureChunk {
    const range = { start: start - powers.start, end: end - powers.start };
    const chunk = { ...range, powers: powers.slice(powers.start, contextEnd).toArray(), isLast };
    start = end;
    powers.dropBefore(end - leftContextFrames);
    return chunk;
  }
  for await (const samples of blocks) {
    filterbank.push(samples);
    while (start + chunkFrames + lookAheadFrames <= powers.end)
      yield takeChunk(start + chunkFrames, start + chunkFrames + lookAheadFrames, false);
  }
  filterbank.end();
  yield takeChunk(powers.end, powers.end, true);
}
