import * as fc from "fast-check";
import { expect, test } from "vitest";
import { sum } from "../../src/compute/lists.ts";
import { Arena } from "../../src/compute/matrix.ts";
import { computeLocalPowers } from "../../src/engines/default/features/local-power.ts";

test("a local power is the mean over its window, however loud the frames outside it are", async () => {
  await fc.assert(
    fc.property(fc.array(fc.integer({ min: -40, max: 40 }), { maxLength: 50 }), fc.nat(20), (exponents, context) => {
      using arena = new Arena();
      const powers = Float32Array.from(exponents, (exponent) => 2 ** exponent);
      for (const [frame, mean] of computeLocalPowers(arena.matrixFrom(powers, 1), context).entries()) {
        const window = powers.subarray(Math.max(0, frame - context), frame + context + 1);
        expect((mean * window.length) / sum(window)).toBeCloseTo(1, 9);
      }
    }),
  );
});
