/** The spans that an engine outputs. Times are in seconds from the recording's first sample. */
import * as z from "zod";
import type { TimeRange } from "./ranges.ts";

/** Maximum length of a span's `candidates`. */
export const CANDIDATE_COUNT = 5;

const candidateSchema = z.object({
  name: z.string(),
  /** Default engine: a probability; the remainder of 1 is "unknown". Paper engine: a fraction of the total score. */
  score: z.number(),
});

export const rangeSchema = z.object({
  startSeconds: z.number().min(0),
  endSeconds: z.number().min(0),
});

export const spanSchema = rangeSchema.extend({
  /** An enrolled source, or `null` for unknown. */
  name: z.string().nullable(),
  /** The name, or a tag such as `voice-1` or `place-1` that is common to the spans of one unknown source. */
  label: z.string(),
  /** The highest-scoring enrolled sources, in descending order, even when `name` is `null`. */
  candidates: z.array(candidateSchema),
});

export const turnSchema = spanSchema.extend({
  /** Speech-to-noise power ratio over the turn. */
  snrDb: z.number(),
});

/** An enrolled source and its score for a span. */
export type Candidate = z.output<typeof candidateSchema>;

/** A time range with one source. */
export type Span = z.output<typeof spanSchema>;

/** A time range with one noise class. A recording's backgrounds are in order, and cover it without gaps. */
export type Background = Span;

/** One speaker's utterance, short pauses included. It may overlap or contain another speaker's turn. */
export type Turn = z.output<typeof turnSchema>;

export interface AnalysisSpans {
  backgrounds: Background[];
  turns: Turn[];
  /** The time ranges that contain music, with or without speech. */
  music: TimeRange[];
}

/** An output of live analysis. Names and labels are provisional: they use only the audio so far. */
export type LiveEvent =
  | ({ type: "turn" } & Turn)
  /** The start of a background, which lasts until the next such event. */
  | ({ type: "background" } & Omit<Background, "endSeconds">);
