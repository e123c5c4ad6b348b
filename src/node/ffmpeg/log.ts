/** Extracts the input's properties from ffmpeg's log, at `-loglevel level+info`. */
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { AudioFormat } from "../../audio/format.ts";

/** The channel masks of ffmpeg's named layouts of 3 to 8 channels, as `ffmpeg -layouts` lists them. */
const CHANNEL_MASKS: Record<string, number> = {
  "2.1": 0xb,
  "3.0": 0x7,
  "3.0(back)": 0x103,
  "3.1": 0xf,
  "4.0": 0x107,
  quad: 0x33,
  "quad(side)": 0x603,
  "4.1": 0x10f,
  "5.0": 0x37,
  "5.0(side)": 0x607,
  "5.1": 0x3f,
  "5.1(side)": 0x60f,
  "6.0": 0x707,
  "6.0(front)": 0x6c3,
  hexagonal: 0x137,
  "6.1": 0x70f,
  "6.1(back)": 0x13f,
  "6.1(front)": 0x6cb,
  "7.0": 0x637,
  "7.0(front)": 0x6c7,
  "7.1": 0x63f,
  "7.1(wide)": 0xff,
  "7.1(wide-side)": 0x6cf,
  octagonal: 0x737,
};

export interface AudioTrack {
  codec: string;
  isDefault: boolean;
  bitDepth: AudioFormat["bitDepth"];
  channelMask: number | undefined;
}

/** Lossy codecs also decode to floats, but have at most 16 bits of precision. */
function parseBitDepth(description: string): AudioFormat["bitDepth"] {
  if (/, s32p? \((1\d|2[0-4]) bit\)/.test(description)) return 24;
  return /, s(32|64)|^(pcm_f|wavpack.*, flt)/.test(description) ? 32 : 16;
}

function parseAudioTrack(description: string): AudioTrack {
  return {
    codec: /^\w*/.exec(description)![0],
    isDefault: description.includes("(default)"),
    bitDepth: parseBitDepth(description),
    channelMask: CHANNEL_MASKS[/ Hz, ([^,]+)/.exec(description)?.[1] ?? ""],
  };
}

export class FfmpegLog {
  /** The demuxer's names, or `undefined` if the input was not recognised. */
  demuxer: string | undefined;
  durationSeconds: number | undefined;
  /** The earliest timestamp of any stream. */
  startSeconds = 0;
  timeReference: number | undefined;
  hasErrors = false;
  /** Resolves when the input's description is complete. The log is a separate pipe, so it may lag behind the output. */
  readonly described: Promise<void>;
  /** By stream index; `undefined` for other media. A stream is listed once for each program that contains it. */
  readonly #streams = new Map<number, AudioTrack | undefined>();

  constructor(stderr: Readable) {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.described = promise;
    let isDescribed = false;
    stderr.on("close", resolve);
    createInterface({ input: stderr }).on("line", (line) => {
      this.hasErrors ||= /\[(error|fatal)\]|ended prematurely/.test(line);
      isDescribed ||= /^\[info\] (Stream mapping|Output #0)/.test(line);
      if (isDescribed) resolve();
      else this.#parseLine(line);
    });
  }

  /** In file order. */
  get audioTracks(): AudioTrack[] {
    return [...this.#streams].sort(([first], [second]) => first - second).flatMap(([, track]) => track ?? []);
  }

  get streamCount(): number {
    return this.#streams.size;
  }

  #parseLine(line: string): void {
    this.demuxer ??= /^\[info\] Input #0, (\S+), from/.exec(line)?.[1];
    const [, hours, minutes, seconds] = /^\[info\] {3}Duration: (\d+):(\d+):([\d.]+)/.exec(line) ?? [];
    if (seconds) this.durationSeconds = 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds);
    const start = /^\[info\] {3}Duration: .*, start: (-?[\d.]+)/.exec(line)?.[1];
    if (start) this.startSeconds = Number(start);
    const timeReference = /^\[info\] {5}time_reference *: (\d{1,15})$/.exec(line)?.[1];
    if (timeReference) this.timeReference = Number(timeReference);
    const [, index, kind, description] = /^\[info\] +Stream #0:(\d+)\S*: (\w+): (.*)/.exec(line) ?? [];
    if (index) this.#streams.set(Number(index), kind === "Audio" ? parseAudioTrack(description!) : undefined);
  }
}
