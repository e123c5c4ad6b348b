/** Slides the segmentation window over the stream. Batches of windows run independently, on any thread. */
import type { FrameRange } from "../../../dsp/framing.ts";
import type { Task } from "../../task.ts";
import type { History } from "../activity/history.ts";
import type { ModelLoader } from "../models.ts";
import { COLUMN_COUNT, type SegmentationWindow } from "./segmenter.ts";

/** 10.08 s, as in training. */
export const WINDOW_FRAMES = 336;
/** A window whose speech posteriors are all lower is not segmented. */
const MIN_SPEECH_POSTERIOR = 0.05;

export interface WindowSchedule {
  /** At most `WINDOW_FRAMES`. */
  windowFrames: number;
  /** The first window ends here, and each next one `windowStepFrames` later. */
  firstWindowFrames: number;
  windowStepFrames: number;
}

interface WindowBatch<Content> {
  windows: (FrameRange & Content)[];
  isLast: boolean;
}

type InputBatch = WindowBatch<{ input: SegmentationWindow | undefined }>;
/** `posteriors` is `[mel frame][column]`. */
export type SegmentedBatch = WindowBatch<{ posteriors: Float32Array }>;
export type SegmentationTask = Task<InputBatch, SegmentedBatch>;

export function createSegmentationTask(models: ModelLoader): SegmentationTask {
  return {
    name: "segmentation",
    async run({ windows, isLast }) {
      const segmented = await Array.fromAsync(windows, async ({ start, end, input }) => {
        const posteriors = input && (await (await models.loadSegmenter()).segmentWindow(input));
        return { start, end, posteriors: posteriors ?? new Float32Array((end - start) * COLUMN_COUNT) };
      });
      return { windows: segmented, isLast };
    },
  };
}

function readWindow(history: History, range: FrameRange, needsSamples: boolean): InputBatch["windows"][number] {
  if (history.speechPosteriors.read(range).every((posterior) => posterior < MIN_SPEECH_POSTERIOR))
    return { ...range, input: undefined };
  const samples = needsSamples ? history.samples.read(range) : new Float32Array();
  return { ...range, input: { samples, powers: history.powers.read(range), mask: history.mask.read(range) } };
}

/** One batch for each of `chunks`, which `history` already holds. The last window ends with the stream. */
export async function* slideWindows(
  chunks: AsyncIterable<{ isLast: boolean }>,
  history: History,
  { windowFrames, firstWindowFrames, windowStepFrames }: WindowSchedule,
  needsSamples: boolean,
): AsyncGenerator<InputBatch> {
  let nextEnd = firstWindowFrames;
  for await (const { isLast } of chunks) {
    const { frameCount } = history.powers;
    const ends: number[] = [];
    for (; nextEnd <= frameCount; nextEnd += windowStepFrames) ends.push(nextEnd);
    if (isLast && ends.at(-1) !== frameCount) ends.push(frameCount);
    yield {
      windows: ends.map((end) => readWindow(history, { start: Math.max(0, end - windowFrames), end }, needsSamples)),
      isLast,
    };
  }
}
