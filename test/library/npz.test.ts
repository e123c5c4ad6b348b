import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readNpz, writeNpz } from "../../src/library/npz.ts";

const arrays = {
  "a/floats": { shape: [2, 3], values: Float32Array.of(1, 2, 3, 4, 5, 6.5) },
  shorts: { shape: [3], values: Int16Array.of(-32768, 0, 32767) },
  scalar: { shape: [], values: Int8Array.of(-1) },
  none: { shape: [0, 4], values: new Uint8Array(0) },
};

function runNumpy(statement) {
  const script = `import io, sys, numpy as np
arrays, out = dict(np.load(io.BytesIO(sys.stdin.buffer.read()), allow_pickle=False)), io.BytesIO()
${statement}
sys.stdout.buffer.write(out.getvalue())`;
  return execFileSync("/usr/bin/python3", ["-c", script], { input: writeNpz(arrays) });
}

test.each(["savez", "savez_compressed"])("arrays round-trip through numpy.load and numpy.%s", (save) => {
  expect(readNpz(runNumpy(`np.${save}(out, **arrays)`))).toEqual(arrays);
});

test.each(["arrays['a/floats'].T", "arrays['shorts'].astype('>i2')", "np.array([{}])"])("%s is rejected", (array) => {
  expect(() => readNpz(runNumpy(`np.savez(out, odd=${array})`))).toThrow("odd.npy is not a row-major array");
});

test("a modified byte never silently changes an array", async () => {
  const archive = writeNpz(arrays);
  await fc.assert(
    fc.property(fc.nat(archive.length - 1), fc.integer({ min: 1, max: 255 }), (index, flip) => {
      let read = {};
      try {
        read = readNpz(archive.with(index, archive[index] ^ flip));
      } catch {}
      for (const array of Object.values(read)) expect(Object.values(arrays)).toContainEqual(array);
    }),
    { numRuns: 500 },
  );
});
