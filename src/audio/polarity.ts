/**
 * Decides whether a channel is added to the downmix or subtracted from it, so that speech is not cancelled. It compares
 * the energy of the sum and of the difference above their noise floors, with hum and rumble attenuated: stationary
 * noise of the opposite polarity therefore has no vote, however loud it is.
 */
import { kernels } from "../compute/kernels.ts";
import type { Arena, Matrix } from "../compute/matrix.ts";

/** Subtracting the signal delayed by this attenuates 50 Hz by 28 dB relative to 2 kHz. */
const LAG_SECONDS = 0.00025;
/** The span of the noise floor, and the time constant of the mean excess, in windows. */
const HISTORY_WINDOWS = 40;
/** A window is evidence for a polarity only if its energy is this many times the noise floor. */
const ACTIVITY_RATIO = 2;
/** The polarity switches if the other one has this many times the excess energy, in one window or on average. */
const SWITCH_RATIOS = { window: 10, mean: 2 };

/** One polarity's energy above its noise floor, the minimum of the preceding windows. */
class ExcessEnergy {
  latest = 0;
  mean = 0;
  isActive = false;
  readonly #history: number[] = [];

  add(energy: number): void {
    const floor = this.#history.length > 0 ? Math.min(...this.#history) : 0;
    if (this.#history.push(energy) > HISTORY_WINDOWS) this.#history.shift();
    this.latest = Math.max(0, energy - floor);
    this.mean += (this.latest - this.mean) / HISTORY_WINDOWS;
    this.isActive = energy > ACTIVITY_RATIO * floor;
  }
}

export class PolarityTracker {
  #sign = 1;
  readonly #lagSamples: number;
  /** The filtered window of the channel, and of the downmix. */
  readonly #filtered: Matrix;
  readonly #sum = new ExcessEnergy();
  readonly #difference = new ExcessEnergy();

  constructor(arena: Arena, sampleRateHz: number, windowSamples: number) {
    this.#lagSamples = Math.round(sampleRateHz * LAG_SECONDS);
    this.#filtered = arena.allocateMatrix(2, windowSamples);
  }

  /** Returns the sign, 1 or −1, for the window of `count` floats at `samples`, given the same window of `downmix`. */
  selectSign(samples: number, downmix: number, count: number): number {
    const size = 8 * Math.floor((count - this.#lagSamples) / 8);
    if (size <= 0) return this.#sign;
    const [first, second] = [samples, downmix].map((pointer, row) => {
      const out = this.#filtered.rowPointer(row);
      kernels.computeWeightedSum(pointer + this.#lagSamples * 4, 1, pointer, -1, 0, size, out);
      return out;
    }) as [number, number];
    const energy = kernels.computeDotProduct(first, first, size) + kernels.computeDotProduct(second, second, size);
    const product = 2 * kernels.computeDotProduct(first, second, size);
    this.#sum.add(Math.max(0, energy + product));
    this.#difference.add(Math.max(0, energy - product));
    const [current, other] = this.#sign > 0 ? [this.#sum, this.#difference] : [this.#difference, this.#sum];
    const isStronger =
      other.latest > SWITCH_RATIOS.window * current.latest || other.mean > SWITCH_RATIOS.mean * current.mean;
    if (other.isActive && isStronger) {
      this.#sign *= -1;
      // Evidence from before the switch must not reverse it.
      current.mean = Math.min(current.mean, other.mean);
    }
    return this.#sign;
  }
}
