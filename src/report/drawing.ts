/** Rendering code common to the report's timeline and the page's: colours, time axis, waveform and spectrogram. */
import type { Overview } from "../dsp/overview.ts";
import { formatTime } from "./formatting.ts";

/** White text is legible on each. */
const SPEAKER_COLOURS = ["#2563c9", "#b45309", "#0f7b6c", "#a2348f", "#6549c9", "#be3144", "#51700f", "#0b6e99"];
export const BACKGROUND_COLOUR = "#5b6676";
export const MUSIC_COLOUR = "#8a6d1d";
export const DAMAGE_COLOUR = "#d23b3b";
/** Evenly spaced colour stops from low to high level, with monotonic lightness for greyscale printing. */
const SHADE_STOPS = [
  [8, 10, 24],
  [38, 22, 84],
  [112, 34, 124],
  [196, 62, 104],
  [248, 140, 84],
  [253, 244, 190],
];
/** 65 dB, in an overview's half decibels. */
const DYNAMIC_RANGE_LEVELS = 130;
const TICK_STEPS_SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];

export function getSpeakerColour(laneIndex: number): string {
  return SPEAKER_COLOURS[laneIndex % SPEAKER_COLOURS.length]!;
}

/** Returns about `maxCount` or fewer ticks at round times in `[startSeconds, endSeconds)`. */
export function computeTimeTicks(
  startSeconds: number,
  endSeconds: number,
  maxCount: number,
): { seconds: number; text: string }[] {
  const minStep = (endSeconds - startSeconds) / maxCount;
  const step = TICK_STEPS_SECONDS.find((seconds) => seconds >= minStep) ?? Math.ceil(minStep / 3600) * 3600;
  const first = Math.ceil(startSeconds / step);
  return Array.from({ length: Math.ceil(endSeconds / step) - first }, (_, index) => {
    const seconds = (first + index) * step;
    return { seconds, text: formatTime(seconds, step < 1 ? 1 : 0) };
  });
}

/** Returns the 99.9th percentile level, so that a transient does not compress the colour range. */
function computeCeilingLevel({ levels }: Overview): number {
  const counts = new Uint32Array(256);
  for (let index = 0; index < levels.length; index++) counts[levels[index]!]!++;
  let level = 255;
  for (let countAbove = counts[level]!; level > DYNAMIC_RANGE_LEVELS && countAbove <= levels.length / 1000;)
    countAbove += counts[--level]!;
  return level;
}

/** Returns `[level][red, green, blue]` for all 256 levels, scaled to the top 65 dB of `overview`. */
export function createSpectrogramPalette(overview: Overview): Uint8Array {
  const floor = computeCeilingLevel(overview) - DYNAMIC_RANGE_LEVELS;
  const lastStop = SHADE_STOPS.length - 1;
  return Uint8Array.from({ length: 256 * 3 }, (_, index) => {
    const position = Math.min(1, Math.max(0, (Math.floor(index / 3) - floor) / DYNAMIC_RANGE_LEVELS)) * lastStop;
    const stop = Math.min(lastStop - 1, Math.floor(position));
    const [from, to] = [SHADE_STOPS[stop]![index % 3]!, SHADE_STOPS[stop + 1]![index % 3]!];
    return from + (to - from) * (position - stop);
  });
}

export function countColumns(overview: Overview): number {
  return overview.peaks.length / 2;
}

/** Returns the levels as `[row][column]` pixels, with the highest band in row 0. */
export function toSpectrogramRows(overview: Overview): Uint8Array[] {
  const { levels, bandCount } = overview;
  return Array.from({ length: bandCount }, (_, row) => {
    const pixels = new Uint8Array(countColumns(overview));
    for (let column = 0; column < pixels.length; column++) pixels[column] = levels[(column + 1) * bandCount - 1 - row]!;
    return pixels;
  });
}

/** Returns the maximum sample magnitude, at least 1e-6 so that it is a safe divisor. */
export function getPeak({ peaks }: Overview): number {
  return peaks.reduce((max, value) => Math.max(max, Math.abs(value)), 1e-6);
}

/** The waveform's outline as SVG path data: x counts columns, and y runs from −100 at `peak` to 100. */
export function createWaveformPath(peaks: Overview["peaks"], peak: number): string {
  const [upper, lower]: [string[], string[]] = [[], []];
  const toHeight = (value: number) => Math.max(0.5, Math.round((1000 * value) / peak) / 10);
  for (let column = 0; column < peaks.length / 2; column++) {
    upper.push(`${column + 0.5} ${-toHeight(peaks[2 * column + 1]!)}`);
    lower.push(`${column + 0.5} ${toHeight(-peaks[2 * column]!)}`);
  }
  return `M0 0 ${[...upper, ...lower.reverse()].join(" ")}Z`;
}
