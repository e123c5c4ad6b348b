/** The stages, in order. Files and live audio share the first pass, with different latencies. */
import type { LiveEvent } from "../../result/spans.ts";
import type { Analysis, Recording } from "../engine.ts";
import type { AnalysisOptions } from "../options.ts";
import { mapStream } from "../ordered-task-queue.ts";
import { INLINE_CONTEXT, type JobContext } from "../task.ts";
import { type ActivityChunk, type ActivityTask, extractFeatureChunks } from "./activity/chunks.ts";
import { History } from "./activity/history.ts";
import { findMusicSpans } from "./activity/music.ts";
import { PosteriorTrack } from "./activity/posterior-track.ts";
import type { NoiseGallery } from "./backgrounds/gallery.ts";
import { BackgroundTracker } from "./backgrounds/tracker.ts";
import { createSpanEmbeddings, type EmbeddingModel } from "./comparison/embeddings.ts";
import { diarizeSegments, getSpeakerCountBounds, labelTurns } from "./diarization.ts";
import { embedInCascade } from "./embedding/cascade.ts";
import type { SpeakerEvidence } from "./embedding/embedder.ts";
import type { EmbeddedSegment, EmbeddingTask } from "./embedding/task.ts";
import type { MaskTask } from "./enhancement/mask-task.ts";
import { StreamingMasker } from "./enhancement/masker.ts";
import { EnhancementPlanner } from "./enhancement/planner.ts";
import { BandwidthEstimator } from "./features/bandwidth.ts";
import type { SpeakerGallery } from "./identification/gallery.ts";
import { FILE_LATENCY, type LatencyConfig, LIVE_LATENCY, PRETRAINED_LIVE_LATENCY } from "./latency.ts";
import { LiveDiarizer } from "./live-diarization.ts";
import type { ModelLoader } from "./models.ts";
import { extractSegments, type SegmentBatch } from "./segmentation/segments.ts";
import { type SegmentationTask, slideWindows } from "./segmentation/windows.ts";

export interface PipelineResources {
  models: ModelLoader;
  tasks: { activity: ActivityTask; segmentation: SegmentationTask; embedding: EmbeddingTask; mask: MaskTask };
  speakers: SpeakerGallery;
  noises: NoiseGallery;
  embeddingModel: EmbeddingModel;
}

/** Features, activity, segmentation and embedding, in bounded memory. `onActivity` sees every chunk, in order. */
async function* runFirstPass(
  { models, tasks }: PipelineResources,
  recording: Recording,
  latency: LatencyConfig,
  context: JobContext,
  onActivity: (chunk: ActivityChunk) => void,
): AsyncGenerator<SegmentBatch<SpeakerEvidence>> {
  const history = new History();
  const { contextFrames } = await models.loadActivityNetwork();

  const features = extractFeatureChunks(history.recordSamples(recording.readBlocks()), latency, contextFrames);
  const activity = history.recordActivity(mapStream(context, tasks.activity, features), onActivity);
  const windows = mapStream(
    context,
    tasks.segmentation,
    slideWindows(activity, history, latency, models.isSegmenterPretrained),
  );
  const segments = extractSegments(windows, history, latency, recording.bandwidthHz);
  const cascadeWeights = latency.allowsCascade && models.getCascadeWeights();
  yield* cascadeWeights
    ? embedInCascade(context, tasks.embedding, segments, cascadeWeights)
    : mapStream(context, tasks.embedding, segments);
}

/** The first pass, then clustering, identification, backgrounds and music. `createMasker` starts enhancement. */
export async function analyzeRecording(
  resources: PipelineResources,
  recording: Recording,
  options: AnalysisOptions,
  context: JobContext,
): Promise<Analysis> {
  // Rejects contradictory bounds before any audio is read.
  getSpeakerCountBounds(options);
  const { tasks, speakers, noises, embeddingModel } = resources;
  const musicPosteriors = new PosteriorTrack();
  const planner = new EnhancementPlanner(recording.bandwidthHz);
  const backgroundTracker = new BackgroundTracker(noises, { minProbability: options.placeConfidence });
  function observeActivity(chunk: ActivityChunk): void {
    planner.push(chunk);
    backgroundTracker.push(chunk, planner.bandwidthHz);
    musicPosteriors.append(chunk.musicPosteriors);
  }
  const segments: EmbeddedSegment[] = [];
  for await (const batch of runFirstPass(resources, recording, FILE_LATENCY, context, observeActivity))
    segments.push(...batch.segments);

  const speakerTurns = diarizeSegments(segments, speakers, options);
  const spans = {
    turns: labelTurns(speakerTurns),
    backgrounds: backgroundTracker.end(),
    music: findMusicSpans(musicPosteriors),
  };
  const plan = planner.createPlan(spans, speakers.speakers);
  const noiseEmbeddings = backgroundTracker.embeddings;
  return {
    ...spans,
    createMasker: () => new StreamingMasker(tasks.mask, plan, options.strength, context),
    getEmbeddings: () => createSpanEmbeddings(embeddingModel, spans, speakerTurns, noiseEmbeddings),
  };
}

/** The same stages after each chunk. Tasks run inline, since dispatching would add latency. */
export async function* analyzeLive(
  resources: PipelineResources,
  recording: Recording,
  options: AnalysisOptions,
): AsyncGenerator<LiveEvent> {
  const diarizer = new LiveDiarizer(resources.speakers, options);
  const bandwidth = new BandwidthEstimator(recording.bandwidthHz);
  const backgroundTracker = new BackgroundTracker(resources.noises, { minProbability: options.placeConfidence });
  const latency = resources.models.isSegmenterPretrained ? PRETRAINED_LIVE_LATENCY : LIVE_LATENCY;
  const batches = runFirstPass(resources, recording, latency, INLINE_CONTEXT, (chunk) => {
    bandwidth.addPowers(chunk.powers);
    backgroundTracker.push(chunk, bandwidth.bandwidthHz);
  });
  for await (const { segments, firstOpenFrame } of batches) {
    for (const turn of diarizer.pushSegments(segments, firstOpenFrame)) yield { type: "turn", ...turn };
    yield* backgroundTracker.takeLiveEvents(!Number.isFinite(firstOpenFrame));
  }
}
