/** Random access to the speech and noise WAV files of an analysis. Their sum is the original. */
import { ByteReader, createBlobByteSource, readChunks } from "../../src/audio/bytes.ts";
import type { PcmLayout } from "../../src/audio/decoders/pcm-layout.ts";
import { readWavHeader } from "../../src/audio/decoders/wav-header.ts";
import type { Pcm } from "../../src/index.ts";

export type Track = "original" | "speech" | "noise";

/** Small enough to decode within one animation frame. */
const BLOCK_SAMPLES = 2 ** 17;
const SAMPLE_READERS: Record<number, (view: DataView, offset: number) => number> = {
  2: (view, offset) => view.getInt16(offset, true) / 2 ** 15,
  3: (view, offset) => (view.getInt16(offset + 1, true) * 256 + view.getUint8(offset)) / 2 ** 23,
  4: (view, offset) => view.getFloat32(offset, true),
};

export class SeparatedAudio {
  readonly files: { speech: Blob; noise: Blob };
  readonly sampleRateHz: number;
  readonly #channelCount: number;
  readonly #stride: number;
  readonly #dataStart: number;

  static async open(speech: Blob, noise: Blob): Promise<SeparatedAudio> {
    const file = createBlobByteSource(speech, "The separated speech");
    const reader = new ByteReader(readChunks(file), 0, file.size);
    const { layout } = await readWavHeader(file.name, reader);
    return new SeparatedAudio({ speech, noise }, layout, reader.position);
  }

  private constructor(files: SeparatedAudio["files"], layout: PcmLayout, dataStart: number) {
    this.files = files;
    this.sampleRateHz = layout.sampleRateHz;
    this.#channelCount = layout.channelCount;
    this.#stride = layout.channelCount * layout.sampleBytes;
    this.#dataStart = dataStart;
  }

  /** Returns samples `[start, end)` of each channel. */
  async read(track: Track, start: number, end: number): Promise<Pcm> {
    const channels = Array.from({ length: this.#channelCount }, () => new Float32Array(end - start));
    for (const file of track === "original" ? Object.values(this.files) : [this.files[track]]) {
      for (let from = start; from < end; from += BLOCK_SAMPLES) {
        const bounds = [from, Math.min(end, from + BLOCK_SAMPLES)].map(
          (index) => this.#dataStart + index * this.#stride,
        );
        this.#add(new DataView(await file.slice(...bounds).arrayBuffer()), channels, from - start);
      }
    }
    return { channels, sampleRateHz: this.sampleRateHz };
  }

  #add(block: DataView, channels: Pcm["channels"], offset: number): void {
    const stride = this.#stride;
    const width = stride / this.#channelCount;
    const readSample = SAMPLE_READERS[width]!;
    const count = Math.floor(block.byteLength / stride);
    for (const [channel, samples] of channels.entries()) {
      for (let index = 0; index < count; index++)
        samples[offset + index]! += readSample(block, index * stride + channel * width);
    }
  }
}
