/** Small dense linear systems, in plain arrays. */

/** Solves `[matrix | vector]` in place, by Gauss–Jordan elimination. The matrix must be positive definite. */
export function solveLinearSystem(rows: readonly (number[] | Float64Array)[]): number[] {
  for (const [pivot, pivotRow] of rows.entries()) {
    for (const row of rows) {
      if (row === pivotRow) continue;
      const factor = row[pivot]! / pivotRow[pivot]!;
      for (let column = pivot; column < row.length; column++) row[column]! -= factor * pivotRow[column]!;
    }
  }
  return rows.map((row, index) => row.at(-1)! / row[index]!);
}
