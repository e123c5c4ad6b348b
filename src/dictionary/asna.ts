/**
 * The active-set Newton algorithm (Virtanen, Gemmeke and Raj, 2013): for each observation y, the weights x ≥ 0 that
 * minimise KL(y ‖ Σ x × atom). The problem is convex, so these optimisations do not change the optimum:
 *
 * - Observations are batched, and one integer matrix product computes every atom's slope (negative gradient).
 * - Each step adds many candidate atoms, and solves the Newton system on them subject to x ≥ 0.
 * - Each observation is warm-started from the previous solution, since adjacent frames are similar.
 */
import { kernels } from "../compute/kernels.ts";
import { Arena, type Matrix } from "../compute/matrix.ts";
import { QuantizedProjection, quantize } from "../compute/product.ts";

/** The active atoms of one observation, as indices, and their positive weights. */
export interface SparseWeights {
  atoms: Int32Array;
  weights: Float32Array;
}

const SLOT_COUNT = 8;
/** Maximum number of atoms added to the working set per step. */
const MAX_CANDIDATES = 20;
/** Converged when no slope exceeds this value times √divergence; the remaining error is then about 0.01 %. */
const TOLERANCE = 0.02;
/** The minimum slope that single precision resolves. */
const MIN_TOLERANCE = 1e-5;
/** An atom becomes a candidate if its slope exceeds this fraction of the tolerance. */
const CANDIDATE_TOLERANCE_RATIO = 0.05;
/** Above this slope, far from the optimum, Fisher scoring converges faster than Newton's method. */
const FISHER_SCORING_SLOPE = 0.5;
const MAX_STEPS = 500;
/** A row whose sum is below this value is treated as all zeros. */
const MIN_SUM = 1e-30;

/** The solver state of one batch slot, which processes consecutive observations up to `end`. */
interface Slot {
  observation: number;
  readonly end: number;
  /** The observation, divided by its `total` and by the bins' scales. */
  readonly target: number;
  total: number;
  readonly model: number;
  /** The first `count` members are active, with these weights; the other weights are 0. */
  readonly members: number;
  readonly weights: number;
  count: number;
  steps: number;
  divergence: number;
}

export class AsnaSolver {
  /** Each atom sums to 1 when multiplied by `#scales`, the per-bin maxima, which limit quantisation error. */
  readonly #atoms: Matrix;
  readonly #scales: Matrix;
  readonly #inverseScales: Matrix;
  readonly #inverseSums: Float32Array;
  readonly #scan: QuantizedProjection;
  /** Maximum working set size. An optimum has at most one active atom per bin. */
  readonly #capacity: number;
  readonly #scratch: Record<
    "curvature" | "proposed" | "slopes" | "norms" | "proposal" | "weighted" | "tableau",
    number
  >;

