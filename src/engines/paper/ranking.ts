/** Converts scores to ranked candidates. */
import { sum } from "../../compute/lists.ts";
import { CANDIDATE_COUNT, type Candidate } from "../../result/spans.ts";

/** Returns `bestIndex` first, then the others by descending score, normalised by the total. A missing score is 0. */
export function rankCandidates(names: readonly string[], scores: readonly number[], bestIndex: number): Candidate[] {
  const total = sum(scores);
  const candidates = names.map((name, index) => ({ name, score: total && (scores[index] ?? 0) / total }));
  const others = candidates.toSpliced(bestIndex, 1).sort((first, second) => second.score - first.score);
  return [candidates[bestIndex]!, ...others].slice(0, CANDIDATE_COUNT);
}
