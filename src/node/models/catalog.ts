/** The pretrained models that `models install` provides, pinned by revision, size and hash. */

export const MODEL_STAGES = ["segmentation", "speaker"] as const;
export type ModelStage = (typeof MODEL_STAGES)[number];

export interface CatalogEntry {
  stage: ModelStage;
  title: string;
  /** An SPDX identifier. */
  license: string;
  /** The download URL, relative to the hub's endpoint. */
  hubPath: string;
  byteCount: number;
  sha256: string;
}

export const CATALOG: readonly CatalogEntry[] = [
  {
    stage: "segmentation",
    title: "pyannote segmentation 3.0",
    license: "MIT",
    hubPath:
      "onnx-community/pyannote-segmentation-3.0/resolve/733a93b6473d019a773298e08cefa686894b1854/onnx/model.onnx",
    byteCount: 5_986_908,
    sha256: "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
  },
  {
    stage: "speaker",
    title: "3D-Speaker CAM++",
    license: "Apache-2.0",
    hubPath:
      "csukuangfj/speaker-embedding-models/resolve/0743f301363dec56491a490f6d6cbc9d67f9a3bf/3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    byteCount: 28_281_164,
    sha256: "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
  },
];

/** The `speaker.json` of the catalog's speaker model. */
export const CATALOG_SPEAKER_CONFIG = { preset: "campplus" };
