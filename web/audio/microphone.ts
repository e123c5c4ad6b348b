/**
 * Records from the microphone with the browser's voice processing disabled, since it would suppress the noise to enrol.
 */
import type { Pcm } from "../../src/index.ts";

const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const ERROR_MESSAGES: Record<string, string> = {
  NotAllowedError: "Microphone permission was denied. Allow it in the address bar, then try again.",
  NotFoundError: "No microphone was found. Connect one, or choose files instead.",
  NotReadableError: "The microphone is in use by another program. Close that, then try again.",
};

export class Microphone {
  readonly #context = new AudioContext();
  readonly #meter = new AnalyserNode(this.#context);
  readonly #recorder: MediaRecorder;
  readonly #recorded: Promise<Blob>;
  readonly #startedAt = performance.now();

  /** Starts recording. */
  static async open(): Promise<Microphone> {
    if (!isSecureContext)
      throw new Error("Microphone access requires a secure context. Open the page on localhost or over HTTPS.");
    const stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED }).catch((error: Error) => {
      throw new Error(ERROR_MESSAGES[error.name] ?? `The microphone could not be opened: ${error.message}`);
    });
    return new Microphone(stream);
  }

  private constructor(stream: MediaStream) {
    this.#context.createMediaStreamSource(stream).connect(this.#meter);
    this.#recorder = new MediaRecorder(stream, { audioBitsPerSecond: 192_000 });
    this.#recorded = new Promise((resolve) => this.#recorder.addEventListener("dataavailable", (e) => resolve(e.data)));
    this.#recorder.start();
  }

  get seconds(): number {
    return (performance.now() - this.#startedAt) / 1000;
  }

  /** The current peak amplitude, 0 to 1. */
  get level(): number {
    const samples = new Float32Array(this.#meter.fftSize);
    this.#meter.getFloatTimeDomainData(samples);
    return Math.max(...samples.map(Math.abs));
  }

  /** Stops recording, and returns the decoded samples. */
  async finish(): Promise<Pcm> {
    this.close();
    const decoder = new OfflineAudioContext(1, 1, 48_000);
    const buffer = await decoder.decodeAudioData(await (await this.#recorded).arrayBuffer()).catch(() => {
      throw new Error("The microphone recording contains no decodable audio. Record again for several seconds.");
    });
    const channels = Array.from({ length: buffer.numberOfChannels }, (_, index) => buffer.getChannelData(index));
    return { channels, sampleRateHz: buffer.sampleRate };
  }

  /** Releases the microphone. Idempotent. */
  close(): void {
    this.#recorder.stop();
    for (const track of this.#recorder.stream.getTracks()) track.stop();
    if (this.#context.state !== "closed") this.#context.close().catch(() => {});
  }
}
