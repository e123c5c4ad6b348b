/** The API's worker jobs. Each worker caches the engines of the libraries that it used last. */
import { computeOverview, type Overview } from "../dsp/overview.ts";
import type { Engine, LearntSource, LoadedEngine } from "../engines/engine.ts";
import { ENGINES } from "../engines/index.ts";
import type { LearningOptions } from "../engines/options.ts";
import { solveAsna } from "../engines/paper/solve.ts";
import type { JobContext } from "../engines/task.ts";
import type { SchedulerService } from "../workers/protocol.ts";
import { type AnalysisRequest, analyzeSource, isReadRepeatedly, type TrackWriter } from "./analysis.ts";
import { calibrateSpeakerModel } from "./calibration.ts";
import { analyzeClips } from "./clip-analysis.ts";
import { extractClips } from "./clips.ts";
import { cutClips } from "./cutting.ts";
import { admitSource, type DurationLimit, probeSource } from "./duration.ts";
import { openPostedAudio, type PostedAudio, toProgressRecording } from "./input.ts";
import { analyzeStream, type LiveRequest, type LiveServices } from "./listen.ts";
import { enhanceStream } from "./live-speech.ts";

interface LibraryService {
  getSources(): Promise<LearntSource[]>;
}

type LearnArguments = Parameters<Engine["learn"]>;

const MAX_CACHED_ENGINES = 4;
/** By library id, least recently used first. */
const cachedEngines = new Map<number, LoadedEngine>();

/** `libraryId` distinguishes the libraries of one pool. */
async function loadEngine(learning: LearningOptions, library: LibraryService, libraryId = 0): Promise<LoadedEngine> {
  const engine =
    cachedEngines.get(libraryId) ?? (await ENGINES[learning.engine].load(await library.getSources(), learning));
  cachedEngines.delete(libraryId);
  cachedEngines.set(libraryId, engine);
  if (cachedEngines.size > MAX_CACHED_ENGINES) cachedEngines.delete(cachedEngines.keys().next().value!);
  return engine;
}

export const apiJobs = {
  planLearning(options: LearningOptions) {
    const engine = ENGINES[options.engine];
    return { recipe: engine.getRecipe(options), inOrder: engine.learnsInOrder(options) };
  },

  /** Fetches the audio through `services` at run time, so that queued jobs do not retain it. */
  async learn(
    options: LearningOptions,
    _: JobContext,
    services: { read(): Promise<{ source: LearnArguments[0]; earlier: LearnArguments[2] }> },
  ) {
    const { source, earlier } = await services.read();
    return ENGINES[options.engine].learn(source, options, earlier);
  },

  async analyze(
    request: AnalysisRequest & DurationLimit & { libraryId: number },
    context: JobContext,
    services: LibraryService & TrackWriter & SchedulerService,
  ) {
    await using source = await openPostedAudio(request.audio);
    source.isReadRepeatedly = isReadRepeatedly(request);
    await admitSource(source, request, services);
    const engine = await loadEngine(request.learning, services, request.libraryId);
    return await analyzeSource(engine, source, request, context, services);
  },

  async listen(request: LiveRequest & { libraryId: number }, _: JobContext, services: LibraryService & LiveServices) {
    return analyzeStream(await loadEngine(request.learning, services, request.libraryId), request, services);
  },

  async findConfusablePairs(learning: LearningOptions, _: JobContext, services: LibraryService) {
    return (await loadEngine(learning, services)).findConfusablePairs!();
  },

  async getGallery(learning: LearningOptions, _: JobContext, services: LibraryService) {
    return (await loadEngine(learning, services)).getGallery?.();
  },

  async computeOverview(
    request: DurationLimit & { audio: PostedAudio; channel?: number; columns?: number },
    context: JobContext,
    services: SchedulerService,
  ): Promise<Overview> {
    await using source = await openPostedAudio(request.audio);
    await admitSource(source, request, services);
    return await computeOverview(
      toProgressRecording(source, request.channel, context.reportProgress).readBlocks(),
      request.columns,
    );
  },

  async probeAudio(audio: PostedAudio) {
    await using source = await openPostedAudio(audio);
    return await probeSource(source);
  },

  calibrateSpeakerModel,
  enhanceStream,
  cutClips,
  extractClips,
  analyzeClips,
  solveAsna,
};

export type ApiJobs = typeof apiJobs;
