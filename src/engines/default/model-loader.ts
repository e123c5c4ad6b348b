/** Loads the stages' models: the pretrained ones that are given, and the built-in ones otherwise. */
import builtInCalibration from "../../../models/speaker-calibration.json" with { type: "json" };
import { createLazy } from "../../compute/lazy.ts";
import { Arena } from "../../compute/matrix.ts";
import * as activityModel from "../../generated/activity-model.ts";
import * as segmentationModel from "../../generated/segmentation-model.ts";
import * as speakerModel from "../../generated/speaker-model.ts";
import type { PretrainedModels } from "../../inference/pretrained.ts";
import { decodeWeights } from "../../inference/weights.ts";
import { ActivityNetwork } from "./activity/network.ts";
import { BuiltInEmbedder } from "./embedding/built-in.ts";
import { getCalibration, getFilterbankSettings } from "./embedding/config.ts";
import { createPretrainedEmbedder } from "./embedding/pretrained.ts";
import type { ModelLoader } from "./models.ts";
import { BuiltInSegmenter } from "./segmentation/built-in.ts";
import { createPretrainedSegmenter } from "./segmentation/pretrained.ts";

/** The models stay in kernel memory until the thread ends. */
export function createModelLoader({ segmentation, speaker }: PretrainedModels): ModelLoader {
  const arena = new Arena();
  const embedderSha256 = (speaker ?? speakerModel).sha256;
  const loadBuiltInEmbedder = createLazy(async () => new BuiltInEmbedder(arena, decodeWeights(speakerModel)));
  return {
    embedderSha256,
    isSegmenterPretrained: segmentation !== undefined,
    getEnrolmentHash() {
      const hashes = [activityModel.sha256, embedderSha256].map((sha256) => sha256.slice(0, 16));
      return [...hashes, ...Object.values(speaker ? getFilterbankSettings(speaker) : {})].join(" ");
    },
    getCalibration: () => (speaker ? getCalibration(speaker) : builtInCalibration),
    getCascadeWeights: () =>
      speaker && { builtIn: builtInCalibration.withinRecording, pretrained: getCalibration(speaker).withinRecording },
    loadActivityNetwork: createLazy(async () => new ActivityNetwork(arena, decodeWeights(activityModel))),
    loadSegmenter: createLazy(async () =>
      segmentation
        ? createPretrainedSegmenter(await segmentation.loadSession())
        : new BuiltInSegmenter(arena, decodeWeights(segmentationModel)),
    ),
    loadEmbedder: createLazy(async () =>
      speaker
        ? createPretrainedEmbedder(arena, await speaker.loadSession(), getFilterbankSettings(speaker))
        : loadBuiltInEmbedder(),
    ),
    loadBuiltInEmbedder,
  };
}
