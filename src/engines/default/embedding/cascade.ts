/**
 * A cascade for long recordings (Alpaydin and Kaynak, 1998). The built-in speaker model is some 30 times faster than a
 * pretrained one, so it embeds every segment, and the pretrained one only those in doubt: the references. Any other
 * segment takes the mean pretrained embedding of its nearest references.
 */
import { sampleEvenly } from "../../../compute/lists.ts";
import { mapStream } from "../../ordered-task-queue.ts";
import type { JobContext } from "../../task.ts";
import type { CascadeWeights } from "../models.ts";
import type { SegmentBatch } from "../segmentation/segments.ts";
import { computeDot } from "../vectors.ts";
import { computeLogLikelihoodRatio } from "./calibration.ts";
import { poolEvidence, type SpeakerEvidence } from "./embedder.ts";
import type { AudioBatch, EmbeddingTask } from "./task.ts";

/** Five minutes of a file. Each group has its own references, and the first is embedded in full. */
const GROUP_BATCH_COUNT = 10;
/** The doubts are assessed again after this many new references. */
const ROUND_SEGMENT_COUNT = 8;
const NEIGHBOUR_COUNT = 3;
const MIN_NEIGHBOUR_SECONDS = 1.5;
/** For the built-in model: the segment against its neighbours together. */
const MIN_MATCH_LOG_RATIO = 1;
/** For the pretrained model: each neighbour against the others. It fails where the built-in model confuses speakers. */
const MIN_AGREEMENT_LOG_RATIO = 1;

interface Item {
  builtIn: SpeakerEvidence;
  /** Defined for a reference. */
  pretrained?: SpeakerEvidence;
}

/** The pretrained embedding of `item`, or the one that its neighbours imply; `undefined` if that is in doubt. */
function inferEmbedding({ builtIn, pretrained }: Item, items: readonly Item[], weights: CascadeWeights) {
  if (pretrained) return pretrained.embedding;
  const neighbours = items
    .filter((item) => item.pretrained && item.builtIn.seconds >= MIN_NEIGHBOUR_SECONDS)
    .filter((item) => item.builtIn.narrowbandFraction === builtIn.narrowbandFraction)
    .map((item) => ({ ...item, cosine: computeDot(item.builtIn.embedding, builtIn.embedding) }))
    .sort((first, second) => second.cosine - first.cosine)
    .slice(0, NEIGHBOUR_COUNT);
  if (neighbours.length < NEIGHBOUR_COUNT) return undefined;
  const match = poolEvidence(neighbours.map((item) => item.builtIn));
  if (computeLogLikelihoodRatio(weights.builtIn, match, builtIn) < MIN_MATCH_LOG_RATIO) return undefined;
  const clips = neighbours.map((item) => item.pretrained!);
  const logRatios = clips.map((clip, index) =>
    computeLogLikelihoodRatio(weights.pretrained, poolEvidence(clips.toSpliced(index, 1)), clip),
  );
  return Math.min(...logRatios) < MIN_AGREEMENT_LOG_RATIO ? undefined : poolEvidence(clips).embedding;
}

async function embedGroup(
  context: JobContext,
  task: EmbeddingTask,
  group: readonly AudioBatch[],
  weights: CascadeWeights,
): Promise<SegmentBatch<SpeakerEvidence>> {
  const { firstOpenFrame } = group.at(-1)!;
  const embedSegments = async (segments: AudioBatch["segments"], isBuiltIn: boolean) => {
    const batches = segments.map((segment) => ({ segments: [segment], firstOpenFrame, isBuiltIn }));
    return (await context.map(task, batches)).flatMap((batch) => batch.segments);
  };
  const inputs = group.flatMap(({ segments }) => segments);
  const segments = await embedSegments(inputs, true);
  const items = segments.map((builtIn): Item => ({ builtIn }));
  for (;;) {
    const embeddings = items.map((item) => inferEmbedding(item, items, weights));
    const indices = sampleEvenly(
      [...items.keys()].filter((index) => !embeddings[index]),
      ROUND_SEGMENT_COUNT,
    );
    if (indices.length === 0)
      return {
        segments: segments.map((segment, index) => ({
          ...segment,
          embedding: embeddings[index]!,
          isInferred: !items[index]!.pretrained,
        })),
        firstOpenFrame,
      };
    const references = await embedSegments(
      indices.map((index) => inputs[index]!),
      false,
    );
    for (const index of indices) items[index]!.pretrained = references.shift()!;
  }
}

/** Leaves `batches` open. */
async function* takeGroup(batches: AsyncIterator<AudioBatch>): AsyncGenerator<AudioBatch> {
  for (let count = 0; count < GROUP_BATCH_COUNT; count++) {
    const { done, value } = await batches.next();
    if (done) return;
    yield value;
  }
}

/** Yields every segment of a file, in order, with an embedding of the pretrained model. */
export async function* embedInCascade(
  context: JobContext,
  task: EmbeddingTask,
  batches: AsyncGenerator<AudioBatch>,
  weights: CascadeWeights,
): AsyncGenerator<SegmentBatch<SpeakerEvidence>> {
  try {
    yield* mapStream(context, task, takeGroup(batches));
    for (;;) {
      const group = await Array.fromAsync(takeGroup(batches));
      if (group.length === 0) return;
      yield await embedGroup(context, task, group, weights);
    }
  } finally {
    await batches.return(undefined);
  }
}
