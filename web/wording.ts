/** The page's words for the library's terms. */
import type { SourceKind } from "../src/index.ts";
import { formatTime } from "../src/report/formatting.ts";
import { getLabel, getSource, type Review, type ReviewSpan, TAG_PREFIXES } from "./model/review.ts";

export const SOURCE_NOUNS = TAG_PREFIXES;
export const SPAN_NOUNS = { speaker: "turn", noise: "background" } as const;

/** A quoted name, which is left as it is, or a source kind after a determiner. */
const KIND_PATTERN = /"[^"]*"|\b(the|an?|no|that|another|same|different) (speaker|noise)(?=s?(?:$|[ ,]|\.(?!\w)))/gi;
/** A remedy that names a command-line flag. */
const FLAG_CLAUSE_PATTERN = /,? or[ ,][^."]*--[a-z-]+(?: [a-z]+)?(?=\.$)/;

/** Rewords a message of the library: "voice" for "speaker", "place" for "noise", and no command-line flags. */
export function toPageWording(message: string): string {
  return message
    .replace(FLAG_CLAUSE_PATTERN, "")
    .replace(KIND_PATTERN, (match, determiner?: string, kind?: string) =>
      kind ? `${determiner} ${SOURCE_NOUNS[kind.toLowerCase() as SourceKind]}` : match,
    );
}

/** `ada's turn at 0:12.5` */
export function describeSpan(review: Review, span: ReviewSpan): string {
  return `${getLabel(getSource(review, span))}’s ${SPAN_NOUNS[span.kind]} at ${formatTime(span.startSeconds)}`;
}

export function formatMegabytes(byteCount: number): string {
  return `${Math.max(0.1, byteCount / 1e6).toFixed(byteCount < 1e7 ? 1 : 0)} MB`;
}
