/** The default engine: the paper's dictionaries, combined with neural models. */
import { concatenate } from "../../compute/concatenate.ts";
import { toFloatSamples } from "../../library/source.ts";
import { type Engine, toConfusablePairs } from "../engine.ts";
import { createActivityTask } from "./activity/chunks.ts";
import { detectClipActivity } from "./activity/clip.ts";
import { learnNoiseProfile, NoiseGallery } from "./backgrounds/gallery.ts";
import { createGallery } from "./comparison/embeddings.ts";
import { createEmbeddingTask } from "./embedding/task.ts";
import { createMaskTask } from "./enhancement/mask-task.ts";
import { restoreAnalysis } from "./enhancement/restore.ts";
import { SpeakerGallery } from "./identification/gallery.ts";
import { learnSpeakerProfile, type SpeakerProfile } from "./identification/profile.ts";
import type { ModelLoader } from "./models.ts";
import { analyzeLive, analyzeRecording } from "./pipeline.ts";
import { createSegmentationTask } from "./segmentation/windows.ts";

/** Increment it when the computation of a profile changes: stored sources are then learnt again. */
const RECIPE = "default 5";

/** `pipeline.ts` lists the stages. */
export function createDefaultEngine(models: ModelLoader): Engine {
  const tasks = {
    activity: createActivityTask(models),
    segmentation: createSegmentationTask(models),
    embedding: createEmbeddingTask(models),
    mask: createMaskTask(),
  };
  const getRecipe = () => `${RECIPE} ${models.getEnrolmentHash()}`;
  return {
    tasks: Object.values(tasks),
    getRecipe,
    learnsInOrder: () => false,
    async learn({ kind, clips }) {
      const samples = concatenate(clips.map(toFloatSamples));
      const bandwidthHz = Math.max(...clips.map((clip) => clip.bandwidthHz));
      if (kind === "speaker") return learnSpeakerProfile(models, samples, bandwidthHz);
      const activity = detectClipActivity(await models.loadActivityNetwork(), samples, bandwidthHz);
      return learnNoiseProfile(activity, activity.bandwidthHz);
    },
    async load(sources) {
      const { speaker = [], noise = [] } = Object.groupBy(sources, ({ kind }) => kind);
      const profiles = speaker.map(({ name, arrays }) => ({ name, profile: arrays as SpeakerProfile }));
      const [speakers, noises] = [new SpeakerGallery(profiles, models.getCalibration()), new NoiseGallery(noise)];
      const embeddingModel = { id: getRecipe(), calibration: speakers.calibration };
      const resources = { models, tasks, speakers, noises, embeddingModel };
      return {
        analyze: (recording, options, context) => analyzeRecording(resources, recording, options, context),
        restoreAnalysis: (...parameters) => restoreAnalysis(resources, ...parameters),
        listen: (recording, options) => analyzeLive(resources, recording, options),
        findConfusablePairs: () => toConfusablePairs(speakers.findConfusablePairs(), noises.findConfusablePairs()),
        getGallery: () => createGallery(embeddingModel, speakers, noises),
      };
    },
  };
}
