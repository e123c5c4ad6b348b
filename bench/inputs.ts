/** The benchmark's input files, each created lazily in a temporary directory. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeAudio } from "../src/audio/encode.ts";
import { readSamples, toRecording } from "../src/audio/recording.ts";
import { concatenate } from "../src/compute/concatenate.ts";
import { ANALYSIS_RATE_HZ } from "../src/dsp/framing.ts";
import type { EngineName } from "../src/library/source.ts";
import { openNodeAudio } from "../src/node/audio.ts";
import { findAudioFiles } from "../src/node/directories.ts";
import { readLibrary } from "../src/node/library-file.ts";
import { VOXSCENE } from "./measure.ts";
import { writeEnrolment, writeMeeting, writeScenes } from "./synthesis.ts";

export interface Settings {
  /** A directory of recordings to analyse. */
  recordings?: string | undefined;
  /** A directory for `train`. */
  enrolment?: string | undefined;
  /** A recording of an hour with four speakers. */
  meeting?: string | undefined;
  /** The directory of another build, to compare with. */
  baseline?: string | undefined;
  /** A directory with both pretrained models. */
  models?: string | undefined;
  quick?: boolean | undefined;
  runs: number;
}

export const LARGE_SPEAKER_COUNT = 200;
export const SHORT_SECONDS = 20;
export const LONG_SECONDS = 18 * 60;
/** ffmpeg flags for identical channels; the next constant delays the right channel, as with two microphones. */
export const STEREO_MP3 = "-ar 48000 -ac 2 -b:a 128k";
export const TRUE_STEREO_MP3 = `-af pan=stereo|c0=c0|c1=c0,adelay=0|1S ${STEREO_MP3}`;

export async function readAudioSamples(path: string): Promise<Float32Array> {
  await using source = await openNodeAudio(path);
  return await readSamples(toRecording(source));
}

export class Inputs {
  readonly runs: number;
  readonly isQuick: boolean;
  readonly baseline: string | undefined;
  readonly models: string | undefined;
  readonly #settings: Settings;
  readonly #workDirectory: string;
  #joined: Float32Array | undefined;

  constructor(settings: Settings, workDirectory: string) {
    this.isQuick = settings.quick ?? false;
    this.runs = this.isQuick ? 1 : settings.runs;
    this.baseline = settings.baseline;
    this.models = settings.models;
    this.#settings = settings;
    this.#workDirectory = workDirectory;
  }

  /** A path for a command to write to. */
  getOutputPath(name: string): string {
    return join(this.#workDirectory, name);
  }

  async getEnrolmentDirectory(): Promise<string> {
    return this.#settings.enrolment ?? this.#createOnce("enrolment", writeEnrolment);
  }

  async getLibraryPath(engine: EngineName = "default"): Promise<string> {
    return this.trainLibrary(`${engine}.npz`, await this.getEnrolmentDirectory(), ["--engine", engine]);
  }

  /** The default library, with its speakers repeated under other names up to `LARGE_SPEAKER_COUNT`. */
  getLargeLibraryPath(): Promise<string> {
    return this.#createOnce("large.npz", async (path) => {
      const library = await readLibrary(await this.getLibraryPath());
      const speakers = library.contents.sources.filter(({ kind }) => kind === "speaker");
      const copies = Array.from({ length: LARGE_SPEAKER_COUNT - speakers.length }, (_, index) => ({
        ...speakers[index % speakers.length]!,
        name: `copy-${index}`,
      }));
      writeFileSync(path, library.with(copies).toBytes());
    });
  }

  /** `name` is the library's file name and cache key. */
  trainLibrary(name: string, directory: string, flags: string[]): Promise<string> {
    return this.#createOnce(name, (path) => {
      execFileSync(VOXSCENE[0]!, [VOXSCENE[1]!, "train", directory, ...flags, "--out", path], { stdio: "pipe" });
    });
  }

  async getMeetingPath(): Promise<string> {
    return this.#settings.meeting ?? this.#createOnce("meeting.wav", writeMeeting);
  }

  async getRecordingsDirectory(): Promise<string> {
    return this.#settings.recordings ?? this.#createOnce("scenes", writeScenes);
  }

  /** The concatenated recordings, at the analysis rate. */
  async getJoinedSamples(): Promise<Float32Array> {
    this.#joined ??= concatenate(
      await Promise.all((await findAudioFiles(await this.getRecordingsDirectory())).map(readAudioSamples)),
    );
    return this.#joined;
  }

  async getTotalSeconds(): Promise<number> {
    return (await this.getJoinedSamples()).length / ANALYSIS_RATE_HZ;
  }

  /** Returns `seconds` of the concatenated recordings, looped if they are too short. */
  async getExcerpt(seconds: number, startSeconds = 0): Promise<Float32Array> {
    const samples = await this.getJoinedSamples();
    const start = startSeconds * ANALYSIS_RATE_HZ;
    return new Float32Array(Math.round(seconds * ANALYSIS_RATE_HZ)).map(
      (_, index) => samples[(start + index) % samples.length]!,
    );
  }

  /** An excerpt as 16 kHz mono WAV. */
  getWavPath(seconds: number): Promise<string> {
    return this.#createOnce(`${seconds}.wav`, (path) => this.#save(path, seconds, 0));
  }

  /** A directory of consecutive excerpts. */
  getExcerptsDirectory(count: number, seconds: number): Promise<string> {
    return this.#createOnce(`${count}-of-${seconds}`, async (directory) => {
      mkdirSync(directory);
      for (let index = 0; index < count; index++)
        await this.#save(join(directory, `${index}.wav`), seconds, index * seconds);
    });
  }

  /** Converts `source` with ffmpeg and `flags`. `name` is the output's file name and cache key. */
  convertWithFfmpeg(source: string, name: string, flags: string, inputFlags = ""): Promise<string> {
    const splitArguments = (text: string) => text.split(" ").filter(Boolean);
    return this.#createOnce(name, (path) => {
      execFileSync("ffmpeg", [
        "-v",
        "error",
        ...splitArguments(inputFlags),
        "-i",
        source,
        ...splitArguments(flags),
        path,
      ]);
    });
  }

  async #save(path: string, seconds: number, startSeconds: number): Promise<void> {
    writeFileSync(path, encodeAudio("wav", [await this.getExcerpt(seconds, startSeconds)], ANALYSIS_RATE_HZ));
  }

  async #createOnce(name: string, create: (path: string) => unknown): Promise<string> {
    if (!existsSync(this.getOutputPath(name))) await create(this.getOutputPath(name));
    return this.getOutputPath(name);
  }
}
