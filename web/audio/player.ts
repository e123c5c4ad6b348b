/** Plays separated audio in one-second blocks, so that memory is independent of its duration. */
import type { Pcm, TimeRange } from "../../src/index.ts";
import type { SeparatedAudio, Track } from "./separated.ts";

/** Time for the audio thread to receive the first samples. */
const LEAD_SECONDS = 0.03;

let sharedContext: AudioContext | undefined;

/** A context at the audio's sample rate avoids resampling, so that consecutive blocks play gaplessly. */
function getAudioContext(sampleRate: number): AudioContext {
  if (sharedContext?.sampleRate !== sampleRate) {
    sharedContext?.close();
    sharedContext = new AudioContext({ sampleRate });
  }
  return sharedContext;
}

function scheduleBlock({ channels, sampleRateHz }: Pcm, output: AudioNode, when: number): Promise<unknown> {
  const buffer = output.context.createBuffer(channels.length, channels[0]!.length, sampleRateHz);
  for (const [channel, samples] of channels.entries()) buffer.getChannelData(channel).set(samples);
  const source = new AudioBufferSourceNode(output.context, { buffer });
  source.connect(output);
  source.start(when);
  return new Promise((resolve) => source.addEventListener("ended", resolve));
}

/** One playback of a range, which starts on construction. */
export class Playback {
  readonly range: TimeRange;
  /** Settles when the range has been played, or soon after `stop()`. */
  readonly ended: Promise<void>;
  readonly #context: AudioContext;
  readonly #output: GainNode;
  /** In the time base of the `AudioContext`. */
  #startTime = Number.POSITIVE_INFINITY;
  #isStopped = false;

  constructor(audio: SeparatedAudio, track: Track, range: TimeRange) {
    this.range = range;
    this.#context = getAudioContext(audio.sampleRateHz);
    this.#output = new GainNode(this.#context);
    this.#output.connect(this.#context.destination);
    this.ended = this.#scheduleBlocks(audio, track);
  }

  get positionSeconds(): number {
    const { startSeconds, endSeconds } = this.range;
    return Math.min(endSeconds, startSeconds + Math.max(0, this.#context.currentTime - this.#startTime));
  }

  stop(): void {
    this.#isStopped = true;
    this.#output.disconnect();
  }

  async #scheduleBlocks(audio: SeparatedAudio, track: Track): Promise<void> {
    const rate = audio.sampleRateHz;
    const [first, last] = [Math.round(this.range.startSeconds * rate), Math.round(this.range.endSeconds * rate)];
    await this.#context.resume();
    let previous: Promise<unknown> | undefined;
    for (let offset = first; offset < last && !this.#isStopped; offset += rate) {
      const block = await audio.read(track, offset, Math.min(last, offset + rate));
      if (offset === first) this.#startTime = Math.ceil((this.#context.currentTime + LEAD_SECONDS) * rate) / rate;
      const current = scheduleBlock(block, this.#output, this.#startTime + (offset - first) / rate);
      await previous;
      previous = current;
    }
    await previous;
  }
}
