/** The result of one analysis, as the API returns it and `<stem>.json` stores it. */
import * as z from "zod";
import { ENGINE_NAMES } from "../library/source.ts";
import type { TimeRange } from "./ranges.ts";
import { rangeSchema, spanSchema, turnSchema } from "./spans.ts";
import { speakerSchema, summarizeSpeakers } from "./speakers.ts";
import { deriveTurnTexts, transcriptSchema } from "./transcript.ts";

export const RESULT_FORMAT_VERSION = 1;

const correctableSchema = z.object({
  /** The fields of this span that a user has edited since the analysis. */
  corrected: z.array(z.enum(["name", "start", "end"])).optional(),
});

const transcribedSchema = z.object({
  /** Only with a transcript: the words that are assigned to this turn. */
  text: z.string().optional(),
});

const inputSchema = z.object({
  /** The file's base name, or `null` for audio without one. */
  name: z.string().nullable(),
  /** The hash of the file's bytes, or of planar PCM as 32-bit floats. */
  sha256: z.string(),
  /** The decoded duration, which may differ from the header's. */
  durationSeconds: z.number().min(0),
  sampleRateHz: z.number(),
  channelCount: z.int(),
  /** The 1-based channel that was analysed, or `null` for the downmix of all. */
  channel: z.int().nullable(),
  /** Only if the channels were analysed separately into one result: the label of each channel's turns. */
  channelNames: z.array(z.string()).optional(),
  /** Only if a part was analysed. The backgrounds cover that part, and separated files contain only it. */
  range: rangeSchema.optional(),
  /** True if the file is truncated; the decodable part was analysed. */
  truncated: z.boolean(),
  /** The ranges in which silence replaces corrupt or missing audio, in order. */
  damaged: z.array(rangeSchema),
  /** Only for a file with several audio tracks: the 1-based track that was analysed, and the one that players select. */
  track: z.int().optional(),
  defaultTrack: z.int().optional(),
  trackCount: z.int().optional(),
});

const filesSchema = z.object({
  /** The recording's base name. Version 0.1.0 stored its relative path, and none of the optional fields but the last. */
  input: z.string(),
  /** The path from the result's directory to the recording's, with one byte of a hash for each directory name. */
  location: z.array(z.string()).optional(),
  /** The size in bytes, and the SHA-256, of each file that was written with the result. */
  outputs: z.record(z.string(), z.int()),
  hashes: z.record(z.string(), z.string()).optional(),
  /** The SHA-256 of the result's own file, with this value empty. */
  checksum: z.string().optional(),
  /** The outputs that list candidates. */
  candidates: z.array(z.string()).optional(),
  reportAudio: z.boolean().optional(),
  /** The conversion of each audio output that lacks the recording's rate or channels, such as `16000 Hz mono`. */
  conversions: z.record(z.string(), z.string()).optional(),
});

const resultSchema = z.object({
  formatVersion: z.literal(RESULT_FORMAT_VERSION),
  voxsceneVersion: z.string(),
  engine: z.enum(ENGINE_NAMES),
  /** The engine's options, defaults included. */
  options: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
  input: inputSchema,
  /** `null` if no library was used. `sha256` is the hash of the library file. */
  library: z.object({ sha256: z.string(), speakerCount: z.int(), noiseCount: z.int() }).nullable(),
  /** Default engine only: each stage's SHA-256 or `"builtin"`, and the SHA-256 of `speaker.json` as compact JSON. */
  models: z.object({ segmentation: z.string(), speaker: z.string(), speakerConfig: z.string().optional() }).optional(),
  /** In order, covering the recording without gaps. */
  backgrounds: z.array(spanSchema.extend(correctableSchema.shape)),
  /**
   * Sorted by `startSeconds`. Turns of different labels may overlap; those of one label do not. A turn that a user
   * added has no `snrDb`.
   */
  turns: z.array(turnSchema.extend(correctableSchema.shape).extend(transcribedSchema.shape).partial({ snrDb: true })),
  /** Sorted and disjoint. Empty for the paper engine, which does not detect music. */
  music: z.array(rangeSchema),
  /** One for each label in `turns`, in order of first appearance. */
  speakers: z.array(speakerSchema),
  /** Only after `attachTranscript`. Each turn's `text` is derived from it. */
  transcript: transcriptSchema.optional(),
  /** Only in a result written to a directory. */
  files: filesSchema.optional(),
});

/** A result as any version stored it: 0.1.0 wrote no `music` or `input.damaged`, and `speakers` is derived. */
export const storedResultSchema = resultSchema
  .omit({ speakers: true })
  .partial({ music: true })
  .extend({ input: inputSchema.partial({ damaged: true }) });

export type Correctable = z.output<typeof correctableSchema>;

/** The turns, backgrounds and music of a recording, with the provenance needed to reproduce them. */
export type AnalysisResult = z.output<typeof resultSchema>;

export function getAnalyzedRange({ range, durationSeconds }: AnalysisResult["input"]): TimeRange {
  return range ?? { startSeconds: 0, endSeconds: durationSeconds };
}

/** Returns a copy with `speakers` and any `text` recomputed, and with `music` and `input.damaged` empty if absent. */
export function completeResult(result: z.output<typeof storedResultSchema>): AnalysisResult {
  const input = { ...result.input, damaged: result.input.damaged ?? [] };
  const turns = result.transcript ? deriveTurnTexts(result.turns, result.transcript) : result.turns;
  return { ...result, input, turns, music: result.music ?? [], speakers: summarizeSpeakers(result.turns) };
}
