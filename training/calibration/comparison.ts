/**
 * Replaces `betweenRecordings` in a calibration file by a fit to whole analyses, with real rooms and codecs.
 * `corpus/write_archive.py` writes ARCHIVE_DIRECTORY. Run `npm run generate` before and after.
 * usage: node training/calibration/comparison.ts ARCHIVE_DIRECTORY builtin|MODEL_DIRECTORY CALIBRATION.json
 */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { argmax } from "../../src/compute/lists.ts";
import { type ComparisonSample, fitComparisonCalibration } from "../../src/engines/default/calibration/comparison.ts";
import { toEvidence } from "../../src/engines/default/comparison/embeddings.ts";
import { createAnalyzer, poolEmbeddingsByLabel, type SpanEmbedding } from "../../src/node/index.ts";
import { computeSharedSeconds } from "../../src/result/ranges.ts";

type TrueTurn = [startSeconds: number, endSeconds: number, speaker: string];

const [directory, models, calibrationPath] = process.argv.slice(2) as [string, string, string];
const truth: Record<string, TrueTurn[]> = JSON.parse(readFileSync(join(directory, "turns.json"), "utf8"));
using analyzer = await createAnalyzer({ models });

/** A sample for each label and for each turn, so that the trials span a range of durations. */
async function embedRecording([recording, trueTurns]: [string, TrueTurn[]]): Promise<ComparisonSample[]> {
  const spans: SpanEmbedding[] = [];
  const result = await analyzer.analyze(join(directory, recording), { onEmbeddings: (it) => spans.push(...it) });
  const speakers = [...Map.groupBy(trueTurns, ([, , speaker]) => speaker)].map(([speaker, turns]) => ({
    speaker,
    turns: turns.map(([startSeconds, endSeconds]) => ({ startSeconds, endSeconds })),
  }));
  const sources = [...poolEmbeddingsByLabel(result, spans), ...spans.map((span) => ({ ...span, ranges: [span] }))];
  return sources.flatMap(({ ranges, embedding }) => {
    const { speaker } = speakers[argmax(speakers.map(({ turns }) => computeSharedSeconds(turns, ranges)))]!;
    return embedding.kind === "speaker" ? { speaker, recording, evidence: toEvidence(embedding) } : [];
  });
}

const samples = (await Promise.all(Object.entries(truth).map(embedRecording))).flat();
const calibration = JSON.parse(readFileSync(calibrationPath, "utf8"));
// A preset's calibration contains no embedding of its model.
calibration.betweenRecordings = fitComparisonCalibration(samples, models === "builtin");
writeFileSync(calibrationPath, `${JSON.stringify(calibration, null, 2)}\n`);
