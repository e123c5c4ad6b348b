/** Reductions over the four lanes of a SIMD vector. Files in this directory are not exported from the module. */

export function sumLanes(vector: v128): f32 {
  const pairs = f32x4.add(vector, v128.shuffle<f32>(vector, vector, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

export function findMaxLane(vector: v128): f32 {
  const pairs = f32x4.pmax(vector, v128.shuffle<f32>(vector, vector, 2, 3, 0, 1));
  return max(f32x4.extract_lane(pairs, 0), f32x4.extract_lane(pairs, 1));
}
