/** Live analysis in a worker. */
import { openLiveAudio } from "../audio/live.ts";
import { getArrayEncoding, type RawPcm } from "../audio/raw.ts";
import { toRecording } from "../audio/recording.ts";
import type { LoadedEngine } from "../engines/engine.ts";
import type { AnalysisOptions, LearningOptions } from "../engines/options.ts";
import { VoxsceneError } from "../errors.ts";
import type { LiveEvent } from "../result/spans.ts";

type Chunk = Uint8Array | Int16Array | Float32Array;

export interface LiveInput {
  /** The format of input without a WAV header. */
  raw: RawPcm | undefined;
  channel: number | undefined;
}

export interface LiveRequest extends LiveInput {
  learning: LearningOptions;
  options: AnalysisOptions;
}

export interface LiveReader {
  /** `undefined` at the end of the stream. */
  read(): Promise<Chunk | undefined>;
}

export interface LiveServices extends LiveReader {
  emit(event: LiveEvent): Promise<void>;
}

async function* readBytes(first: Chunk | undefined, services: LiveReader): AsyncGenerator<Uint8Array> {
  for (let chunk = first; chunk !== undefined; chunk = await services.read()) {
    if (!ArrayBuffer.isView(chunk)) {
      throw new VoxsceneError(
        "INVALID_INPUT",
        "A chunk of live audio is not a typed array. Pass Uint8Array, Int16Array or Float32Array chunks.",
      );
    }
    yield new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  }
}

/** The type of the first chunk takes precedence over the encoding in `raw`. */
export async function openLiveInput(raw: RawPcm | undefined, services: LiveReader, maxBlockSeconds?: number) {
  const first = await services.read();
  const format = raw && { ...raw, encoding: getArrayEncoding(first) ?? raw.encoding };
  return await openLiveAudio(readBytes(first, services), "The live audio", format, maxBlockSeconds);
}

export async function analyzeStream(
  engine: LoadedEngine,
  { options, raw, channel }: LiveRequest,
  services: LiveServices,
) {
  if (!engine.listen)
    throw new VoxsceneError(
      "INVALID_OPTION",
      'engine is "paper"; listen requires engine "default". Omit the engine option.',
    );
  await using source = (await openLiveInput(raw, services)).source;
  for await (const event of engine.listen(toRecording(source, channel), options)) await services.emit(event);
}
