/**
 * Decodes packets with a browser's `AudioDecoder`. Each output takes its packet's timestamp, since the decoder's own
 * timestamps omit gaps. A packet that fails is skipped, which leaves a gap.
 */
import { toDataView } from "../bytes.ts";
import { type DecodedBlock, getBlockSeconds } from "../decoding.ts";

const MAX_PENDING_PACKETS = 32;
/** Decoding fails if this many packets fail before any succeeds. */
const MAX_INITIAL_FAILURES = 50;
const OPUS_PRE_SKIP_OFFSET = 10;

export interface Packet {
  data: Uint8Array;
  /** In seconds. */
  timestamp: number;
}

export interface TimedBlock {
  block: DecodedBlock;
  startSeconds: number;
}

function copyBlock(audio: AudioData): DecodedBlock {
  const channels = Array.from({ length: audio.numberOfChannels }, (_, planeIndex) => {
    const samples = new Float32Array(audio.numberOfFrames);
    audio.copyTo(samples, { planeIndex, format: "f32-planar" });
    return samples;
  });
  return { channels, sampleRateHz: audio.sampleRate, bitDepth: 16, progress: 0 };
}

/** Opus's pre-skip would remove whole outputs. The negative timestamps of those samples remove them instead. */
function withoutPreSkip(config: AudioDecoderConfig): AudioDecoderConfig {
  if (config.codec !== "opus" || !(config.description instanceof Uint8Array)) return config;
  const description = config.description.slice();
  toDataView(description).setUint16(OPUS_PRE_SKIP_OFFSET, 0);
  return { ...config, description };
}

class PacketDecoder {
  /** The packets that await an output, in order. */
  readonly #pending: Packet[] = [];
  readonly outputs: TimedBlock[] = [];
  readonly #config: AudioDecoderConfig;
  #decoder: AudioDecoder;
  #isFirstOutput = true;
  #hasDecoded = false;
  #failureCount = 0;
  /** The end of the last output. */
  #nextSeconds = 0;
  #error: DOMException | undefined;
  #notify = () => {};

  constructor(config: AudioDecoderConfig) {
    this.#config = config;
    this.#decoder = this.#createDecoder();
  }

  /** Resolves when the decoder can accept another packet. */
  async push(packet: Packet): Promise<void> {
    this.#pending.push(packet);
    this.#submit(packet);
    while (this.#error || this.#decoder.decodeQueueSize > MAX_PENDING_PACKETS) {
      if (this.#error) this.#restart(this.#error);
      else await new Promise<void>((resolve) => (this.#notify = resolve));
    }
  }

  async flush(): Promise<void> {
    for (;;) {
      try {
        return await this.#decoder.flush();
      } catch (error) {
        this.#restart(error);
      }
    }
  }

  [Symbol.dispose](): void {
    if (this.#decoder.state !== "closed") this.#decoder.close();
  }

  #createDecoder(): AudioDecoder {
    const decoder = new AudioDecoder({
      output: (audio) => {
        if (audio.numberOfFrames > 0) this.#addOutput(audio);
        audio.close();
      },
      error: (error) => {
        if (decoder === this.#decoder) this.#error = error;
        this.#notify();
      },
    });
    decoder.addEventListener("dequeue", () => this.#notify());
    decoder.configure(this.#config);
    return decoder;
  }

  #addOutput(audio: AudioData): void {
    // The first Vorbis packet only primes the decoder.
    if (this.#isFirstOutput && this.#config.codec === "vorbis") this.#pending.shift();
    this.#isFirstOutput = false;
    this.#hasDecoded = true;
    const block = copyBlock(audio);
    this.#nextSeconds = this.#pending.shift()?.timestamp ?? this.#nextSeconds;
    this.outputs.push({ block, startSeconds: this.#nextSeconds });
    this.#nextSeconds += getBlockSeconds(block);
  }

  #submit({ data }: Packet): void {
    if (this.#decoder.state === "configured")
      this.#decoder.decode(new EncodedAudioChunk({ type: "key", timestamp: 0, data }));
  }

  /** An error closes the decoder. Drops the packet that failed, and submits the later ones to a new decoder. */
  #restart(error: unknown): void {
    const isFatal = !this.#hasDecoded && ++this.#failureCount >= MAX_INITIAL_FAILURES;
    if (!this.#pending.shift() || isFatal) throw error;
    this.#error = undefined;
    this.#isFirstOutput = true;
    this.#decoder = this.#createDecoder();
    for (const packet of this.#pending) this.#submit(packet);
  }
}

export async function* decodeWithWebCodecs(
  config: AudioDecoderConfig,
  packets: AsyncIterable<Packet>,
): AsyncGenerator<TimedBlock> {
  if (!(await AudioDecoder.isConfigSupported(config)).supported)
    throw new Error(`The codec ${config.codec} is not supported.`);
  using decoder = new PacketDecoder(withoutPreSkip(config));
  for await (const packet of packets) {
    if (packet.data.length > 0) await decoder.push(packet);
    yield* decoder.outputs.splice(0);
  }
  await decoder.flush();
  yield* decoder.outputs.splice(0);
}
