/** Selects the time ranges of one source in one recording from a label file's spans. */
import { VoxsceneError } from "../errors.ts";
import type { SourceKind } from "../library/source.ts";
import { subtractRanges, type TimeRange } from "../result/ranges.ts";
import { parseAnnotations } from "./annotations.ts";
import { foldLabel, type LabelledSpan, quoteText } from "./span.ts";
import { getTierOwner, isPauseMark } from "./tiers.ts";

const MAX_LISTED_NAMES = 8;

export interface LabelQuery {
  kind: SourceKind;
  /** A span's text, or a TextGrid's tier. */
  label: string;
  /** The audio file's base name, or its recording ID. An RTTM file must have rows for it. */
  audioName?: string | undefined;
  /** The 1-based channel to enrol. If the label has RTTM rows for it, its other rows are omitted. */
  channel?: number | undefined;
}

/** The `ranges` and the `channel` of an `Excerpt`. */
export interface LabelSelection {
  ranges: TimeRange[];
  channel: number | undefined;
}

function createLabelError(message: string): VoxsceneError {
  return new VoxsceneError("INVALID_LABELS", message);
}

function formatNames(names: readonly string[]): string {
  const distinct = [...new Set(names)].filter(Boolean);
  return (
    distinct.slice(0, MAX_LISTED_NAMES).map(quoteText).join(", ") + (distinct.length > MAX_LISTED_NAMES ? ", …" : "")
  );
}

function getText(span: LabelledSpan): string {
  return parseAnnotations(span.label).label;
}

/** A recording ID matches the audio's name, without any number of its extensions. The ID may be a path. */
function filterByRecording(spans: readonly LabelledSpan[], audioName: string | undefined): readonly LabelledSpan[] {
  const spansById = Map.groupBy(spans, ({ recording }) => recording ?? "<NA>");
  const ids = [...spansById.keys()];
  if (ids.length < 2 && (audioName === undefined || ids.every((id) => id === "<NA>"))) return spans;
  const parts = (audioName ?? "").split(".");
  const foldId = (id: string) => foldLabel(id.replace(/^.*[\\/]/, "").replace(/\.[a-z][a-z\d]{1,3}$|_$/i, ""));
  for (let partCount = parts.length; partCount > 0; partCount--) {
    const name = parts.slice(0, partCount).join(".");
    const isMatch = (id: string) => [foldLabel(id), foldId(id)].includes(foldLabel(name));
    const matches = spansById.has(name) ? [name] : ids.filter(isMatch);
    if (matches.length === 1) return spansById.get(matches[0]!)!;
  }
  const problem = `The labels are for ${formatNames(ids)}, and the audio is ${quoteText(audioName ?? "")}`;
  throw createLabelError(`${problem}. If it is one of those recordings, name it with --recording.`);
}

/** Matches `name` ignoring case, spacing and Unicode normalisation. */
function filterByName(spans: readonly LabelledSpan[], name: string, getName: (span: LabelledSpan) => string) {
  const foldedName = foldLabel(name);
  const matches = spans.filter((span) => foldLabel(getName(span)) === foldedName);
  const spellings = new Set(matches.map((span) => getName(span).normalize()));
  if (spellings.size < 2 || !spellings.has(name.normalize())) return matches;
  const remedy = "Spell them alike if they are one source; otherwise rename one.";
  throw createLabelError(`The labels ${formatNames([...spellings])} differ only in case or spacing. ${remedy}`);
}

/** Returns the spans of the tier named `label` or, without one, those with that text. */
function filterByLabel(spans: readonly LabelledSpan[], label: string): readonly LabelledSpan[] {
  if (spans.every((span) => !span.label)) return spans;
  const tierSpans = filterByName(spans, label, ({ tier }) => tier ?? "");
  // In a tier that has its own name as a text, the other texts are other sources.
  const textSpans = filterByName(tierSpans.length > 0 ? tierSpans : spans, label, getText);
  if (textSpans.length > 0) return textSpans;
  if (tierSpans.length > 0) return tierSpans;
  const labels = formatNames([...spans.map(({ tier }) => tier ?? ""), ...spans.map(getText)]);
  throw createLabelError(`No span is labelled ${quoteText(label)}. Choose one of ${labels}.`);
}

/** Nearly every RTTM file says channel 1, so it denotes a channel only if another one occurs too. */
function selectChannel(matches: readonly LabelledSpan[], all: readonly LabelledSpan[], { label, channel }: LabelQuery) {
  const spansByChannel = Map.groupBy(matches, (span) => span.channel);
  if (channel) return { channel, spans: spansByChannel.get(channel) ?? matches };
  if (spansByChannel.size > 1) {
    const channels = [...spansByChannel.keys()].map((number) => number ?? "none").join(", ");
    throw createLabelError(`${quoteText(label)} has rows for the channels ${channels}. Choose one with --channel.`);
  }
  return { channel: all.some((span) => (span.channel ?? 1) > 1) ? matches[0]!.channel : undefined, spans: matches };
}

/** Returns the spans that are not the selected speaker's, nor annotations of the same speech. */
function findOtherSpeakers(matches: readonly LabelledSpan[], all: readonly LabelledSpan[], label: string) {
  const matchSet = new Set(matches);
  const owners = new Set([label, ...new Set(matches.map(({ tier }) => tier ?? ""))].map(getTierOwner)).add("");
  return all.filter((span) => (span.tier ? !owners.has(getTierOwner(span.tier)) : span.label) && !matchSet.has(span));
}

/**
 * Returns the sorted, disjoint, non-empty list of ranges that have `label`, and the channel that an RTTM file states for
 * them. If no span has text, all spans match. For a speaker, pauses and overlapped speech are excluded.
 * @throws VoxsceneError `INVALID_LABELS` if the label is missing or ambiguous, or the spans are another recording's.
 */
export function selectLabelledExcerpt(spans: readonly LabelledSpan[], query: LabelQuery): LabelSelection {
  const { kind, label, audioName } = query;
  const isSpeech = (span: LabelledSpan) => !parseAnnotations(span.label).background && !isPauseMark(span, label);
  const usable = filterByRecording(spans, audioName).filter((span) => kind === "noise" || isSpeech(span));
  if (usable.length === 0) {
    throw createLabelError("The label file contains no time range. Each label needs a start and an end.");
  }
  const matches = filterByLabel(usable, label);
  const { channel, spans: selected } = selectChannel(matches, usable, query);
  const others = kind === "speaker" ? findOtherSpeakers(matches, usable, label) : [];
  const ranges = subtractRanges(selected, others);
  if (ranges.length > 0) return { ranges, channel };
  const otherNames = formatNames(others.map((span) => span.tier ?? span.label));
  throw createLabelError(
    `Every span of ${quoteText(label)} overlaps another speaker's: ${otherNames}. Remove the labels that are not speakers, or choose another recording.`,
  );
}

/** The `ranges` of `selectLabelledExcerpt`. */
export function labelledRanges(spans: readonly LabelledSpan[], query: LabelQuery): TimeRange[] {
  return selectLabelledExcerpt(spans, query).ranges;
}
