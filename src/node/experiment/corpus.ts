/**
 * Reads an experiment's corpus. Each source is a directory with `enrol` and `test`, each a directory or one recording.
 * Alternatively, speakers may be a TIMIT tree, and noises one long recording each as in NOISEX-92; these are split as
 * in the paper.
 */
import { basename, dirname, join, parse } from "node:path";
import * as z from "zod";
import { concatenate } from "../../compute/concatenate.ts";
import { ANALYSIS_RATE_HZ } from "../../dsp/framing.ts";
import { learningOptions } from "../../engines/options.ts";
import { VoxsceneError } from "../../errors.ts";
import type { Corpus, CorpusNoise, CorpusSpeaker, Sex } from "../../experiment/corpus.ts";
import { MAX_BACKGROUND_SECONDS, MAX_UTTERANCE_SECONDS } from "../../experiment/scenes.ts";
import { toClips } from "../../library/clips.ts";
import type { Clip, SourceKind } from "../../library/source.ts";
import { expandAudioPath, findAudioFiles, isAudioName, listDirectory } from "../directories.ts";

/** The paper's Table I. */
const PAPER_SPEAKERS = `megj0 mrkm0 mwch0 mgsh0 mjpg0 mrew1 mfer0 mwsh0 mdhl0 mmcc0
  fsag0 fmpg0 fsdc0 fsms1 fdtd0 fbjl0 fcdr1 fdmy0 flmk0 fbmh0`.split(/\s+/);
const TIMIT_SPEAKER = /^(?:dr\d-)?([mf][a-z]{3}\d)$/i;
const TIMIT_SPEAKERS_PER_SEX = 10;
const TIMIT_TRAINING_UTTERANCES = 8;
const NOISEX_TEST_SECONDS = 20;
/** A TIMIT name, or one like `m01` or `f-ada`. */
const SEX_IN_NAME = /^([mf])(?:[a-z]{3}\d$|[-_\d])/i;

/** The options common to `simulate` and `evaluate`. */
export const corpusOptions = z.strictObject({
  speakers: z.string().describe("a directory for each speaker, containing enrol and test; or a TIMIT tree"),
  noises: z.string().describe("a directory for each noise, containing enrol and test; or one long recording of each"),
  out: z.string().describe("the output directory"),
  scenes: z
    .int()
    .min(1)
    .max(10_000)
    .optional()
    .describe("scenes per SNR; by default enough to pair each speaker with each noise"),
  seed: learningOptions.shape.seed.describe("the random seed"),
});

interface DecodedAudio {
  samples: Float32Array;
  bandwidthHz: number;
}

type Decode = (path: string) => Promise<DecodedAudio>;

interface SourceParts<Part> {
  name: string;
  enrol: Part[];
  test: Part[];
}

const compareNames = (first: { name: string }, second: { name: string }) => (first.name < second.name ? -1 : 1);

/**
 * Returns the sources in `directory`, or none if no source has `enrol` audio, which excludes TIMIT's `TEST` directory.
 */
async function findSplitSources(directory: string): Promise<SourceParts<string>[]> {
  const sources: SourceParts<string>[] = [];
  for (const name of (await listDirectory(directory)).directories) {
    const { files, directories } = await listDirectory(join(directory, name));
    const findFiles = async (pattern: RegExp) => {
      const entries = [...directories, ...files.filter(isAudioName)].filter((entry) => pattern.test(parse(entry).name));
      return (await Promise.all(entries.map((entry) => expandAudioPath(join(directory, name, entry))))).flat();
    };
    sources.push({ name, enrol: await findFiles(/^enroll?$/i), test: await findFiles(/^test$/i) });
  }
  return sources.some(({ enrol }) => enrol.length > 0) ? sources : [];
}

/** The paper's twenty speakers or, in a tree without them all, the first ten of each sex. */
async function findTimitSpeakers(directory: string): Promise<SourceParts<string>[]> {
  // Some copies have each utterance twice, as SA1.WAV and SA1.WAV.wav.
  const utterances = new Map<string, Map<string, string>>();
  for (const path of await findAudioFiles(directory)) {
    const name = TIMIT_SPEAKER.exec(basename(dirname(path)))?.[1]?.toLowerCase();
    if (name) utterances.getOrInsert(name, new Map()).set(basename(path).split(".")[0]!.toLowerCase(), path);
  }
  const getFirstSpeakers = (sex: string) =>
    [...utterances.keys()]
      .sort()
      .filter((name) => name.startsWith(sex))
      .slice(0, TIMIT_SPEAKERS_PER_SEX);
  const names = PAPER_SPEAKERS.every((name) => utterances.has(name))
    ? PAPER_SPEAKERS
    : [...getFirstSpeakers("m"), ...getFirstSpeakers("f")];
  return names.map((name) => {
    const speakerUtterances = utterances.get(name)!;
    const paths = [...speakerUtterances.keys()].sort().map((utterance) => speakerUtterances.get(utterance)!);
    return { name, enrol: paths.slice(0, TIMIT_TRAINING_UTTERANCES), test: paths.slice(TIMIT_TRAINING_UTTERANCES) };
  });
}

function decodeAll(sources: SourceParts<string>[], decode: Decode): Promise<SourceParts<DecodedAudio>[]> {
  return Promise.all(
    sources.map(async ({ name, enrol, test }) => {
      const [enrolled, tested] = await Promise.all([enrol, test].map((paths) => Promise.all(paths.map(decode))));
      return { name, enrol: enrolled!, test: tested! };
    }),
  );
}

