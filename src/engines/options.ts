/** Each engine option's name, range, default, help and engines, declared once for the API, the CLI and the results. */
import * as z from "zod";
import { LEARNER_NAMES } from "../dictionary/learner-names.ts";
import { VoxsceneError } from "../errors.ts";
import { foldSourceName, isSourceName } from "../library/names.ts";
import { ENGINE_NAMES, type EngineName } from "../library/source.ts";

interface OptionDeclaration {
  /** The engines on which the option has an effect. */
  engines: readonly EngineName[];
  schema: z.ZodType;
  help: string;
}

const LEARNING_DECLARATIONS = {
  learner: { engines: ["paper"], schema: z.enum(LEARNER_NAMES).default("k-means"), help: "how atoms are learnt" },
  atoms: { engines: ["paper"], schema: z.int().min(1).max(5000).default(500), help: "atoms in each dictionary" },
  withinThreshold: {
    engines: ["paper"],
    schema: z.number().min(0).max(1).optional(),
    help: "maximum TDCS similarity within a source",
  },
  betweenThreshold: {
    engines: ["paper"],
    schema: z.number().min(0).max(1).optional(),
    help: "maximum TDCS similarity between sources",
  },
  seed: { engines: ["paper"], schema: z.int32().min(0).default(0), help: "the random seed" },
} satisfies Record<string, OptionDeclaration>;

/** Artefacts of masking harm a recogniser more than noise does, and adding back some of the input hides them (Iwamoto et al., 2022). */
const ASR_ATTENUATION_DB = 6;

const speakerCount = z.int().min(1).max(200).optional();

const ANALYSIS_DECLARATIONS = {
  confidence: {
    engines: ["default"],
    schema: z.number().min(0.5).max(1).default(0.7),
    help: "minimum probability for naming a speaker",
  },
  placeConfidence: {
    engines: ["default"],
    schema: z.number().min(0.5).max(1).default(0.5),
    help: "minimum probability for naming a noise class",
  },
  closedSet: { engines: ["default"], schema: z.boolean().default(false), help: "every speaker is in the library" },
  speakers: { engines: ["default"], schema: speakerCount, help: "the exact number of speakers" },
  minSpeakers: { engines: ["default"], schema: speakerCount, help: "the minimum number of speakers" },
  maxSpeakers: { engines: ["default"], schema: speakerCount, help: "the maximum number of speakers" },
  strength: {
    engines: ENGINE_NAMES,
    schema: z.number().min(0).max(2).default(1),
    help: "noise suppression: 0 is none, 1 has the least distortion",
  },
  maxAttenuation: {
    engines: ENGINE_NAMES,
    schema: z.number().min(0).max(100).optional(),
    help: "lower the noise in the speech file by at most this many dB",
  },
  preset: {
    engines: ENGINE_NAMES,
    schema: z.enum(["asr"]).optional(),
    help: `asr prepares the speech for a recogniser: it lowers the noise by at most ${ASR_ATTENUATION_DB} dB`,
  },
  keepMusic: {
    engines: ["default"],
    schema: z.boolean().optional(),
    help: "leave the ranges with music unprocessed in the speech file",
  },
  keepBleed: {
    engines: ENGINE_NAMES,
    schema: z.boolean().optional(),
    help: "when channels are analysed separately, keep the speech that bleeds in from a louder channel",
  },
  backgrounds: {
    engines: ["paper"],
    schema: z.union([z.int().min(1), z.literal("any")]).default(2),
    help: "the number of backgrounds",
  },
  variant: {
    engines: ["paper"],
    schema: z.enum(["paper", "poster"]).default("paper"),
    help: "poster assumes one speaker and one noise",
  },
  clusters: { engines: ["paper"], schema: z.literal([2, 4]).default(2), help: "clusters of energy peaks in the VAD" },
  adapt: { engines: ["paper"], schema: z.boolean().default(false), help: "update the dictionaries from the recording" },
} satisfies Record<string, OptionDeclaration>;

const DECLARATIONS = new Map<string, OptionDeclaration>(
  Object.entries({ ...LEARNING_DECLARATIONS, ...ANALYSIS_DECLARATIONS }),
);

/** The schemas by name. The help of a single-engine option is prefixed with that engine. */
function toShape<Declarations extends Record<string, OptionDeclaration>>(declarations: Declarations) {
  const entries = Object.entries(declarations).map(([name, { engines, schema, help }]) => [
    name,
    schema.describe(engines.length === 1 ? `${engines[0]} engine: ${help}` : help),
  ]);
  return Object.fromEntries(entries) as { [Name in keyof Declarations]: Declarations[Name]["schema"] };
}

/** Options that determine what is learnt from a source. */
export const learningOptions = z.strictObject({
  engine: z.enum(ENGINE_NAMES).default("default").describe("the default engine, or the published method"),
  ...toShape(LEARNING_DECLARATIONS),
});

const rangeSchema = z
  .object({ startSeconds: z.number().min(0), endSeconds: z.number().or(z.literal(Infinity)).optional() })
  .refine(({ startSeconds, endSeconds = Infinity }) => endSeconds > startSeconds)
  .meta({ rule: "a start and a later end", isRange: true });

const channelNamesSchema = z
  .array(z.string().refine((name) => isSourceName(name) && foldSourceName(name) !== ""))
  .min(1)
  .refine((names) => new Set(names.map(foldSourceName)).size === names.length)
  .meta({ rule: "a list of distinct names" });

/** Options of one analysis. The job applies the last two, and a result records them in `input`. */
export const analysisOptions = z.strictObject({
  ...toShape(ANALYSIS_DECLARATIONS),
  range: rangeSchema.optional().describe("analyse only this time range, such as 12.5-40, 1:05-1:30 or 90-"),
  channelNames: channelNamesSchema
    .optional()
    .describe("analyse each channel separately into one result, with these labels"),
});

export type LearningOptions = z.output<typeof learningOptions>;
export type AnalysisOptions = z.output<typeof analysisOptions>;

/** Returns the limit in dB, if there is one. An explicit `maxAttenuation` takes precedence over `preset`. */
export function getMaxAttenuation({ maxAttenuation, preset }: AnalysisOptions): number | undefined {
  return maxAttenuation ?? (preset && ASR_ATTENUATION_DB);
}

/** @throws `INVALID_OPTION` if `options` sets an engine option that has no effect on `engine`. */
export function checkEngineOptions(engine: EngineName, options: object): void {
  for (const [name, value] of Object.entries(options)) {
    const engines = DECLARATIONS.get(name)?.engines;
    if (value === undefined || !engines || engines.includes(engine)) continue;
    const message = `${name} is an option of the ${engines[0]} engine. Omit it, or use --engine ${engines[0]}.`;
    throw new VoxsceneError("INVALID_OPTION", message);
  }
}

/** The defined members of `options` that apply to `engine`, as results and libraries store them. */
export function pickEngineOptions(engine: EngineName, options: object): Record<string, string | number | boolean> {
  return Object.fromEntries(
    Object.entries(options).filter(
      ([name, value]) => value !== undefined && DECLARATIONS.get(name)?.engines.includes(engine),
    ),
  );
}
