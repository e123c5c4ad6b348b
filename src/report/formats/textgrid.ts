/** A Praat TextGrid in the long form: a tier per speaker and one for its text, then the backgrounds and any music. */
import type { AnalysisResult } from "../../result/result.ts";
import { type Caption, getMusicCaptions, toCaption } from "../captions.ts";
import {
  getBackgroundEntries,
  getTurnEntries,
  groupByLabel,
  type LabelGroup,
  MUSIC_LABEL,
  toMillisecondRange,
} from "../entries.ts";
import { formatSeconds, toSingleLine } from "../formatting.ts";

type Interval = [startMilliseconds: number, endMilliseconds: number, text: string];

const quoteText = (text: string) => `"${text.replaceAll('"', '""')}"`;
const indentLines = (lines: readonly string[]) => lines.map((line) => `    ${line}`);
const formatDomain = (start: number, end: number) => [`xmin = ${formatSeconds(start)}`, `xmax = ${formatSeconds(end)}`];

/**
 * Returns contiguous intervals from 0 to `endMilliseconds`. Pauses have empty text; on overlap the earlier span has
 * priority.
 */
function toIntervals(captions: readonly Caption[], endMilliseconds: number): Interval[] {
  const intervals: Interval[] = [];
  let position = 0;
  const appendInterval = (end: number, text: string) => {
    if (end <= position) return;
    intervals.push([position, end, text]);
    position = end;
  };
  for (const caption of captions) {
    const [start, end] = toMillisecondRange(caption);
    appendInterval(start, "");
    appendInterval(end, caption.text);
  }
  appendInterval(endMilliseconds, "");
  return intervals;
}

function formatTier(name: string, captions: readonly Caption[], endMilliseconds: number): string[] {
  const intervals = toIntervals(captions, endMilliseconds);
  return [
    'class = "IntervalTier"',
    `name = ${quoteText(name)}`,
    ...formatDomain(0, endMilliseconds),
    `intervals: size = ${intervals.length}`,
    ...intervals.flatMap(([start, end, text], index) => [
      `intervals [${index + 1}]:`,
      ...indentLines([...formatDomain(start, end), `text = ${quoteText(text)}`]),
    ]),
  ];
}

function listSpeakerTiers({ label, entries }: LabelGroup): { label: string; captions: Caption[] }[] {
  const texts = entries.flatMap((entry) => (entry.text ? { ...entry, text: toSingleLine(entry.text) } : []));
  return [
    { label, captions: entries.map((entry) => toCaption({ ...entry, text: undefined })) },
    ...(texts.length > 0 ? [{ label: `${label} - text`, captions: texts }] : []),
  ];
}

export function toTextGrid(result: AnalysisResult): string {
  const tiers = [
    ...groupByLabel(getTurnEntries(result)).flatMap(listSpeakerTiers),
    { label: "background", captions: getBackgroundEntries(result).map(toCaption) },
    ...(result.music.length > 0 ? [{ label: MUSIC_LABEL, captions: getMusicCaptions(result) }] : []),
  ];
  const endMilliseconds = tiers
    .flatMap(({ captions }) => captions)
    .reduce(
      (latest, caption) => Math.max(latest, toMillisecondRange(caption)[1]),
      Math.max(1, Math.round(result.input.durationSeconds * 1000)),
    );
  const items = tiers.flatMap(({ label, captions }, index) => [
    `item [${index + 1}]:`,
    ...indentLines(formatTier(label, captions, endMilliseconds)),
  ]);
  const header = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", ...formatDomain(0, endMilliseconds)];
  return [...header, "tiers? <exists>", `size = ${tiers.length}`, "item []:", ...indentLines(items), ""].join("\n");
}
