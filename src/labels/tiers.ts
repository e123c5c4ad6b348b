/** Conventions of TextGrid tiers: the texts that mark pauses, and the tier names that denote annotations. */
import { foldLabel, type LabelledSpan } from "./span.ts";

/** As written by Praat's "To TextGrid (silences)", forced aligners and voice activity detectors. */
const PAUSE_MARK = /^([<[({]?(silent|silence|sil|sp|pause|non-?speech)[>\])}]?|<p:?>|[#_])$/i;
const ANNOTATION_WORD =
  /^(word|phone|phoneme|syllable|silence|sentence|utterance|transcript|transcription|translation|text|ortho|ort|mau|kan|tone|gloss|comment|note)s?$/;

/** True for an interval that marks a pause, unless its text is the name `label` or its tier's. */
export function isPauseMark({ label: text, tier }: LabelledSpan, label: string): boolean {
  return tier !== undefined && PAUSE_MARK.test(text) && text !== label && text !== tier;
}

/** Returns the speaker that a tier's name denotes: `ada` for `Ada - words`, and an empty string for `words`. */
export function getTierOwner(tier: string): string {
  return foldLabel(tier)
    .split(/[_\-@:]+/)
    .filter((word) => word && !ANNOTATION_WORD.test(word))
    .join("_");
}
