/** ONNX models for tests: a generated speaker model, and the hub's segmentation model. */
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Random } from "../../src/compute/random.ts";
import { writeFileAtomically } from "../../src/node/atomic-write.ts";
import { CATALOG } from "../../src/node/models/catalog.ts";

// The protobuf classes of the ONNX format, which the package contains but does not export.
const { onnx } = createRequire(import.meta.url)(
  resolve("node_modules/onnxruntime-web/lib/onnxjs/ort-schema/protobuf/onnx.js"),
);
const { FLOAT } = onnx.TensorProto.DataType;
const { INT, INTS } = onnx.AttributeProto.AttributeType;

export const MEL_BINS = 80;

/** `[2 * MEL_BINS][dimension]`, row-major. Each column sums to zero within each half, so a common offset cancels. */
export function createProjection(dimension: number, seed: number): Float32Array {
  const random = new Random(seed);
  const weights = new Float32Array(2 * MEL_BINS * dimension);
  for (let row = 0; row < 2 * MEL_BINS; row += 2) {
    for (let column = 0; column < dimension; column++) {
      const weight = (random.index(2) * 2 - 1) / Math.sqrt(MEL_BINS);
      weights[row * dimension + column] = weight;
      weights[(row + 1) * dimension + column] = -weight;
    }
  }
  return weights;
}

function declareTensor(name: string, shape: (string | number)[]) {
  const dim = shape.map((size) => (typeof size === "string" ? { dimParam: size } : { dimValue: size }));
  return { name, type: { tensorType: { elemType: FLOAT, shape: { dim } } } };
}

/**
 * `inputName` `[N, T, 80]` to `outputName` `[N, dimension]`: each bin's mean and standard deviation over time,
 * multiplied by `createProjection(dimension, seed)`.
 */
export function createSpeakerModel({ dimension = 32, seed = 1, inputName = "x", outputName = "embedding" } = {}) {
  const createTimeMean = (input: string, output: string, keepdims: number) => ({
    opType: "ReduceMean",
    input: [input],
    output: [output],
    attribute: [
      { name: "axes", type: INTS, ints: [1] },
      { name: "keepdims", type: INT, i: keepdims },
    ],
  });
  const floatData = [...createProjection(dimension, seed)];
  const graph = {
    name: "statistics pooling",
    input: [declareTensor(inputName, ["N", "T", MEL_BINS])],
    output: [declareTensor(outputName, ["N", dimension])],
    initializer: [{ name: "projection", dataType: FLOAT, dims: [2 * MEL_BINS, dimension], floatData }],
    node: [
      createTimeMean(inputName, "mean", 0),
      createTimeMean(inputName, "broadcastMean", 1),
      { opType: "Sub", input: [inputName, "broadcastMean"], output: ["centered"] },
      { opType: "Mul", input: ["centered", "centered"], output: ["squared"] },
      createTimeMean("squared", "variance", 0),
      { opType: "Sqrt", input: ["variance"], output: ["deviation"] },
      {
        opType: "Concat",
        input: ["mean", "deviation"],
        output: ["statistics"],
        attribute: [{ name: "axis", type: INT, i: 1 }],
      },
      { opType: "MatMul", input: ["statistics", "projection"], output: [outputName] },
    ],
  };
  return new Uint8Array(onnx.ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 17 }], graph }).finish());
}

export function computeHash(bytes: Uint8Array | string): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** Returns the bytes of the catalog's segmentation model. It is downloaded once, into the temporary directory. */
export async function fetchSegmentationModel(): Promise<Uint8Array> {
  const { hubPath, sha256 } = CATALOG.find(({ stage }) => stage === "segmentation")!;
  const path = join(tmpdir(), `voxscene-test-segmentation-${sha256.slice(0, 16)}.onnx`);
  const cachedBytes = await readFile(path).catch(() => undefined);
  if (cachedBytes && computeHash(cachedBytes) === sha256) return cachedBytes;
  const response = await fetch(`${process.env.HF_ENDPOINT || "https://huggingface.co"}/${hubPath}`);
  const bytes = await response.bytes();
  if (computeHash(bytes) !== sha256) {
    throw new Error(`${response.url} returned HTTP ${response.status}, without the segmentation model.`);
  }
  await writeFileAtomically(path, bytes);
  return bytes;
}