async function readNoisexNoises(directory: string, decode: Decode): Promise<SourceParts<DecodedAudio>[]> {
  const files = new Map(
    (await listDirectory(directory)).files.filter(isAudioName).map((file) => [parse(file).name, file]),
  );
  return Promise.all(
    [...files].map(async ([name, file]) => {
      const audio = await decode(join(directory, file));
      const sliceAudio = (start: number, end?: number) => [{ ...audio, samples: audio.samples.slice(start, end) }];
      const split = NOISEX_TEST_SECONDS * ANALYSIS_RATE_HZ;
      return { name, enrol: sliceAudio(split), test: sliceAudio(0, split) };
    }),
  );
}

const toEnrolmentClips = (recordings: readonly DecodedAudio[]): Clip[] =>
  recordings.flatMap(({ samples, bandwidthHz }) => toClips([samples], bandwidthHz));

function createSourceError(kind: SourceKind, name: string, problem: string, remedy: string): VoxsceneError {
  return new VoxsceneError("EMPTY_SOURCE", `The ${kind} "${name}" has ${problem}. ${remedy}`);
}

/** Splits a recording into equal-length utterances that fit a scene, and drops silent ones. */
function splitUtterances({ samples, bandwidthHz }: DecodedAudio): DecodedAudio[] {
  const count = Math.ceil(samples.length / (MAX_UTTERANCE_SECONDS * ANALYSIS_RATE_HZ));
  const length = Math.ceil(samples.length / count);
  return Array.from({ length: count }, (_, index) => ({
    samples: samples.slice(index * length, (index + 1) * length),
    bandwidthHz,
  })).filter((utterance) => utterance.samples.some((sample) => sample !== 0));
}

/** Each test utterance's update clip is the next one. A single test utterance uses the last enrolment clip. */
function toSpeaker({ name, enrol, test }: SourceParts<DecodedAudio>, sex: Sex | undefined): CorpusSpeaker {
  const clips = toEnrolmentClips(enrol);
  const tests = test.flatMap(splitUtterances);
  if (tests.length === 0 || clips.length === 0 || tests.length + clips.length < 3) {
    const problem = `${clips.length} recordings to enrol and ${tests.length} to test; it requires one of each, and a third for updates`;
    throw createSourceError("speaker", name, problem, "Add recordings, or remove it from the directory.");
  }
  const updates = tests.length > 1 ? toEnrolmentClips([...tests.slice(1), tests[0]!]) : clips.splice(-1);
  return {
    name,
    sex,
    clips,
    utterances: tests.map(({ samples }, index) => ({ test: samples, update: updates[index]! })),
  };
}

function toNoise({ name, enrol, test }: SourceParts<DecodedAudio>): CorpusNoise {
  const noise = { name, clips: toEnrolmentClips(enrol), test: concatenate(test.map(({ samples }) => samples)) };
  const seconds = noise.test.length / ANALYSIS_RATE_HZ;
  if (noise.clips.length === 0) {
    throw createSourceError(
      "noise",
      name,
      "no non-silent enrolment audio",
      `Add an enrol recording, or use one recording well over ${NOISEX_TEST_SECONDS} s long.`,
    );
  }
  if (seconds < MAX_BACKGROUND_SECONDS) {
    const problem = `${seconds.toFixed(1)} s of test audio; a scene requires ${MAX_BACKGROUND_SECONDS} s`;
    throw createSourceError("noise", name, problem, "Add test audio, or remove it from the directory.");
  }
  return noise;
}

/** Infers each speaker's sex from its name; returns none unless every name encodes it and both sexes occur. */
function inferSexes(speakers: readonly { name: string }[]): Sex[] {
  const letters = speakers.map(({ name }) => SEX_IN_NAME.exec(name)?.[1]?.toLowerCase());
  if (letters.includes(undefined) || new Set(letters).size < 2) return [];
  return letters.map((letter) => (letter === "m" ? "male" : "female"));
}

/** @throws `INVALID_INPUT` if there are fewer than `minSources` speakers or noises. */
export async function readCorpus(
  directories: { speakers: string; noises: string },
  minSources: number,
  decode: Decode,
): Promise<Corpus> {
  const [splitSpeakers, splitNoises] = await Promise.all(
    [directories.speakers, directories.noises].map(findSplitSources),
  );
  const speakers = await decodeAll(
    splitSpeakers!.length > 0 ? splitSpeakers! : await findTimitSpeakers(directories.speakers),
    decode,
  );
  const noises = await (splitNoises!.length > 0
    ? decodeAll(splitNoises!, decode)
    : readNoisexNoises(directories.noises, decode));
  const kinds = [
    ["speakers", speakers, "a TIMIT tree"],
    ["noises", noises, "one long audio file for each (convert .mat files to WAV)"],
  ] as const;
  for (const [kind, sources, otherLayout] of kinds) {
    if (sources.length >= minSources) continue;
    throw new VoxsceneError(
      "INVALID_INPUT",
      `The number of ${kind} in ${directories[kind]} is ${sources.length}; it must be at least ${minSources}. Provide a directory for each, containing enrol and test, or ${otherLayout}.`,
    );
  }
  const sexes = inferSexes(speakers.sort(compareNames));
  return {
    speakers: speakers.map((speaker, index) => toSpeaker(speaker, sexes[index])),
    noises: noises.sort(compareNames).map(toNoise),
  };
}
