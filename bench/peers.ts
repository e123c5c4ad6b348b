/** Baseline denoisers for comparison. They do neither diarization nor identification. */
import { readFileSync } from "node:fs";
import type { Inputs } from "./inputs.ts";
import { type Timing, timeCall, timeCommand } from "./measure.ts";
import { formatRatio, type Row } from "./table.ts";

const RNNOISE_SECONDS = 30;
const AFFTDN_SECONDS = 600;

/** Times only the denoising, on in-memory samples at its required 48 kHz. */
async function timeRnnoise(inputs: Inputs): Promise<Timing> {
  const path = await inputs.convertWithFfmpeg(
    await inputs.getWavPath(RNNOISE_SECONDS),
    "rnnoise.f32",
    "-ar 48000 -f f32le",
  );
  const samples = new Float32Array(readFileSync(path).buffer).map((value) => value * 32_768);
  // This build loads only if it detects a browser environment.
  Object.assign(globalThis, { WorkerGlobalScope: true, self: { location: { href: "" } } });
  const rnnoise = await (await import("@shiguredo/rnnoise-wasm")).Rnnoise.load();
  for (const name of ["WorkerGlobalScope", "self"]) Reflect.deleteProperty(globalThis, name);
  const { frameSize } = rnnoise;
  const state = rnnoise.createDenoiseState();
  const denoise = (count: number) => {
    for (let index = 0; index + frameSize <= count; index += frameSize)
      state.processFrame(samples.slice(index, index + frameSize));
  };
  denoise(samples.length / 10);
  return timeCall(inputs.runs, () => denoise(samples.length));
}

async function timeAfftdn(inputs: Inputs): Promise<Timing> {
  const args = [
    "ffmpeg",
    "-y",
    "-i",
    await inputs.getWavPath(AFFTDN_SECONDS),
    "-af",
    "afftdn",
    inputs.getOutputPath("afftdn.wav"),
  ];
  return timeCommand(args, { cores: 1, runs: inputs.runs });
}

let peers: Promise<Timing[]> | undefined;

/** Returns the peers' rows, and a function that creates a comparable row for a given audio duration. */
export async function measurePeers(inputs: Inputs) {
  peers ??= timeRnnoise(inputs).then(async (first) => [first, await timeAfftdn(inputs)]);
  const [rnnoise, afftdn] = (await peers) as [Timing, Timing];
  const createRow = (label: string, audioSeconds: number, { seconds, cpuSeconds }: Timing): Row => ({
    Work: label,
    "Wall s": seconds,
    "CPU ms per s": (1000 * cpuSeconds) / audioSeconds,
    "Real time": formatRatio(audioSeconds / seconds),
    RNNoise: formatRatio(audioSeconds / seconds / (RNNOISE_SECONDS / rnnoise.seconds)),
  });
  const peerRows = [createRow("RNNoise", RNNOISE_SECONDS, rnnoise), createRow("ffmpeg afftdn", AFFTDN_SECONDS, afftdn)];
  return { peerRows, createRow };
}
