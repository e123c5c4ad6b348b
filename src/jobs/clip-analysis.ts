/** Analyses the clips that are being added to a source: whose they seem to be, and whether a second person speaks. */
import { concatenate } from "../compute/concatenate.ts";
import { sumBy } from "../compute/lists.ts";
import type { LearntSource } from "../engines/engine.ts";
import { ENGINES } from "../engines/index.ts";
import { learningOptions } from "../engines/options.ts";
import type { JobContext } from "../engines/task.ts";
import { toClips } from "../library/clips.ts";
import { type Clip, type SourceKind, toFloatSamples } from "../library/source.ts";
import { computeCoveredSeconds, getDuration, uniteRanges } from "../result/ranges.ts";
import type { Span } from "../result/spans.ts";
import { type AudioWindow, analyzeWindow, sliceWindow } from "./cleaning.ts";

/** A second speaker has at least this duration and this fraction of the speech. */
const MIN_SECOND_SPEAKER = { seconds: 3, fraction: 0.1 };
/** A cluster is a second speaker only if its probability of being the first is below this. */
const MAX_SAME_SPEAKER_PROBABILITY = 0.3;

export interface ClipFindings {
  /** The mean probability of each source that is a candidate; `undefined` if the clips have no span. */
  scores: Map<string, number> | undefined;
  /** The talk time of a second speaker, or 0. */
  secondSpeakerSeconds: number;
}

/** Returns each candidate's mean score, weighted by duration. */
function computeMeanScores(spans: readonly Span[]): ClipFindings["scores"] {
  const totalSeconds = sumBy(spans, getDuration);
  const scores = new Map<string, number>();
  for (const span of spans) {
    for (const { name, score } of span.candidates) {
      scores.set(name, (scores.get(name) ?? 0) + (score * getDuration(span)) / totalSeconds);
    }
  }
  return spans.length > 0 ? scores : undefined;
}

/**
 * Clustering assumes one recording, so it often splits one person's clips. The second largest cluster is therefore
 * verified against an enrolment of the largest, as a later recording would be.
 */
async function measureSecondSpeaker(window: AudioWindow, turns: readonly Span[], context: JobContext): Promise<number> {
  const clusters = [...Map.groupBy(turns, ({ label }) => label).values()].map((cluster) => uniteRanges(cluster));
  const [main = [], other = []] = clusters.sort(
    (first, second) => computeCoveredSeconds(second) - computeCoveredSeconds(first),
  );
  const seconds = computeCoveredSeconds(other);
  if (seconds < Math.max(MIN_SECOND_SPEAKER.seconds, MIN_SECOND_SPEAKER.fraction * computeCoveredSeconds(turns)))
    return 0;
  const source = { kind: "speaker", name: "main" } as const;
  const clips = toClips(sliceWindow(window, main), window.bandwidthHz);
  const arrays = await ENGINES.default.learn({ ...source, clips }, learningOptions.parse({}), []);
  const otherWindow = { ...window, samples: concatenate(sliceWindow(window, other)) };
  const analysis = await analyzeWindow(otherWindow, context, [{ ...source, arrays }]);
  const probability = computeMeanScores(analysis.turns)?.get(source.name) ?? 1;
  return probability < MAX_SAME_SPEAKER_PROBABILITY ? seconds : 0;
}

/** Fetches its input through `services` at run time, so that queued jobs do not retain it. */
export async function analyzeClips(
  kind: SourceKind,
  context: JobContext,
  services: { read(): Promise<{ clips: Clip[]; sources: LearntSource[] }> },
): Promise<ClipFindings> {
  const { clips, sources } = await services.read();
  const bandwidthHz = Math.min(...clips.map((clip) => clip.bandwidthHz));
  const window = { startSeconds: 0, samples: concatenate(clips.map(toFloatSamples)), bandwidthHz };
  const { turns, backgrounds } = await analyzeWindow(window, context, sources);
  if (kind === "noise") return { scores: computeMeanScores(backgrounds), secondSpeakerSeconds: 0 };
  return { scores: computeMeanScores(turns), secondSpeakerSeconds: await measureSecondSpeaker(window, turns, context) };
}
