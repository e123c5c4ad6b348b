/** Noise segmentation and classification: Algorithm 2, and the poster's rule. Noise classes are indices. */

import { kernels } from "../../compute/kernels.ts";
import { argmax, sum, sumBy } from "../../compute/lists.ts";
import { Arena } from "../../compute/matrix.ts";
import { Projection } from "../../compute/product.ts";
import { countRows, getRow, type Spectra, stackRows, toSpectra } from "../../dictionary/spectra.ts";
import { type FrameRange, secondsToFrames } from "../../dsp/framing.ts";
import { stackAtoms } from "./fitting.ts";
import { sortByEnergy } from "./frames.ts";

const MAJORITY = 0.9;
const QUIET_FRAMES = 10;
const FRAMES_PER_SECOND = secondsToFrames(1);
/** The minimum duration of a noise segment. */
const MIN_SEGMENT_FRAMES = 2 * FRAMES_PER_SECOND;
/** The label of digital silence, which is excluded from voting. */
const SILENT = -1;

export interface Segment extends FrameRange {
  noise: number;
}

/** `[frame][noise]`: the frame's mean dot product with the noise's atoms (equation 3, divided by the atom count). */
export function computeNoiseSimilarities(spectra: Spectra, noises: readonly Spectra[]): Spectra {
  using arena = new Arena();
  const means = arena.allocateMatrix(noises.length, spectra.bins);
  noises.forEach((noise, index) => {
    using scratch = new Arena();
    const atoms = stackAtoms(scratch, [noise], spectra.bins);
    for (let atom = 0; atom < atoms.rows; atom++) {
      kernels.addScaledRow(atoms.rowPointer(atom), 1 / atoms.rows, atoms.stride, means.rowPointer(index));
    }
  });
  const similarities = arena.allocateMatrix(countRows(spectra), noises.length);
  new Projection(arena, means).apply(stackRows(arena, [spectra], spectra.bins), similarities);
  return toSpectra(similarities);
}

/** Each frame's most similar noise. */
export function labelFrames(similarities: Spectra, energies: Float32Array): number[] {
  return Array.from(energies, (energy, frame) => (energy > 0 ? argmax(getRow(similarities, frame)) : SILENT));
}

/** Returns the histogram of `labels`, up to the highest label present. */
export function countVotes(labels: readonly number[]): number[] {
  const votes: number[] = [];
  for (const label of labels) if (label !== SILENT) votes[label] = (votes[label] ?? 0) + 1;
  return Array.from(votes, (count) => count ?? 0);
}

/** Bisects the range until one noise has 90 % of the votes; at the minimum length, the lowest-energy frames vote. */
function bisectRange(labels: readonly number[], energies: Float32Array, { start, end }: FrameRange): Segment[] {
  const votes = countVotes(labels.slice(start, end));
  if (votes.length === 0) return [];
  const noise = argmax(votes);
  if (votes[noise]! >= MAJORITY * sum(votes)) return [{ start, end, noise }];
  if (end - start <= MIN_SEGMENT_FRAMES) {
    const quietest = sortByEnergy(energies.subarray(start, end)).slice(0, QUIET_FRAMES);
    return [{ start, end, noise: argmax(countVotes(quietest.map((frame) => labels[start + frame]!))) }];
  }
  const middle = Math.ceil((start + end) / 2);
  return [
    ...bisectRange(labels, energies, { start, end: middle }),
    ...bisectRange(labels, energies, { start: middle, end }),
  ];
}

/** Merges adjacent segments with the same noise, and assigns each gap to the preceding segment. */
function mergeSegments(segments: readonly Segment[], frameCount: number): Segment[] {
  const changes = segments.filter((segment, index) => segment.noise !== segments[index - 1]?.noise);
  return changes.map(({ start, noise }, index) => ({
    start: index && start,
    end: changes[index + 1]?.start ?? frameCount,
    noise,
  }));
}

const getLength = ({ start, end }: FrameRange) => end - start;
const getMidpoint = ({ start, end }: FrameRange) => (start + end) / 2;

/**
 * Steps 8 to 13: retains the `count` most frequent noises, and assigns each segment to the one with the nearest time
 * centroid.
 */
function keepMostFrequent(segments: readonly Segment[], count: number): Segment[] {
  const totals = [...new Set(segments.map((segment) => segment.noise))].map((noise) => {
    const noiseSegments = segments.filter((segment) => segment.noise === noise);
    const length = sumBy(noiseSegments, getLength);
    return {
      noise,
      length,
      centroid: sumBy(noiseSegments, (segment) => getLength(segment) * getMidpoint(segment)) / length,
    };
  });
  const retained = totals.sort((first, second) => second.length - first.length).slice(0, count);
  return segments.map((segment) => {
    const nearest = argmax(retained.map(({ centroid }) => -Math.abs(centroid - getMidpoint(segment))));
    return { ...segment, noise: retained[nearest]!.noise };
  });
}

/**
 * With more than two noises one may recur, which invalidates time centroids, so the shortest segments are merged
 * instead.
 */
function dropShortest(segments: Segment[], count: number, frameCount: number): Segment[] {
  let retained = segments;
  while (retained.length > 1) {
    const minIndex = argmax(retained.map((segment) => -getLength(segment)));
    if (retained.length <= count && getLength(retained[minIndex]!) >= MIN_SEGMENT_FRAMES) break;
    retained = mergeSegments(retained.toSpliced(minIndex, 1), frameCount);
  }
  return retained;
}

/** Step 17: returns the nearest frame, within 1 s of the change, at which both noises' vote counts are most equal. */
function refineChange(labels: readonly number[], before: Segment, after: Segment): number {
  const offsets = Array.from({ length: 2 * FRAMES_PER_SECOND + 1 }, (_, index) =>
    index % 2 ? (index + 1) / 2 : -index / 2,
  );
  const frames = offsets
    .map((offset) => after.start + offset)
    .filter((index) => index > before.start && index < after.end);
  const balances = frames.map((frame) => {
    const votes = countVotes(labels.slice(Math.max(0, frame - FRAMES_PER_SECOND), frame + FRAMES_PER_SECOND));
    return -Math.abs((votes[before.noise] ?? 0) - (votes[after.noise] ?? 0));
  });
  return frames[argmax(balances)]!;
}

/** At most `count` segments that cover the frames in order, or none if all are digital silence. */
export function segmentNoise(labels: readonly number[], energies: Float32Array, count: number): Segment[] {
  const end = labels.length;
  const divided = mergeSegments(bisectRange(labels, energies, { start: 0, end }), end);
  const segments =
    count <= 2 ? mergeSegments(keepMostFrequent(divided, count), end) : dropShortest(divided, count, end);
  for (const [index, after] of segments.slice(1).entries()) {
    const before = segments[index]!;
    after.start = refineChange(labels, before, after);
    before.end = after.start;
  }
  return segments;
}

/** The poster's equation 3: each noise's similarity, summed over the ten lowest-energy frames. */
export function sumQuietSimilarities(similarities: Spectra, energies: Float32Array): number[] {
  const quietest = sortByEnergy(energies).slice(0, QUIET_FRAMES);
  return Array.from({ length: similarities.bins }, (_, noise) =>
    sumBy(quietest, (frame) => getRow(similarities, frame)[noise]!),
  );
}
