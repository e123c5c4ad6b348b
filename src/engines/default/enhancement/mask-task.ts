/** NMF splits each frame of a chunk into speech and noise, and the mask estimator turns that into a gain per band. */

import { Arena, type Matrix } from "../../../compute/matrix.ts";
import type { FrameRange } from "../../../dsp/framing.ts";
import { toMatrix } from "../../../inference/weights.ts";
import type { Task } from "../../task.ts";
import { computeLocalPowers } from "../features/local-power.ts";
import { FINE_BANDS } from "./bands.ts";
import { canShareMask } from "./channel-balance.ts";
import { computeMaskFeatures, LEVEL_CONTEXT_FRAMES, MASK_FEATURE_PLANES } from "./features.ts";
import { getEnhancementModels } from "./models.ts";
import { learnNoise } from "./noise-model.ts";
import { type ChunkPlan, expandRange } from "./plan.ts";

/** The input for the mask of frames `start` up to `end`, on any thread. */
export interface MaskChunk extends ChunkPlan, FrameRange {
  /** `[frame][band]`: the frames of `buffered`, which are the chunk's and their context. */
  powers: Float32Array;
  /** The same for each channel, if `powers` are those of a downmix. */
  channelPowers: Float32Array[];
  buffered: FrameRange;
  /** The mask estimator's input frames, which `runs` cover. */
  featureRange: FrameRange;
}

function computeChunkFeatures(
  arena: Arena,
  universalAtoms: Matrix,
  { powers, buffered, featureRange, backgrounds, bandwidthHz }: MaskChunk,
): Matrix {
  const features = arena.allocateMatrix(featureRange.end - featureRange.start, MASK_FEATURE_PLANES * FINE_BANDS);
  using scratch = new Arena();
  const bufferedPowers = scratch.matrixFrom(powers, FINE_BANDS);
  const slicePowers = ({ start, end }: FrameRange) =>
    bufferedPowers.slice(start - buffered.start, end - buffered.start);
  const levelRange = expandRange(featureRange, LEVEL_CONTEXT_FRAMES, buffered);
  const levels = computeLocalPowers(slicePowers(levelRange), LEVEL_CONTEXT_FRAMES);
  for (const background of backgrounds) {
    const noise = learnNoise(scratch, slicePowers(background), background.pauses);
    for (const run of background.runs) {
      const speechAtoms = run.speechAtoms ? toMatrix(scratch, run.speechAtoms) : universalAtoms;
      const out = features.slice(run.start - featureRange.start, run.end - featureRange.start);
      computeMaskFeatures(
        slicePowers(run),
        levels.subarray(run.start - levelRange.start),
        { speechAtoms, noise, bandwidthHz },
        out,
      );
    }
  }
  return features;
}

function estimateMask(chunk: MaskChunk): Float32Array {
  const { maskEstimator, universalAtoms } = getEnhancementModels();
  using arena = new Arena();
  const { start, end, featureRange } = chunk;
  const features = computeChunkFeatures(arena, universalAtoms, chunk);
  return maskEstimator.run(arena, features, start - featureRange.start, end - featureRange.start).mask.toArray();
}

function estimateMasks(chunk: MaskChunk): Float32Array[] {
  const { channelPowers, start, buffered } = chunk;
  const mask = estimateMask(chunk);
  const alignedPowers = channelPowers.map((powers) => powers.subarray((start - buffered.start) * FINE_BANDS));
  return canShareMask(mask, alignedPowers) ? [mask] : channelPowers.map((powers) => estimateMask({ ...chunk, powers }));
}

/** Its output is `[frame][band]` gains: the downmix's, or each channel's if the channels cannot share those. */
export type MaskTask = Task<MaskChunk, Float32Array[]>;

export function createMaskTask(): MaskTask {
  return { name: "mask", run: async (chunk) => estimateMasks(chunk) };
}
