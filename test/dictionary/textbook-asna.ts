/** A reference ASNA as published: one observation at a time, in double precision. */

const MAX_ITERATIONS = 500;
const FLOOR = 1e-30;

type Vector = ArrayLike<number>;

function dot(first: Vector, second: Vector): number {
  let sum = 0;
  for (let index = 0; index < first.length; index++) sum += first[index]! * second[index]!;
  return sum;
}

export function computeModel(atoms: readonly Vector[], active: Vector, weights: Vector): Float64Array {
  const model = new Float64Array(atoms[0]!.length).fill(FLOOR);
  for (let index = 0; index < active.length; index++) {
    const atom = atoms[active[index]!]!;
    const weight = weights[index]!;
    for (let bin = 0; bin < model.length; bin++) model[bin]! += weight * atom[bin]!;
  }
  return model;
}

export function computeDivergence(observation: Vector, model: Float64Array): number {
  return model.reduce((sum, modelValue, bin) => {
    const observed = observation[bin]!;
    return sum + (observed > 0 ? observed * Math.log(observed / modelValue) : 0) - observed + modelValue;
  }, 0);
}

/** Solves matrix × x = vector by Cholesky's method, in place, from the matrix's lower triangle. */
function solveSymmetric(matrix: Float64Array[], x: Float64Array): Float64Array {
  matrix.forEach((row, index) => {
    for (let column = 0; column <= index; column++) {
      const other = matrix[column]!;
      let remainder = row[column]!;
      for (let index = 0; index < column; index++) remainder -= row[index]! * other[index]!;
      row[column] = column === index ? Math.sqrt(remainder) : remainder / other[column]!;
    }
    for (let offset = 0; offset < index; offset++) x[index]! -= row[offset]! * x[offset]!;
    x[index]! /= row[index]!;
  });
  for (let index = x.length - 1; index >= 0; index--) {
    x[index]! /= matrix[index]![index]!;
    for (let offset = 0; offset < index; offset++) x[offset]! -= matrix[index]![offset]! * x[index]!;
  }
  return x;
}

/** Creates a solver for positive atoms. It stops when no gradient exceeds `tolerance` times its atom's sum. */
export function createTextbookSolver(dictionary: readonly Vector[], tolerance: number) {
  const atoms = dictionary.map((atom) => Float64Array.from(atom));
  const sums = atoms.map((atom) => atom.reduce((sum, value) => sum + value));
  const logarithms = atoms.map((atom, index) => atom.map((value) => Math.log(value / sums[index]!)));

  return (input: Vector): { atoms: number[]; weights: number[] } => {
    const observation = Float64Array.from(input);
    const total = observation.reduce((sum, value) => sum + value);
    const fits = logarithms.map((atom) => dot(atom, observation));
    let active = [fits.indexOf(Math.max(...fits))];
    let weights = [total / sums[active[0]!]!];
    for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
      const model = computeModel(atoms, active, weights);
      const residual = model.map((modelValue, bin) => 1 - observation[bin]! / modelValue);
      if (iteration % 2 === 0) {
        const gradients = atoms.map((atom) => dot(atom, residual));
        const isDescent = (gradient: number, atom: number) => -gradient > tolerance * sums[atom]!;
        if (!gradients.some(isDescent) && !active.some((atom) => isDescent(-gradients[atom]!, atom))) break;
        for (const atom of active) gradients[atom] = 0;
        const steepest = gradients.indexOf(Math.min(...gradients));
        if (gradients[steepest]! < 0) {
          active.push(steepest);
          weights.push(1e-15 * total);
        }
      }
      const curvature = model.map((modelValue, bin) => observation[bin]! / modelValue ** 2);
      const hessian = active.map((atom, row) => {
        const weighted = atoms[atom]!.map((value, bin) => value * curvature[bin]!);
        const entries = Float64Array.from(active.slice(0, row + 1), (other) => dot(weighted, atoms[other]!));
        entries[row]! += 1e-10;
        return entries;
      });
      const direction = solveSymmetric(
        hessian,
        Float64Array.from(active, (atom) => dot(atoms[atom]!, residual)),
      );
      const maxSteps = weights.map((weight, index) =>
        direction[index]! > 0 ? weight / direction[index]! : Number.POSITIVE_INFINITY,
      );
      const step = Math.min(1, ...maxSteps);
      active = active.filter((_, index) => maxSteps[index]! > step);
      weights = weights
        .map((weight, index) => weight - step * direction[index]!)
        .filter((_, index) => maxSteps[index]! > step);
    }
    return { atoms: active, weights };
  };
}
