/** An ONNX speaker model: `[1][frame][band]` log Kaldi filterbanks, less each band's mean, to `[1][dimension]`. */
import { Arena } from "../../../compute/matrix.ts";
import { VoxsceneError } from "../../../errors.ts";
import type { OnnxSession } from "../../../inference/pretrained.ts";
import { type FilterbankSettings, KaldiFilterbank } from "../features/kaldi-filterbank.ts";
import { toUnitVector } from "../vectors.ts";
import type { Embedder } from "./embedder.ts";

function computeFeatures(filterbank: KaldiFilterbank, samples: Float32Array, isNarrowband: boolean) {
  using arena = new Arena();
  const { logs } = filterbank.computeNormalizedLogs(arena, samples, isNarrowband);
  return { values: logs.toArray(), shape: [1, logs.rows, logs.columns] };
}

export function createPretrainedEmbedder(arena: Arena, session: OnnxSession, settings: FilterbankSettings): Embedder {
  const filterbank = new KaldiFilterbank(arena, settings);
  return {
    async extractEmbedding(samples, isNarrowband) {
      const features = computeFeatures(filterbank, samples, isNarrowband);
      const { values, shape } = await session.run(features.values, features.shape);
      if (shape.length !== 2 || !values.every(Number.isFinite)) {
        const rule = "it must be a finite [1, dimensions] embedding. Use a speaker model, or remove the file.";
        throw new VoxsceneError("INVALID_MODEL", `The output of speaker.onnx has shape [${shape}]; ${rule}`);
      }
      return toUnitVector(values);
    },
  };
}
