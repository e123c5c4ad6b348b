/** WebVTT: a cue's label is its voice, `<v Name>` or Zoom's `Name: text`, or else its text. */
import { decodeHTML } from "entities/decode";
import type { TimeRange } from "../result/ranges.ts";
import { parseAnnotations } from "./annotations.ts";
import { checkOrder, type LabelledSpan, LineError, quoteText } from "./span.ts";

const TIMESTAMP = /^(?:(\d{1,6}):)?([0-5]?\d):([0-5]?\d)(?:[.,](\d+))?$/;
/** Teams pads no field, not even its milliseconds, which are multiples of 10: `0:0:7.80` is 7.080 s. */
const UNPADDED_TIMESTAMP = /^\s*\d+:(\d:|\d+:\d\.)/;
const VOICE_TAG = /<v(?:\.[^\s<>]*)?\s([^<>]*)>/g;
const NAME_PREFIX = /^([^:\n]{1,100}):(?=\s|$)/gm;
export const NON_CUE_BLOCK = /^(NOTE|STYLE|REGION)(\s|$)/;

export function isWebVtt(lines: readonly string[]): boolean {
  return lines.find((line) => line.trim())?.startsWith("WEBVTT") ?? false;
}

function parseTimestamp(field: string, lineNumber: number, isUnpadded: boolean): number {
  const match = TIMESTAMP.exec(field);
  if (!match) throw new LineError(lineNumber, `${quoteText(field)} is not a time; it must have the form 00:01:02.500.`);
  const [, hours, minutes = "", seconds = "", fraction = "0"] = match;
  const fractionSeconds = isUnpadded && /^\d0$/.test(fraction) ? Number(fraction) / 1000 : Number(`0.${fraction}`);
  return Number((Number(hours ?? 0) * 3600 + Number(minutes) * 60 + Number(seconds) + fractionSeconds).toFixed(6));
}

/** Parses the `start --> end` of each of the `lines` at `timingIndices`. SRT has the same syntax, with decimal commas. */
export function parseTimingLines(lines: readonly string[], timingIndices: readonly number[]): TimeRange[] {
  const isUnpadded = timingIndices.some((lineIndex) => UNPADDED_TIMESTAMP.test(lines[lineIndex]!));
  return timingIndices.map((lineIndex) => {
    const [start = "", rest] = lines[lineIndex]!.split("-->");
    if (rest === undefined)
      throw new LineError(lineIndex + 1, `${quoteText(start)} must have "-->" between its times.`);
    const startSeconds = parseTimestamp(start.trim(), lineIndex + 1, isUnpadded);
    const endSeconds = parseTimestamp(rest.trim().split(/\s/)[0]!, lineIndex + 1, isUnpadded);
    return checkOrder({ startSeconds, endSeconds }, lineIndex + 1);
  });
}

/**
 * Returns a cue's payload from the `lines` up to the next timing line. Some writers put an empty line after every
 * line, so it is the first paragraph together with any later one that has a voice tag.
 */
function extractPayload(lines: readonly string[], hasNextCue: boolean): string {
  const last = lines.at(-1) ?? "";
  const hasIdentifier = hasNextCue && lines.at(-2)?.trim() === "" && !last.includes("<v");
  const paragraphs = (hasIdentifier ? lines.slice(0, -1) : lines).join("\n").split(/\n\n|\n\s*\n(?=NOTE\s)/);
  return paragraphs
    .filter((paragraph, index) => paragraph.trim() && (index === 0 || !NON_CUE_BLOCK.test(paragraph.trim())))
    .filter((paragraph, index) => index === 0 || paragraph.includes("<v"))
    .join("\n");
}

function findNames(text: string, pattern: RegExp): string[] {
  return [...new Set(Array.from(text.matchAll(pattern), ([, name]) => name!.trim()))];
}

/** A cue with several voices has no per-speaker times, so it gets a combined label that matches none of them. */
function parseLabels(payloads: readonly string[]): string[] {
  const cues = payloads.map((payload) => {
    const text = payload.replace(/<[^<>]*>/g, "").trim();
    const prefixes = parseAnnotations(text).background ? [] : findNames(text, NAME_PREFIX);
    return { text, prefixes, voices: findNames(payload, VOICE_TAG) };
  });
  const usesPrefixes = cues.filter(({ prefixes }) => prefixes.length > 0).length >= cues.length / 2;
  return cues.map(({ text, prefixes, voices }) => {
    const names = voices.length === 0 && usesPrefixes ? prefixes : voices;
    return decodeHTML(names.join(" + ") || text)
      .replace(/\s+/g, " ")
      .trim();
  });
}

/** Only cue timing lines may contain `-->`, so it identifies cues. */
export function readWebVtt(lines: readonly string[]): LabelledSpan[] {
  const timingIndices = lines.flatMap((line, index) => (line.includes("-->") ? index : []));
  const labels = parseLabels(
    timingIndices.map((lineIndex, cueIndex) => {
      const nextIndex = timingIndices[cueIndex + 1];
      return extractPayload(lines.slice(lineIndex + 1, nextIndex), nextIndex !== undefined);
    }),
  );
  const spans = parseTimingLines(lines, timingIndices).map((range, cueIndex) => ({
    ...range,
    label: labels[cueIndex]!,
  }));
  if (spans.length === 0 || labels.some(Boolean)) return spans;
  throw new LineError(timingIndices[0]! + 1, "no cue has a voice or text. Start each cue's text with <v Name>.");
}
