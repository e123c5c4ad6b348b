/** Embeds each batch of segments, on any thread. */
import type { Task } from "../../task.ts";
import { MEL_FRAME_SECONDS } from "../features/mel-frames.ts";
import type { ModelLoader } from "../models.ts";
import type { Segment, SegmentBatch } from "../segmentation/segments.ts";
import { embedClip, type SpeakerEvidence } from "./embedder.ts";

/** What an overlapped frame counts for in a segment's duration. */
const OVERLAP_WEIGHT = 0.1;

/** An inferred embedding repeats those of other segments, so it is no evidence for clustering. */
export type EmbeddedSegment = Segment & SpeakerEvidence & { isInferred?: boolean };
export type AudioBatch = SegmentBatch<{ samples: Float32Array }>;
/** `isBuiltIn` selects the built-in model, even if a pretrained one is in use. */
export type EmbeddingTask = Task<AudioBatch & { isBuiltIn?: boolean }, SegmentBatch<SpeakerEvidence>>;

export function createEmbeddingTask(models: ModelLoader): EmbeddingTask {
  return {
    name: "embedding",
    async run({ segments, firstOpenFrame, isBuiltIn }) {
      const loadEmbedder = isBuiltIn ? models.loadBuiltInEmbedder : models.loadEmbedder;
      const embedded = await Array.fromAsync(segments, async ({ samples, ...segment }) => {
        const { start, end, exclusiveFrameCount, speechPower, noisePower, isNarrowband } = segment;
        const overlappedFrameCount = end - start - exclusiveFrameCount;
        return {
          ...segment,
          embedding: await embedClip(await loadEmbedder(), samples, isNarrowband),
          seconds: (exclusiveFrameCount + OVERLAP_WEIGHT * overlappedFrameCount) * MEL_FRAME_SECONDS,
          noiseFraction: noisePower / (speechPower + noisePower),
          narrowbandFraction: Number(isNarrowband),
        };
      });
      return { segments: embedded, firstOpenFrame };
    },
  };
}
