/** Kaldi's mel filterbank (Povey and others, 2011), with `snip_edges` and no dither: the input of speaker models. */
import { kernels } from "../../../compute/kernels.ts";
import { sum } from "../../../compute/lists.ts";
import { Arena, type Matrix } from "../../../compute/matrix.ts";
import { BandedProjection } from "../../../compute/product.ts";
import { computeMeanRow, computeRowSums } from "../../../compute/rows.ts";
import { computeFft } from "../../../dsp/fft.ts";
import { ANALYSIS_RATE_HZ } from "../../../dsp/framing.ts";
import { computeBinLevels } from "../../../dsp/stft.ts";
import { MIN_POWER } from "./local-power.ts";

const FFT_SIZE = 512;
const BIN_COUNT = FFT_SIZE / 2 + 1;
const HOP_SAMPLES = 160;
const PRE_EMPHASIS = 0.97;
/** Kaldi's floor. */
const DEFAULT_POWER_FLOOR = 1.19e-7;
/** Narrow-band audio is cut here, below the edge of every telephone codec and any resampler's images. */
const NARROWBAND_EDGE_HZ = 3700;

export interface FilterbankSettings {
  /** At most 512. */
  frameSamples: number;
  window: "povey" | "hamming";
  /** A multiple of 8. */
  bandCount: number;
  lowHz: number;
  highHz: number;
}

function createWindow({ frameSamples, window }: FilterbankSettings): Float32Array {
  return Float32Array.from({ length: FFT_SIZE }, (_, index) => {
    const cosine = Math.cos((2 * Math.PI * index) / (frameSamples - 1));
    if (index >= frameSamples) return 0;
    return window === "povey" ? (0.5 - 0.5 * cosine) ** 0.85 : 0.54 - 0.46 * cosine;
  });
}

/** Triangles that are linear in mel; bins above `edgeHz` have no weight. */
function createTriangles(arena: Arena, { bandCount, lowHz, highHz }: FilterbankSettings, edgeHz: number) {
  using scratch = new Arena();
  const weights = scratch.allocateMatrix(bandCount, BIN_COUNT);
  const toMel = (hz: number) => Math.log1p(hz / 700);
  for (let bin = 0, hz = 0; hz <= edgeHz; hz = (++bin * ANALYSIS_RATE_HZ) / FFT_SIZE) {
    const position = ((toMel(hz) - toMel(lowHz)) / (toMel(highHz) - toMel(lowHz))) * (bandCount + 1) - 1;
    for (const band of [Math.floor(position), Math.floor(position) + 1])
      if (band >= 0 && band < bandCount) weights.row(band)[bin] = 1 - Math.abs(position - band);
  }
  return new BandedProjection(arena, weights);
}

export class KaldiFilterbank {
  readonly #frameSamples: number;
  readonly #powerFloor: number;
  readonly #window: Matrix;
  readonly #wideband: BandedProjection;
  readonly #narrowband: BandedProjection;

  constructor(arena: Arena, settings: FilterbankSettings, powerFloor = DEFAULT_POWER_FLOOR) {
    this.#frameSamples = settings.frameSamples;
    this.#powerFloor = powerFloor;
    this.#window = arena.rowFrom(createWindow(settings));
    this.#wideband = createTriangles(arena, settings, ANALYSIS_RATE_HZ / 2);
    this.#narrowband = createTriangles(arena, settings, NARROWBAND_EDGE_HZ);
  }

  /** `[frame][band]` linear powers, every 10 ms. `samples` must fill one frame at least. */
  computePowers(arena: Arena, samples: Float32Array, isNarrowband: boolean): Matrix {
    const triangles = isNarrowband ? this.#narrowband : this.#wideband;
    const powers = arena.reserveMatrix(
      Math.floor((samples.length - this.#frameSamples) / HOP_SAMPLES) + 1,
      triangles.count,
    );
    using scratch = new Arena();
    const waveform = scratch.rowFrom(samples);
    const spectra = scratch.allocateMatrix(powers.rows, FFT_SIZE);
    const bins = scratch.allocateMatrix(powers.rows, BIN_COUNT);
    for (let frame = 0; frame < powers.rows; frame++) {
      const start = waveform.pointer + frame * HOP_SAMPLES * 4;
      kernels.preEmphasizeFrame(
        start,
        this.#frameSamples,
        PRE_EMPHASIS,
        this.#window.pointer,
        spectra.rowPointer(frame),
      );
      const row = spectra.row(frame);
      computeFft(row, row);
    }
    computeBinLevels(spectra, "power", bins);
    triangles.apply(bins, powers);
    return powers;
  }

  /**
   * `[frame][band]` log powers less each band's mean, and those `[1][band]` means. The powers are first scaled to a
   * mean of 1 and raised by the floor, so neither the level nor the sample scale matters.
   */
  computeNormalizedLogs(arena: Arena, samples: Float32Array, isNarrowband: boolean) {
    const logs = this.computePowers(arena, samples, isNarrowband);
    const valueCount = logs.rows * logs.columns;
    logs.scale(1 / (sum(computeRowSums(logs)) / valueCount + MIN_POWER));
    kernels.computeLog(logs.pointer, valueCount, this.#powerFloor, logs.pointer);
    const bandMeans = computeMeanRow(arena, logs);
    kernels.addRepeated(arena.clone(bandMeans).scale(-1).pointer, logs.columns, valueCount, logs.pointer);
    return { logs, bandMeans };
  }
}
