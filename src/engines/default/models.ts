/** The models that the stages of `pipeline.ts` depend on. */
import type { ActivityNetwork } from "./activity/network.ts";
import type { Calibration, CalibrationWeights } from "./embedding/calibration.ts";
import type { Embedder } from "./embedding/embedder.ts";
import type { Segmenter } from "./segmentation/segmenter.ts";

/** Each speaker model's calibration within a recording. */
export interface CascadeWeights {
  builtIn: CalibrationWeights;
  pretrained: CalibrationWeights;
}

/** Loads each model on first request and caches it, so that a worker loads only what its tasks need. */
export interface ModelLoader {
  /** Identifies the models on which enrolled profiles depend. */
  getEnrolmentHash(): string;
  readonly embedderSha256: string;
  readonly isSegmenterPretrained: boolean;
  /** @throws `INVALID_MODEL` if the speaker model has none. */
  getCalibration(): Calibration;
  /** `undefined` unless the speaker model is pretrained. */
  getCascadeWeights(): CascadeWeights | undefined;
  loadActivityNetwork(): Promise<ActivityNetwork>;
  loadSegmenter(): Promise<Segmenter>;
  loadEmbedder(): Promise<Embedder>;
  loadBuiltInEmbedder(): Promise<Embedder>;
}
