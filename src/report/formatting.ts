/** Display formatting of times, scores and levels. */

const padNumber = (value: number, digits = 2) => String(value).padStart(digits, "0");

/** `1:02.5`, or `1:00:02.5` from an hour on. */
export function formatTime(seconds: number, decimals = 1): string {
  const ticks = Math.round(seconds * 10 ** decimals);
  const wholeSeconds = Math.floor(ticks / 10 ** decimals);
  const [hours, minutes] = [Math.floor(wholeSeconds / 3600), Math.floor(wholeSeconds / 60) % 60];
  const fraction = decimals > 0 ? `.${padNumber(ticks % 10 ** decimals, decimals)}` : "";
  return `${hours > 0 ? `${hours}:${padNumber(minutes)}` : minutes}:${padNumber(wholeSeconds % 60)}${fraction}`;
}

/** Milliseconds as seconds with three decimals. */
export function formatSeconds(milliseconds: number): string {
  return (milliseconds / 1000).toFixed(3);
}

export function formatPercent(fraction: number): string {
  return `${Math.round(fraction * 100)}%`;
}

/** Like `formatPercent`, but never rounds to 0 % or 100 %. */
export function formatScore(score: number): string {
  if (score < 0.01) return "<1%";
  return score > 0.99 ? ">99%" : formatPercent(score);
}

export function formatDecibels(decibels: number): string {
  return `${String(Math.round(decibels)).replace("-", "−")} dB`;
}

/** Replaces each run of white space and control characters by a space. */
export function toSingleLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ");
}

export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
