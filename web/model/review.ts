/** The document that the page edits: one analysis of one recording, with a user's corrections. It is immutable. */
import { foldSourceName } from "../../src/library/names.ts";
import type { SourceKind } from "../../src/library/source.ts";
import type { TimeRange } from "../../src/result/ranges.ts";
import type { AnalysisResult, Correctable } from "../../src/result/result.ts";
import type { Candidate } from "../../src/result/spans.ts";

export type CorrectedField = NonNullable<Correctable["corrected"]>[number];

/** A speaker or noise class of one recording. It is never deleted, so its lane, colour and tag are never reassigned. */
export interface ReviewSource {
  /** Its index in `Review.sources[kind]`. */
  id: number;
  /** Such as `voice-2`. `null` if the source has always had a name. */
  tag: string | null;
  name: string | null;
  /** The name in the latest analysis that found this source. */
  analysedName: string | null;
  /** True if a user set `name`. No analysis then changes it. */
  isNamedByUser: boolean;
  /** Its sorted, disjoint ranges in the latest analysis that found it. They identify it in the next analysis. */
  footprint: TimeRange[];
  /** The source that a user merged this one into. */
  mergedInto?: number;
}

/** A turn or a background. */
export interface ReviewSpan extends TimeRange {
  id: number;
  kind: SourceKind;
  sourceId: number;
  candidates: Candidate[];
  snrDb?: number | undefined;
  /** The fields that a user set. A new analysis keeps a span that has any. */
  corrected: readonly CorrectedField[];
  /** The range of the analysed span that this one derives from; `null` if a user added it. */
  origin: TimeRange | null;
}

export interface Review {
  /** The latest analysis, without the spans that `spans` replaces. */
  analysis: Omit<AnalysisResult, "turns" | "backgrounds" | "speakers">;
  sources: Record<SourceKind, readonly ReviewSource[]>;
  /** Sorted by start. The turns of one source are disjoint; the backgrounds cover the recording without gaps. */
  spans: Record<SourceKind, readonly ReviewSpan[]>;
  /** Sorted and disjoint: where a user added, changed or deleted a turn. A new analysis adds no turn there. */
  editedRanges: readonly TimeRange[];
  nextSpanId: number;
  /** `getLibraryKey` of the library that the page analysed with. Absent if the result is from a file. */
  libraryKey?: string;
}

export const SOURCE_KINDS = ["speaker", "noise"] as const;
export const CORRECTED_FIELDS = ["name", "start", "end"] as const;
export const TAG_PREFIXES = { speaker: "voice", noise: "place" } as const;

export function getLabel({ name, tag }: ReviewSource): string {
  return name ?? tag!;
}

export function getSource(review: Review, { kind, sourceId }: Pick<ReviewSpan, "kind" | "sourceId">): ReviewSource {
  return review.sources[kind][sourceId]!;
}

/** Follows `mergedInto` to a source that is not merged. */
export function resolveSource(sources: readonly ReviewSource[], sourceId: number): ReviewSource {
  const source = sources[sourceId]!;
  return source.mergedInto === undefined ? source : resolveSource(sources, source.mergedInto);
}

/** Returns the unmerged source whose name is `name`, ignoring case and spacing. */
export function findNamedSource(sources: readonly ReviewSource[], name: string): ReviewSource | undefined {
  const key = foldSourceName(name);
  return sources.find((source) => source.mergedInto === undefined && foldSourceName(source.name ?? "") === key);
}

/** Returns a tag with a higher number than any that `sources` has used, as a tag or as a name. */
export function createTag(kind: SourceKind, sources: readonly ReviewSource[]): string {
  const pattern = new RegExp(`^${TAG_PREFIXES[kind]}-(\\d+)$`, "i");
  const numbers = sources.flatMap(({ tag, name }) =>
    [tag, name].map((text) => Number(pattern.exec(text ?? "")?.[1] ?? 0)),
  );
  return `${TAG_PREFIXES[kind]}-${Math.max(0, ...numbers) + 1}`;
}

/** Creates the next source of `sources`, with no spans. */
export function createSource(kind: SourceKind, sources: readonly ReviewSource[], name: string | null): ReviewSource {
  const tag = name === null ? createTag(kind, sources) : null;
  return { id: sources.length, tag, name, analysedName: null, isNamedByUser: name !== null, footprint: [] };
}

export function isPinned(span: ReviewSpan): boolean {
  return span.corrected.length > 0;
}

export function withCorrected(span: ReviewSpan, ...fields: readonly CorrectedField[]): ReviewSpan {
  const corrected = CORRECTED_FIELDS.filter((field) => fields.includes(field) || span.corrected.includes(field));
  return { ...span, corrected };
}

/** Returns the fields of `span` that exports mark. A source that a user renamed marks each of its spans. */
export function listCorrectedFields({ name, analysedName }: ReviewSource, span: ReviewSpan): readonly CorrectedField[] {
  return name === analysedName ? span.corrected : withCorrected(span, "name").corrected;
}

export function listSourceSpans(review: Review, kind: SourceKind, sourceId: number): ReviewSpan[] {
  return review.spans[kind].filter((span) => span.sourceId === sourceId);
}

export function withSources(review: Review, kind: SourceKind, sources: readonly ReviewSource[]): Review {
  return { ...review, sources: { ...review.sources, [kind]: sources } };
}

/** Sorts `spans` by start, and on a tie by ID, so that the order does not depend on the order of edits. */
export function withSpans(review: Review, kind: SourceKind, spans: readonly ReviewSpan[]): Review {
  const sorted = spans.toSorted((first, second) => first.startSeconds - second.startSeconds || first.id - second.id);
  return { ...review, spans: { ...review.spans, [kind]: sorted } };
}

export function withTranscript(review: Review, transcript: Review["analysis"]["transcript"]): Review {
  return { ...review, analysis: { ...review.analysis, transcript } };
}

export function toRange({ startSeconds, endSeconds }: TimeRange): TimeRange {
  return { startSeconds, endSeconds };
}
