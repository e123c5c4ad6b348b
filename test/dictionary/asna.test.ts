import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../src/compute/random.ts";
import { solveAsna } from "../../src/engines/paper/solve.ts";
import { cloningContext } from "../support/context.ts";
import { computeDivergence, computeModel, createTextbookSolver } from "./textbook-asna.ts";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const createSizeArbitrary = (max) => fc.integer({ min: 1, max });

/** Log-uniform random vectors over `decades`, with a fraction `zeros` of zero values. */
function createVectors(random, count, length, decades, zeros = 0) {
  const value = () => (random.bernoulli(zeros) ? 0 : 10 ** random.uniform(-decades, 0));
  return Array.from({ length: count }, () => Float32Array.from({ length }, value));
}

/** The maximum feasible descent gradient, normalised by its atom's sum. */
function computeKktViolation(atoms, observation, solution) {
  const model = computeModel(atoms, solution.atoms, solution.weights);
  const gradients = atoms.map(
    (atom) => sum(atom.map((value, bin) => value * (1 - observation[bin] / model[bin]))) / (sum(atom) || 1),
  );
  const fractions = [...solution.atoms].map(
    (atom, index) => (solution.weights[index] * sum(atoms[atom])) / sum(observation),
  );
  const active = [...solution.atoms].filter((_, index) => fractions[index] > 1e-4).map((atom) => gradients[atom]);
  return Math.max(...gradients.map((gradient) => -gradient), ...active);
}

test("the divergence is within 0.1 % of the textbook solver's", async () => {
  await fc.assert(
    fc.asyncProperty(
      createSizeArbitrary(200),
      createSizeArbitrary(80),
      createSizeArbitrary(12),
      async (count, length, frames) => {
        const random = new Random(count);
        const atoms = createVectors(random, count, length, 2);
        const observations = createVectors(random, frames, length, 2);
        const textbook = createTextbookSolver(atoms, 1e-7);
        (await solveAsna({ atoms, observations }, cloningContext)).forEach((solution, index) => {
          const best = textbook(observations[index]);
          const minDivergence = computeDivergence(observations[index], computeModel(atoms, best.atoms, best.weights));
          expect(Math.abs(solution.divergence - minDivergence)).toBeLessThan(
            1e-3 * minDivergence + 1e-6 * sum(observations[index]),
          );
        });
      },
    ),
  );
});

test("the optimality conditions hold with zeros, repeated atoms, wide ranges and any scale", async () => {
  const shape = fc.record({
    count: createSizeArbitrary(150),
    length: createSizeArbitrary(100),
    decades: createSizeArbitrary(4),
    zeros: fc.constantFrom(0, 0.3, 0.9),
    scale: fc.constantFrom(1e-12, 1, 1e12),
  });
  await fc.assert(
    fc.asyncProperty(shape, async ({ count, length, decades, zeros, scale }) => {
      const random = new Random(count + length);
      const distinct = createVectors(random, count, length, decades, zeros);
      const atoms = [new Float32Array(length), ...distinct, ...distinct, new Float32Array(length).fill(3)];
      const observations = createVectors(random, 20, length, decades, zeros).map((row) =>
        row.map((value) => value * scale),
      );
      (await solveAsna({ atoms, observations }, cloningContext)).forEach((solution, index) => {
        expect(solution.weights.every((weight) => weight > 0)).toBe(true);
        if (sum(observations[index]) === 0) expect(solution.atoms).toHaveLength(0);
        else expect(computeKktViolation(atoms, observations[index], solution)).toBeLessThan(0.03);
      });
    }),
    { numRuns: 100 },
  );
});

test("a sum of a few atoms is recovered", async () => {
  const atoms = createVectors(new Random(1), 300, 120, 2);
  const observations = [computeModel(atoms, [7, 100, 250], [1, 2, 3])];
  const [{ atoms: active, weights }] = await solveAsna({ atoms, observations }, cloningContext);
  for (const [index, atom] of [7, 100, 250].entries()) expect(weights[active.indexOf(atom)]).toBeCloseTo(index + 1, 3);
});

test("a value that is zero in every atom gives an infinite divergence, and the others are fitted", async () => {
  const [solution] = await solveAsna({ atoms: [[2, 0]], observations: [[6, 1]] }, cloningContext);
  expect(solution.weights[0]).toBeCloseTo(3, 3);
  expect(solution.divergence).toBe(Number.POSITIVE_INFINITY);
});

test.each([
  [{ atoms: [], observations: [] }, /at least one atom/],
  [{ atoms: new Float32Array(4), observations: [] }, /arrays of vectors/],
  [{ atoms: [[1, 2]], observations: [[1]] }, /observations\[0\] has 1 values; it must have 2/],
  [{ atoms: [[1, -2]], observations: [] }, /atoms\[0\]\[1\] is -2/],
  [{ atoms: [[1]], observations: [[Number.NaN]] }, /observations\[0\]\[0\] is NaN/],
  [{ atoms: [new Float32Array(9000)], observations: [] }, /the maximum is 8193/],
])("invalid input is rejected: %#", async (problem, message) => {
  await expect(solveAsna(problem, cloningContext)).rejects.toThrow(message);
});
