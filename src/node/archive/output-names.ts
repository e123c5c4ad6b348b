/** The names of an analysis's outputs: a stem, followed by a suffix for each file. */
import { basename, dirname, join, parse } from "node:path";
import { formatOptions, TRACKS } from "../../api/separation.ts";
import type { AudioContainer } from "../../audio/encode.ts";
import type { TrackFormat } from "../../jobs/tracks.ts";
import { CANDIDATE_FORMATS, EXPORTS, type ExportFormat } from "../../report/exports.ts";
import { MAX_NAME_BYTES, shortenName } from "../paths.ts";

export const RESULT_SUFFIX = ".json";
export const SEPARATED_SUFFIXES = formatOptions.shape.format.unwrap().options.flatMap(getSeparatedSuffixes);
export const SIDECAR_SUFFIXES = [...SEPARATED_SUFFIXES, ...Object.values(EXPORTS).map(({ suffix }) => suffix)];
export const OUTPUT_SUFFIXES = [RESULT_SUFFIX, ...SIDECAR_SUFFIXES];
/** Without those of notes and transcripts, which users keep beside recordings. */
export const RESERVED_SUFFIXES = OUTPUT_SUFFIXES.filter((suffix) => suffix !== ".txt" && suffix !== ".srt");
const MAX_STEM_BYTES = MAX_NAME_BYTES - Math.max(...OUTPUT_SUFFIXES.map(({ length }) => length));
export const SUMMARY_STEM = "summary";
/** The stems of the summaries, and of the files that `link` writes. */
const RESERVED_STEM_PATTERN = /^(summary(-\d+-of-\d+)?(-\d+)?|links|index)$/i;

/** The sidecar files to write with the result. */
export interface RequestedOutputs extends TrackFormat {
  separate: boolean;
  speechOnly?: boolean;
  stems?: boolean;
  exports: readonly ExportFormat[];
  reportAudio: boolean;
  exportCandidates: boolean;
}

/** The names that one input's outputs may have, as paths without a suffix. */
export interface StemChoices {
  /** Without the input's extension. */
  shortStem: string;
  /** With it. */
  longStem: string;
  /** True if `shortStem` is also another input's, or is reserved. */
  isAmbiguous: boolean;
}

function getSeparatedSuffixes(format: AudioContainer): string[] {
  return TRACKS.map((track) => `.${track}.${format}`);
}

export function getSidecarPaths(stem: string, { separate, speechOnly, format, exports }: RequestedOutputs) {
  const trackCount = speechOnly ? 1 : separate ? TRACKS.length : 0;
  return {
    tracks: getSeparatedSuffixes(format)
      .slice(0, trackCount)
      .map((suffix) => stem + suffix),
    exports: exports.map((name) => stem + EXPORTS[name].suffix),
  };
}

/** Returns the conversion of the audio outputs, as `files.conversions` records it; `undefined` if there is none. */
export function formatConversion({ outputRate, mono }: RequestedOutputs): string | undefined {
  return [outputRate && `${outputRate} Hz`, mono && "mono"].filter(Boolean).join(" ") || undefined;
}

/** Returns the base names of the requested exports that can list candidates. */
export function getCandidateExportNames(stem: string, { exports }: RequestedOutputs): string[] {
  const formats = exports.filter((format) => CANDIDATE_FORMATS.includes(format));
  return formats.map((format) => basename(stem) + EXPORTS[format].suffix);
}

/** Returns `path` without the one of `suffixes` that it ends in, or `undefined` if it ends in none. */
export function stripSuffix(path: string, suffixes: readonly string[]): string | undefined {
  const suffix = suffixes.find((candidate) => path.endsWith(candidate));
  return suffix && path.slice(0, -suffix.length);
}

/** File systems may ignore case and Unicode normalisation. */
export function foldPath(path: string): string {
  return path.normalize().toLowerCase();
}

/** `relativePaths` are all inputs' paths below `out`, with their extensions. The returned function takes one of them. */
export function createStemChooser(relativePaths: readonly string[], out: string): (path: string) => StemChoices {
  const stripExtension = (path: string) => join(dirname(path), parse(path).name);
  const homonyms = Map.groupBy(relativePaths.map(stripExtension), foldPath);
  return (relativePath) => {
    const shortPath = stripExtension(relativePath);
    return {
      shortStem: join(out, shortPath),
      longStem: join(out, relativePath),
      isAmbiguous: homonyms.get(foldPath(shortPath))!.length > 1 || RESERVED_STEM_PATTERN.test(shortPath),
    };
  };
}

/**
 * Yields an endless sequence of stems, in order of preference: `a`, `a.wav`, `a.wav-2` and so on. With a `channel`,
 * each ends in `.channel-N`, and `a` itself precedes them unless `isEachChannel`.
 */
export function* iterateStems(
  { shortStem, longStem, isAmbiguous }: StemChoices,
  channel: number | undefined,
  isEachChannel: boolean,
): Generator<{ stem: string; isShort: boolean; isReserved: boolean }, never> {
  const createCandidate = (path: string, isShort: boolean) => ({
    stem: join(dirname(path), shortenName(basename(path), MAX_STEM_BYTES)),
    isShort,
    isReserved: isShort && isAmbiguous,
  });
  const channelPart = channel ? `.channel-${channel}` : "";
  if (channel && !isEachChannel) yield createCandidate(shortStem, true);
  yield createCandidate(shortStem + channelPart, true);
  yield createCandidate(longStem + channelPart, false);
  for (let number = 2; ; number++) yield createCandidate(`${longStem}-${number}${channelPart}`, false);
}
