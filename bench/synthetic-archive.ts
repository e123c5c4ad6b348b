/**
 * An output directory as the shards of `link` leave it, without the hours of analysis: placeholder recordings, results
 * with three speakers each, and random embeddings in which speakers and noise classes recur.
 */
import { hash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { LabelEmbedding } from "../src/api/comparison/labels.ts";
import { Random } from "../src/compute/random.ts";
import { FEATURE_COUNT } from "../src/engines/default/backgrounds/statistics.ts";
import type { Embedding } from "../src/engines/default/comparison/embeddings.ts";
import { addScaled, computeDot, toUnitVector } from "../src/engines/default/vectors.ts";
import { describeLocation } from "../src/node/archive/recording-location.ts";
import { serializeResult } from "../src/node/archive/stored-result.ts";
import { createAnalyzer, type SpanEmbedding } from "../src/node/index.ts";
import { computeSpansSha256 } from "../src/node/search/indexer.ts";
import { getFileStamp } from "../src/node/search/store.ts";
import { encodeStore, type StoredRecording } from "../src/node/search/store-format.ts";
import { computeCoveredSeconds } from "../src/result/ranges.ts";
import { completeResult } from "../src/result/result.ts";

export const SPEAKERS_PER_RECORDING = 3;
export const SHARD_COUNT = 4;
const TURN_COUNT = 24;
const TURN_SECONDS = 5;
/** The session's standard deviation, relative to that between sources. */
const SESSION_RATIO = 0.6;

/** A few sources are in hundreds of recordings, and most in one or two. */
function drawSource(random: Random, sourceCount: number): number {
  return Math.floor(sourceCount * random.uniform() ** 3);
}

function synthesizeEmbedding(template: Embedding, source: number, session: Random): Embedding {
  const identity = new Random(source + 1);
  const drawOffset = () => identity.normal() + SESSION_RATIO * session.normal();
  if (template.kind === "speaker") {
    // Scoring subtracts the model's mean embedding, so without it all speakers would be alike.
    const centre = Float32Array.from(
      template.model.calibration.betweenRecordings?.centres?.[0] ?? template.values.map(() => 0),
    );
    const offsetNorm = Math.sqrt(1 - computeDot(centre, centre));
    return { ...template, values: toUnitVector(addScaled(centre, toUnitVector(centre.map(drawOffset)), offsetNorm)) };
  }
  const values = template.values.slice();
  for (let feature = 0; feature < FEATURE_COUNT; feature++)
    values[feature]! += 1.5 * Math.sqrt(values[FEATURE_COUNT + feature]!) * drawOffset();
  return { ...template, values };
}

/** Writes `audio/` and `out/` in `directory`. The recording at `templatePath` supplies the provenance and the model. */
export async function writeSyntheticArchive(directory: string, recordingCount: number, templatePath: string) {
  using analyzer = await createAnalyzer();
  const spans: SpanEmbedding[] = [];
  const template = await analyzer.analyze(templatePath, { onEmbeddings: (embeddings) => spans.push(...embeddings) });
  const [speaker, noise] = [spans[0]!.embedding, spans.at(-1)!.embedding];
  const durationSeconds = TURN_COUNT * TURN_SECONDS;
  const turns = Array.from({ length: TURN_COUNT }, (_, index) => ({
    ...template.turns[0]!,
    startSeconds: index * TURN_SECONDS + 0.123,
    endSeconds: (index + 1) * TURN_SECONDS - 0.456,
    label: `voice-${(index % SPEAKERS_PER_RECORDING) + 1}`,
  }));
  const backgrounds = [{ ...template.backgrounds[0]!, startSeconds: 0, endSeconds: durationSeconds }];
  const [audioDirectory, out] = [join(directory, "audio"), join(directory, "out")];
  for (const path of [audioDirectory, out]) mkdirSync(path, { recursive: true });

  const random = new Random(0);
  function createLabel([label, ranges]: [string, { startSeconds: number; endSeconds: number }[]]): LabelEmbedding {
    const seconds = computeCoveredSeconds(ranges);
    const embedding = label.startsWith("voice")
      ? synthesizeEmbedding({ ...speaker, seconds }, drawSource(random, 2 * recordingCount), random)
      : synthesizeEmbedding(noise, drawSource(random, recordingCount / 5), random);
    return { label, name: null, seconds, ranges, embedding };
  }
  const recordings = Array.from({ length: recordingCount }, (_, index): StoredRecording => {
    const [path, resultPath] = [join(audioDirectory, `${index}.wav`), join(out, `${index}.json`)];
    writeFileSync(path, String(index));
    const sha256 = hash("sha256", String(index));
    const input = { ...template.input, name: basename(path), sha256, durationSeconds };
    const result = completeResult({ ...template, input, turns, backgrounds });
    const files = { ...describeLocation(resultPath, path, sha256), outputs: {}, hashes: {} };
    writeFileSync(resultPath, serializeResult({ ...result, files }).text);
    return {
      ...{ file: path, result: basename(resultPath), sha256, channel: null, durationSeconds, path },
      ...{ selection: "[null,null]", audioStamp: getFileStamp(path), resultStamp: getFileStamp(resultPath) },
      ...{ spansSha256: computeSpansSha256(result), options: result.options, librarySha256: undefined },
      ...{ shard: `${(index % SHARD_COUNT) + 1}/${SHARD_COUNT}`, summaryName: undefined },
      labels: [...Map.groupBy([...turns, ...backgrounds], ({ label }) => label)].map(createLabel),
    };
  });
  for (const [shard, members] of Map.groupBy(recordings, ({ shard }) => shard!)) {
    const path = join(out, `voxscene-embeddings-${shard.replace("/", "-of-")}.npz`);
    writeFileSync(path, Buffer.concat([...encodeStore(members, speaker.model.id)]));
  }
  return { audioDirectory, out };
}
