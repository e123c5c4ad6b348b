/** Rebuilds the plan of the second pass from stored spans. Of the first pass, only the activity network runs again. */
import type { AnalysisSpans } from "../../../result/spans.ts";
import type { Analysis, Recording } from "../../engine.ts";
import type { AnalysisOptions } from "../../options.ts";
import { mapStream } from "../../ordered-task-queue.ts";
import type { JobContext } from "../../task.ts";
import { extractFeatureChunks } from "../activity/chunks.ts";
import { FILE_LATENCY } from "../latency.ts";
import type { PipelineResources } from "../pipeline.ts";
import { StreamingMasker } from "./masker.ts";
import { EnhancementPlanner } from "./planner.ts";

export async function restoreAnalysis(
  { models, tasks, speakers }: PipelineResources,
  recording: Recording,
  spans: AnalysisSpans,
  options: AnalysisOptions,
  context: JobContext,
): Promise<Analysis> {
  const { contextFrames } = await models.loadActivityNetwork();
  const features = extractFeatureChunks(recording.readBlocks(), FILE_LATENCY, contextFrames);
  const planner = new EnhancementPlanner(recording.bandwidthHz);
  for await (const chunk of mapStream(context, tasks.activity, features)) planner.push(chunk);
  const plan = planner.createPlan(spans, speakers.speakers);
  return { ...spans, createMasker: () => new StreamingMasker(tasks.mask, plan, options.strength, context) };
}
