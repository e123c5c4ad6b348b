/** Divides separated speech among speakers by their activity. It does not separate simultaneous voices. */
import { Envelope, type GainRange } from "./envelope.ts";
import { type AudioFormat, type Block, getQuantizationStep } from "./format.ts";

const FADE_SECONDS = 0.02;
/** A sum of 32-bit gains above this is 1, apart from rounding. */
const MIN_FULL_GAIN = 1 - 1e-5;

export interface StemSplitter {
  labels: readonly string[];
  /** Returns one block per label. They add up to `speech`, at its bit depth. */
  split(speech: Block): Block[];
}

interface LabelledRange extends GainRange {
  label: string;
}

/**
 * Returns each label's gains, in order of first appearance. They sum to 1 at all times: overlapping turns have equal
 * gains, and a pause is divided in the middle between the turns around it.
 */
export function computeStemGains(turns: readonly LabelledRange[]): Map<string, GainRange[]> {
  const events = turns
    .flatMap((turn) => [
      { seconds: turn.startSeconds, turn },
      { seconds: turn.endSeconds, turn },
    ])
    .sort((first, second) => first.seconds - second.seconds);
  const activeTurns = new Set<LabelledRange>();
  const intervals: (GainRange & { labels: Set<string> })[] = [];
  for (const [index, { seconds, turn }] of events.entries()) {
    if (!activeTurns.delete(turn)) activeTurns.add(turn);
    const endSeconds = events[index + 1]?.seconds ?? seconds;
    const labels = new Set(activeTurns.values().map(({ label }) => label));
    if (labels.size > 0 && endSeconds > seconds) intervals.push({ startSeconds: seconds, endSeconds, labels });
  }
  const getBoundary = (index: number) =>
    ((intervals[index - 1]?.endSeconds ?? -Infinity) + (intervals[index]?.startSeconds ?? Infinity)) / 2;
  const gains = new Map(turns.map(({ label }): [string, GainRange[]] => [label, []]));
  for (const [index, { labels }] of intervals.entries()) {
    const range = { startSeconds: getBoundary(index), endSeconds: getBoundary(index + 1), gain: 1 / labels.size };
    for (const label of labels) gains.get(label)!.push(range);
  }
  return gains;
}

/** Each stem is the difference of two quantised partial sums, so that rounding errors cancel. */
export function createTurnSplitter(turns: readonly LabelledRange[], format: AudioFormat): StemSplitter {
  const gainsByLabel = computeStemGains(turns);
  const envelopes = [...gainsByLabel.values()].map((gains) => new Envelope(gains, format.sampleRateHz, FADE_SECONDS));
  const step = getQuantizationStep(format);
  function scaleSample(value: number, gain: number): number {
    if (gain > MIN_FULL_GAIN) return value;
    return step > 0 ? Math.round((value * gain) / step) * step : value * gain;
  }
  function split(speech: Block): Block[] {
    const silence = new Float32Array(speech[0]!.length);
    let lowerSums = silence;
    return envelopes.map((envelope) => {
      const gains = envelope.read(silence.length);
      if (!gains) return speech.map(() => silence);
      const [lower, upper] = [lowerSums, lowerSums.map((sum, index) => sum + gains[index]!)];
      lowerSums = upper;
      return speech.map((samples) =>
        samples.map((value, index) => scaleSample(value, upper[index]!) - scaleSample(value, lower[index]!)),
      );
    });
  }
  return { labels: [...gainsByLabel.keys()], split };
}

/** `labels` has one entry per channel. Each stem has that channel's speech, and silence in the others. */
export function createChannelSplitter(labels: readonly string[]): StemSplitter {
  function split(speech: Block): Block[] {
    const silence = new Float32Array(speech[0]!.length);
    return labels.map((_, stem) => speech.map((samples, channel) => (channel === stem ? samples : silence)));
  }
  return { labels, split };
}
