/**
 * The library file format: an `.npz` with a JSON `manifest` and, for each source, `<index>/audio` and
 * `<index>/<engine>/<array>`. Later versions must remain able to read it.
 */

import * as z from "zod";
import { sum, sumBy } from "../compute/lists.ts";
import { VoxsceneError } from "../errors.ts";
import { isSourceName } from "./names.ts";
import { iterateNpzChunks, type NpzMember, openNpz, type ShapedArray } from "./npz.ts";
import { type Clip, ENGINE_NAMES, type EngineName, type FloatArray, type Source } from "./source.ts";
import type { Archive } from "./zip.ts";

const FORMAT = "voxscene-library";
const FORMAT_VERSION = 1;
export const MAX_SOURCES = 1000;
const MAX_LIBRARY_BYTES = 2e9;
/** Well above the size of any valid array, including the manifest of `MAX_SOURCES` sources. */
const MAX_MEMBER_BYTES = 64e6;

export interface LibraryContents {
  sources: readonly Source[];
  /** The options that each engine last learnt with. */
  learning: Partial<Record<EngineName, Record<string, unknown>>>;
}

const engineNameSchema = z.enum(ENGINE_NAMES);
const headerSchema = z.object({ format: z.literal(FORMAT), formatVersion: z.int().min(1) });
const storedClipSchema = z.object({
  sampleCount: z.int().min(1),
  bandwidthHz: z.number().positive().max(8000),
  recording: z.string().optional(),
});
const storedSourceSchema = z.object({
  kind: z.enum(["speaker", "noise"]),
  name: z.string().refine(isSourceName),
  checksum: z.int(),
  clips: z.array(storedClipSchema).min(1),
  learnt: z.partialRecord(engineNameSchema, z.object({ recipe: z.string(), arrays: z.array(z.string()) })),
});
const manifestSchema = headerSchema.extend({
  learning: z.partialRecord(engineNameSchema, z.record(z.string(), z.unknown())),
  sources: z
    .array(storedSourceSchema)
    .max(MAX_SOURCES)
    .refine((sources) => new Set(sources.map(({ kind, name }) => kind + name)).size === sources.length),
});

function createLibrarySizeError(fileName: string, byteCount: number): VoxsceneError {
  const rule = `the maximum is ${MAX_LIBRARY_BYTES / 1e6} MB per library and ${MAX_MEMBER_BYTES / 1e6} MB per array`;
  const message = `${fileName} unpacks to ${Math.ceil(byteCount / 1e6)} MB; ${rule}. Use a smaller library.`;
  return new VoxsceneError("LIMIT_EXCEEDED", message);
}

export function checkLibrarySize(fileName: string, byteCount: number): void {
  if (byteCount > MAX_LIBRARY_BYTES) throw createLibrarySizeError(fileName, byteCount);
}

function joinClips(clips: readonly Clip[], sampleCount: number): ShapedArray {
  const values = new Int16Array(sampleCount);
  let offset = 0;
  for (const { samples } of clips) {
    values.set(samples, offset);
    offset += samples.length;
  }
  return { shape: [sampleCount], values };
}

/** Reads one source at a time. The manifest is last, since it describes what was read. */
function* iterateArrays({ sources, learning }: LibraryContents): Generator<[string, ShapedArray]> {
  const stored: z.input<typeof storedSourceSchema>[] = [];
  for (const [index, { kind, name, sampleCount, checksum, readClips, learnt }] of sources.entries()) {
    const clips = readClips();
    yield [`${index}/audio`, joinClips(clips, sampleCount)];
    const engines: Record<string, { recipe: string; arrays: string[] }> = {};
    for (const [engine, { recipe, readArrays }] of Object.entries(learnt)) {
      const arrays = readArrays();
      for (const [key, array] of Object.entries(arrays)) yield [`${index}/${engine}/${key}`, array];
      engines[engine] = { recipe, arrays: Object.keys(arrays) };
    }
    const storedClips = clips.map(({ samples, bandwidthHz, recording }) => ({
      sampleCount: samples.length,
      bandwidthHz,
      recording,
    }));
    stored.push({ kind, name, checksum, clips: storedClips, learnt: engines });
  }
  const manifest = { format: FORMAT, formatVersion: FORMAT_VERSION, learning, sources: stored };
  const values = new TextEncoder().encode(JSON.stringify(manifest));
  yield ["manifest", { shape: [values.length], values }];
}

