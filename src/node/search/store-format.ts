/**
 * A file of embeddings: an `.npz` with a JSON manifest, and all `values` and `times` in the manifest's order. A speaker's
 * values are followed by its normalised vector.
 */
import { crc32 } from "node:zlib";
import type { LabelEmbedding } from "../../api/comparison/labels.ts";
import { concatenate } from "../../compute/concatenate.ts";
import type { Embedding, EmbeddingModel } from "../../engines/default/comparison/embeddings.ts";
import { getNormalizedVector, setNormalizedVector } from "../../engines/default/comparison/scoring.ts";
import { VoxsceneError } from "../../errors.ts";
import { iterateNpzChunks, readNpz } from "../../library/npz.ts";
import type { TimeRange } from "../../result/ranges.ts";
import type { AnalysisResult } from "../../result/result.ts";

const STORE_FORMAT_VERSION = 2;

/** The embeddings of one result, and what is needed to determine whether they are current without reading it. */
export interface StoredRecording {
  /** The recording's path as it was given, in printable form. */
  file: string;
  /** The result's path below the output directory, with `/` separators. */
  result: string;
  sha256: string;
  channel: number | null;
  durationSeconds: number;
  /** The recording's absolute path. */
  path: string;
  /** The `channel` and `track` options, as JSON. */
  selection: string;
  /** The size and timestamps of the recording, and of the result. */
  audioStamp: string | undefined;
  resultStamp: string | undefined;
  /** A hash of the result's labels and times. */
  spansSha256: string;
  options: AnalysisResult["options"];
  librarySha256: string | undefined;
  /** The `shard` option of the last run, and the summary in which that run listed the result. */
  shard: string | undefined;
  summaryName: string | undefined;
  labels: LabelEmbedding[];
}

/** `conditions` are the fields of the embedding other than `model` and `values`. */
type EncodedLabel = [
  label: string,
  name: string | null,
  seconds: number,
  timeCount: number,
  valueCount: number,
  conditions: object,
];

interface Manifest {
  formatVersion: number;
  modelId: string;
  recordings: (Omit<StoredRecording, "labels"> & { labels: EncodedLabel[] })[];
}

/** Decodes `ranges` on access, since a search reads those of its best matches only. */
class StoredLabel implements LabelEmbedding {
  readonly label: string;
  readonly name: string | null;
  readonly seconds: number;
  readonly embedding: Embedding;
  readonly #times: ArrayLike<number>;
  readonly #timeOffset: number;
  readonly #timeCount: number;

  constructor(encoded: EncodedLabel, embedding: Embedding, times: ArrayLike<number>, timeOffset: number) {
    this.label = encoded[0];
    this.name = encoded[1];
    this.seconds = encoded[2];
    this.embedding = embedding;
    this.#times = times;
    this.#timeOffset = timeOffset;
    this.#timeCount = encoded[3];
  }

  get ranges(): TimeRange[] {
    const ranges: TimeRange[] = [];
    for (let index = this.#timeOffset; index < this.#timeOffset + this.#timeCount; index += 2)
      ranges.push({ startSeconds: this.#times[index]!, endSeconds: this.#times[index + 1]! });
    return ranges;
  }
}

export function encodeStore(recordings: readonly StoredRecording[], modelId: string): Iterable<Uint8Array> {
  const vectors: Float32Array[] = [];
  const times: number[] = [];
  function encodeLabel({ label, name, seconds, ranges, embedding }: LabelEmbedding): EncodedLabel {
    const { model: _, values, ...conditions } = embedding;
    vectors.push(values);
    if (embedding.kind === "speaker") vectors.push(getNormalizedVector(embedding));
    for (const { startSeconds, endSeconds } of ranges) times.push(startSeconds, endSeconds);
    return [label, name, seconds, 2 * ranges.length, values.length, conditions];
  }
  const manifest: Manifest = {
    formatVersion: STORE_FORMAT_VERSION,
    modelId,
    recordings: recordings.map((recording) => ({ ...recording, labels: recording.labels.map(encodeLabel) })),
  };
  // The first member is aligned, so that it is read without a copy.
  const arrays = {
    values: concatenate(vectors),
    times: Float64Array.from(times),
    manifest: new TextEncoder().encode(JSON.stringify(manifest)),
  };
  return iterateNpzChunks(Object.entries(arrays).map(([name, values]) => [name, { shape: [values.length], values }]));
}

/**
 * Returns `undefined` if the file is from another model or an earlier format.
 * @throws `CANNOT_READ` for a newer format; an Error whose message is a clause if the file is damaged.
 */
export function decodeStore(bytes: Uint8Array, model: EmbeddingModel, name: string): StoredRecording[] | undefined {
  const arrays = readNpz(bytes, crc32);
  function getArray(arrayName: string) {
    if (!arrays[arrayName]) throw new Error(`it lacks the array ${arrayName}`);
    return arrays[arrayName].values;
  }
  const manifest: Manifest = JSON.parse(new TextDecoder().decode(getArray("manifest")));
  if (manifest.formatVersion > STORE_FORMAT_VERSION) {
    const message = `${name} has the newer format ${manifest.formatVersion}. Update voxscene, or delete the file.`;
    throw new VoxsceneError("CANNOT_READ", message);
  }
  if (manifest.formatVersion !== STORE_FORMAT_VERSION || manifest.modelId !== model.id) return undefined;
  const [values, times] = [getArray("values"), getArray("times")];
  let [valueOffset, timeOffset] = [0, 0];
  function readVector(length: number): Float32Array {
    valueOffset += length;
    return values.subarray(valueOffset - length, valueOffset) as Float32Array;
  }
  function decodeLabel(encoded: EncodedLabel): LabelEmbedding {
    const embedding = encoded[5] as Embedding;
    embedding.model = model;
    embedding.values = readVector(encoded[4]);
    if (embedding.kind === "speaker") setNormalizedVector(embedding, readVector(encoded[4]));
    const label = new StoredLabel(encoded, embedding, times, timeOffset);
    timeOffset += encoded[3];
    return label;
  }
  const recordings = manifest.recordings.map((recording) =>
    Object.assign(recording, { labels: recording.labels.map(decodeLabel) }),
  );
  if (valueOffset !== values.length || timeOffset !== times.length)
    throw new Error("the length of values or times differs from the manifest's");
  return recordings;
}
