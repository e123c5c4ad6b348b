/** Carries a library's renames into a review, so that a correction follows its person and no old name remains. */
import type { Library } from "../../src/library/library.ts";
import type { Source, SourceKind } from "../../src/library/source.ts";
import type { AnalysisResult } from "../../src/result/result.ts";
import type { Candidate } from "../../src/result/spans.ts";
import { createReview, toResult } from "./conversion.ts";
import { mergeSource } from "./edits.ts";
import { mergeNamesakes } from "./matching.ts";
import { type Review, SOURCE_KINDS, withSources, withSpans } from "./review.ts";

/** `[kind]`: new names by old name. They apply simultaneously. */
export type Renames = Record<SourceKind, ReadonlyMap<string, string>>;

/** Identifies a source by its audio, whatever its name. */
function getAudioKey({ kind, sampleCount, checksum }: Source): string {
  return `${kind} ${sampleCount} ${checksum}`;
}

/** Returns a key that is equal for libraries that differ only in names. */
export function getLibraryKey(library: Library): string {
  return library.contents.sources.map(getAudioKey).sort().join();
}

/** Finds the sources that have the same audio in both libraries under different names. `null` if there are none. */
export function findRenames(before: Library, after: Library): Renames | null {
  const listChanged = (library: Library, other: Library) => {
    const otherKeys = new Set(other.contents.sources.map((source) => `${getAudioKey(source)} ${source.name}`));
    return library.contents.sources.filter((source) => !otherKeys.has(`${getAudioKey(source)} ${source.name}`));
  };
  const newNames = new Map(listChanged(after, before).map((source) => [getAudioKey(source), source.name]));
  const renames = { speaker: new Map<string, string>(), noise: new Map<string, string>() };
  for (const source of listChanged(before, after)) {
    const newName = newNames.get(getAudioKey(source));
    if (newName !== undefined) renames[source.kind].set(source.name, newName);
  }
  return renames.speaker.size + renames.noise.size > 0 ? renames : null;
}

function renameKind(review: Review, kind: SourceKind, newNames: Renames[SourceKind]): Review {
  const getNewName = (name: string | null) => name && (newNames.get(name) ?? name);
  const renameCandidate = ({ name, score }: Candidate) => ({ name: getNewName(name)!, score });
  const sources = review.sources[kind].map((source) => ({
    ...source,
    name: getNewName(source.name),
    analysedName: getNewName(source.analysedName),
  }));
  const spans = review.spans[kind].map((span) => ({ ...span, candidates: span.candidates.map(renameCandidate) }));
  return mergeNamesakes(sources).reduce(
    (next, { id, mergedInto }) =>
      mergedInto === sources[id]!.mergedInto ? next : mergeSource(next, kind, id, mergedInto!),
    withSpans(withSources(review, kind, sources), kind, spans),
  );
}

export function applyRenames(review: Review, renames: Renames): Review {
  return SOURCE_KINDS.reduce((next, kind) => renameKind(next, kind, renames[kind]), review);
}

/** Renames in a result that no review contains yet. */
export function renameInResult(result: AnalysisResult, renames: Renames | null): AnalysisResult {
  return renames ? toResult(applyRenames(createReview(result), renames)) : result;
}