  /** Takes ownership of `atoms`, `[atom][bin]`, finite and non-negative, and rescales them in place. */
  constructor(arena: Arena, atoms: Matrix) {
    const { rows, columns, stride } = atoms;
    this.#atoms = atoms;
    this.#scales = arena.allocateMatrix(1, columns);
    this.#inverseScales = arena.allocateMatrix(1, columns);
    this.#inverseSums = new Float32Array(rows);
    for (let atom = 0; atom < rows; atom++) {
      const sum = kernels.sumRow(atoms.rowPointer(atom), stride);
      this.#inverseSums[atom] = sum > MIN_SUM ? 1 / sum : 0;
      kernels.updateMaxima(atoms.rowPointer(atom), this.#inverseSums[atom]!, stride, this.#scales.pointer);
    }
    this.#inverseScales.data.set(this.#scales.data.map((scale) => (scale > 1e-12 ? 1 / scale : 0)));
    this.#inverseSums.forEach((inverse, atom) => {
      kernels.scaleRow(atoms.rowPointer(atom), inverse, this.#inverseScales.pointer, stride, atoms.rowPointer(atom));
    });
    this.#scan = new QuantizedProjection(arena, atoms);
    this.#capacity = Math.min(rows, columns + 2 * MAX_CANDIDATES);
    const side = this.#capacity + 4;
    this.#scratch = {
      curvature: arena.allocateBytes(stride * 4),
      proposed: arena.allocateBytes(stride * 4),
      slopes: arena.allocateBytes(side * 4),
      norms: arena.allocateBytes(side * 4),
      proposal: arena.allocateBytes(side * 4),
      weighted: arena.allocateBytes(side * stride * 2),
      tableau: arena.allocateBytes(side * (side + 3) * 8),
    };
  }

  /**
   * Solves each row of `observations`, `[observation][bin]`, finite and non-negative. An all-zero row has no active
   * atoms.
   */
  solve(observations: Matrix): SparseWeights[] {
    using arena = new Arena();
    const solutions = new Array<SparseWeights>(observations.rows);
    const residuals = arena.allocateMatrix(SLOT_COUNT, this.#atoms.columns);
    const slopes = arena.allocateMatrix(SLOT_COUNT, this.#atoms.rows);
    let slots = this.#createSlots(arena, observations);
    while (slots.length > 0) {
      this.#computeSlopes(slots, residuals.slice(0, slots.length), slopes.slice(0, slots.length));
      slots = slots.filter((slot, row) => {
        if (!this.#step(slot, residuals.rowPointer(row), slopes.rowPointer(row), slopes.stride)) return true;
        solutions[slot.observation] = this.#getSolution(slot);
        if (++slot.observation === slot.end) return false;
        this.#startObservation(slot, observations);
        return true;
      });
    }
    return solutions;
  }

  #createSlots(arena: Arena, observations: Matrix): Slot[] {
    const { stride, pointer } = this.#atoms;
    const slotCount = Math.min(SLOT_COUNT, observations.rows);
    return Array.from({ length: slotCount }, (_, index) => {
      const slot: Slot = {
        observation: Math.floor((index * observations.rows) / slotCount),
        end: Math.floor(((index + 1) * observations.rows) / slotCount),
        target: arena.allocateBytes(stride * 4),
        total: 0,
        model: arena.allocateBytes(stride * 4),
        members: arena.allocateBytes(this.#capacity * 4),
        weights: arena.allocateBytes(this.#capacity * 4),
        count: 0,
        steps: 0,
        divergence: 0,
      };
      kernels.computeAsnaModel(pointer, stride, slot.members, 0, slot.weights, slot.model);
      this.#startObservation(slot, observations);
      return slot;
    });
  }

  #startObservation(slot: Slot, observations: Matrix): void {
    const row = observations.rowPointer(slot.observation);
    const total = kernels.sumRow(row, observations.stride);
    slot.total = total > MIN_SUM ? total : 0;
    slot.steps = 0;
    kernels.scaleRow(row, slot.total && 1 / total, this.#inverseScales.pointer, observations.stride, slot.target);
  }

  #computeSlopes(slots: Slot[], residuals: Matrix, slopes: Matrix): void {
    const scales = this.#scales.pointer;
    slots.forEach((slot, row) => {
      slot.divergence = kernels.computeAsnaResidual(
        slot.target,
        slot.model,
        scales,
        residuals.stride,
        residuals.rowPointer(row),
      );
    });
    using arena = new Arena();
    this.#scan.apply(quantize(arena, residuals), slopes);
  }

  /** Runs one Newton step on the active and candidate atoms. Returns true if the observation is finished. */
  #step(slot: Slot, residual: number, allSlopes: number, slopeCount: number): boolean {
    if (slot.total === 0) return true;
    const { pointer: atoms, stride } = this.#atoms;
    const { curvature, proposed, slopes, norms, proposal, weighted, tableau } = this.#scratch;
    const { target, model, members, weights } = slot;
    const scales = this.#scales.pointer;
    const tolerance = Math.max(MIN_TOLERANCE, TOLERANCE * Math.sqrt(slot.divergence));
    const minSlope = CANDIDATE_TOLERANCE_RATIO * tolerance;
    const limit = Math.min(MAX_CANDIDATES, this.#capacity - slot.count);
    const count = kernels.selectAsnaCandidates(allSlopes, slopeCount, minSlope, members, slot.count, limit, slopes);
    const useFisherScoring =
      slot.steps === 0 || kernels.findMaxAsnaSlope(slopes, 0, count - slot.count) > FISHER_SCORING_SLOPE;
    kernels.computeAsnaCurvature(target, model, scales, stride, useFisherScoring, curvature);
    kernels.weightAsnaAtoms(atoms, stride, members, count, residual, curvature, slopes, norms, weighted);
    const maxSlope = kernels.findMaxAsnaSlope(slopes, slot.count, count);
    kernels.proposeAsnaWeights(weighted, stride, count, slopes, norms, weights, tableau, proposal);
    kernels.computeAsnaModel(atoms, stride, members, count, proposal, proposed);
    const step = kernels.searchAsnaStep(target, model, proposed, scales, stride);
    slot.count = kernels.commitAsnaWeights(members, count, weights, proposal, step);
    return maxSlope < tolerance || step === 0 || ++slot.steps === MAX_STEPS;
  }

  #getSolution(slot: Slot): SparseWeights {
    const count = slot.total === 0 ? 0 : slot.count;
    const atoms = new Int32Array(kernels.memory.buffer, slot.members, count).slice();
    const normalizedWeights = new Float32Array(kernels.memory.buffer, slot.weights, count);
    return {
      atoms,
      weights: normalizedWeights.map((weight, index) => weight * slot.total * this.#inverseSums[atoms[index]!]!),
    };
  }
}