/** Yields the library's file in chunks, so that a writer need not hold all of it. */
export function* encodeLibrary(contents: LibraryContents): Generator<Uint8Array> {
  let byteCount = 0;
  for (const chunk of iterateNpzChunks(iterateArrays(contents))) {
    byteCount += chunk.length;
    checkLibrarySize("The library", byteCount);
    yield chunk;
  }
}

class LibraryReader {
  readonly #fileName: string;
  readonly #members: Map<string, NpzMember>;

  constructor(archive: Archive, fileName: string) {
    this.#fileName = fileName;
    this.#members = this.#wrapErrors(() => openNpz(archive));
    const sizes = [...this.#members.values()].map(({ byteCount }) => byteCount);
    const byteCount = sum(sizes);
    if (byteCount > MAX_LIBRARY_BYTES || sizes.some((size) => size > MAX_MEMBER_BYTES)) {
      throw createLibrarySizeError(fileName, byteCount);
    }
  }

  readContents(): LibraryContents {
    const { sources, learning } = this.#wrapErrors(() => this.#readManifest());
    return { learning, sources: sources.map((source, index) => this.#readSource(source, index)) };
  }

  #wrapErrors<Value>(read: () => Value, remedy = "Restore it, or train it again."): Value {
    try {
      return read();
    } catch (cause) {
      if (cause instanceof VoxsceneError) throw cause;
      const reason =
        cause instanceof z.ZodError ? "its manifest does not match the library schema" : (cause as Error).message;
      const message = `${this.#fileName} is corrupt or is not a voxscene library: ${reason}. ${remedy}`;
      throw new VoxsceneError("DAMAGED_LIBRARY", message, { cause });
    }
  }

  #readArray<Values>(name: string, type: new () => Values): { shape: number[]; values: Values } {
    const array = this.#members.get(name)?.read();
    if (array?.values instanceof type) return { shape: array.shape, values: array.values };
    throw new Error(`it has no ${name} array`);
  }

  #readManifest(): z.output<typeof manifestSchema> {
    const json = JSON.parse(new TextDecoder().decode(this.#readArray("manifest", Uint8Array).values));
    const { formatVersion } = headerSchema.parse(json);
    if (formatVersion > FORMAT_VERSION) {
      const rule = `this version of voxscene reads up to ${FORMAT_VERSION}`;
      const message = `${this.#fileName} has the newer format ${formatVersion}; ${rule}. Update voxscene.`;
      throw new VoxsceneError("NEWER_LIBRARY", message);
    }
    return manifestSchema.parse(json);
  }

  #readSource({ kind, name, checksum, clips, learnt }: z.output<typeof storedSourceSchema>, index: number): Source {
    const sampleCount = sumBy(clips, (clip) => clip.sampleCount);
    const readClips = (): Clip[] => {
      const { values } = this.#readArray(`${index}/audio`, Int16Array);
      if (values.length !== sampleCount) throw new Error(`the audio length of ${name} does not match the manifest`);
      let end = 0;
      return clips.map(({ sampleCount, ...metadata }) => {
        end += sampleCount;
        return { samples: values.subarray(end - sampleCount, end), ...metadata };
      });
    };
    const engines = Object.entries(learnt).map(([engine, { recipe, arrays }]) => {
      const read = (key: string): [string, FloatArray] => [
        key,
        this.#readArray(`${index}/${engine}/${key}`, Float32Array),
      ];
      const remedy = 'Run "voxscene library relearn" to learn the array again from the stored audio.';
      const readArrays = () => this.#wrapErrors(() => Object.fromEntries(arrays.map(read)), remedy);
      return [engine, { recipe, readArrays }];
    });
    return {
      kind,
      name,
      sampleCount,
      checksum,
      readClips: () => this.#wrapErrors(readClips),
      learnt: Object.fromEntries(engines),
    };
  }
}

/** Reads only the manifest; arrays load lazily. `fileName` is the file's name in error messages. */
export function decodeLibrary(archive: Archive, fileName: string): LibraryContents {
  return new LibraryReader(archive, fileName).readContents();
}
