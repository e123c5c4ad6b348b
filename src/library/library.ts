import { joinBytes } from "../audio/bytes.ts";
import { ANALYSIS_RATE_HZ } from "../dsp/framing.ts";
import { VoxsceneError } from "../errors.ts";
import { decodeLibrary, encodeLibrary, type LibraryContents } from "./format.ts";
import { checkNameIsDistinct, cleanSourceName, normalizeSourceName } from "./names.ts";
import type { Source, SourceKind } from "./source.ts";
import type { Archive } from "./zip.ts";

const SLICE_BYTES = 2 ** 16;

/** An enrolled speaker or noise class. */
export interface SourceSummary {
  kind: SourceKind;
  name: string;
  /** The duration of its stored audio. */
  seconds: number;
}

/** Speakers first, then by name in code unit order, which is locale-independent. */
function compareSources(first: Source, second: Source): number {
  if (first.kind !== second.kind) return first.kind === "speaker" ? -1 : 1;
  return first.name < second.name ? -1 : 1;
}

/**
 * Enrolled speakers and noise classes: their audio and learnt arrays. A library is immutable; `enroll`, `rename` and
 * `remove` each return a new one.
 */
export class Library {
  /** @internal */
  readonly contents: LibraryContents;
  readonly #archive: Archive | undefined;
  #bytes: Uint8Array<ArrayBuffer> | undefined;

  private constructor(contents: LibraryContents, archive?: Archive, bytes?: Uint8Array<ArrayBuffer>) {
    this.contents = { ...contents, sources: contents.sources.toSorted(compareSources) };
    this.#archive = archive;
    this.#bytes = bytes;
  }

  /** A library with no sources. */
  static empty(): Library {
    return new Library({ sources: [], learning: {} });
  }

  /**
   * Opens the bytes of a library file. They are retained, not copied, and must not be mutated.
   * @param name The file's name in error messages.
   * @throws `DAMAGED_LIBRARY`, `NEWER_LIBRARY` or `LIMIT_EXCEEDED`.
   */
  static async fromBytes(bytes: Uint8Array | ArrayBuffer, name = "The library"): Promise<Library> {
    const view = (ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes)) as Uint8Array<ArrayBuffer>;
    return new Library(decodeLibrary(view, name), view, view);
  }

  /** Reads `archive` on demand, so it must stay readable while the library is in use. @internal */
  static fromArchive(archive: Archive, name: string): Library {
    return new Library(decodeLibrary(archive, name), archive);
  }

  /** Speakers, then noises, each sorted by name. */
  get sources(): SourceSummary[] {
    return this.contents.sources.map(({ kind, name, sampleCount }) => ({
      kind,
      name,
      seconds: sampleCount / ANALYSIS_RATE_HZ,
    }));
  }

  /** Returns the library's `.npz` file. The library retains the bytes, so they must not be mutated. */
  toBytes(): Uint8Array<ArrayBuffer> {
    this.#bytes ??= joinBytes([...encodeLibrary(this.contents)]);
    return this.#bytes;
  }

  /** Yields the file that the library was opened from, or else `toBytes`, in slices. @internal */
  *iterateSlices(): Generator<Uint8Array> {
    const archive = this.#archive ?? this.toBytes();
    for (let start = 0; start < archive.length; start += SLICE_BYTES)
      yield archive.subarray(start, start + SLICE_BYTES);
  }

  /** @throws `SOURCE_NOT_FOUND`, or `SOURCE_EXISTS` if `newName`, in any case, is already enrolled. */
  rename(kind: SourceKind, name: string, newName: string): Library {
    const source = this.#getSource(kind, name);
    const storedName = normalizeSourceName(newName);
    const others = this.remove(kind, name);
    const existing = others.find(kind, storedName);
    if (existing) {
      const message = `A ${kind} named "${existing.name}" is already enrolled. Remove it first, or choose another name.`;
      throw new VoxsceneError("SOURCE_EXISTS", message);
    }
    checkNameIsDistinct(kind, storedName, others.listNames(kind));
    return others.with([{ ...source, name: storedName }]);
  }

  /** The library without a source and its audio. @throws `SOURCE_NOT_FOUND`. */
  remove(kind: SourceKind, name: string): Library {
    const source = this.#getSource(kind, name);
    return new Library({ ...this.contents, sources: this.contents.sources.filter((other) => other !== source) });
  }

  /** An exact match comes first, since version 0.1.0 stored names with invisible characters. @internal */
  find(kind: SourceKind, name: string): Source | undefined {
    const sources = this.contents.sources.filter((source) => source.kind === kind);
    const exactMatch = sources.find((source) => source.name === name);
    if (exactMatch) return exactMatch;
    const storedName = normalizeSourceName(name);
    return (
      sources.find((source) => source.name === storedName) ??
      sources.find((source) => cleanSourceName(source.name) === storedName)
    );
  }

  /** @internal */
  listNames(kind: SourceKind): string[] {
    return this.contents.sources.flatMap((source) => (source.kind === kind ? source.name : []));
  }

  /** Omits the learnt arrays that fail their checksum, so that they are learnt again from the audio. @internal */
  withoutDamagedArrays(): Library {
    const isReadable = ([, { readArrays }]: [string, { readArrays(): unknown }]) => {
      try {
        return Boolean(readArrays());
      } catch {
        return false;
      }
    };
    return this.with(
      this.contents.sources.map((source) => ({
        ...source,
        learnt: Object.fromEntries(Object.entries(source.learnt).filter(isReadable)),
      })),
    );
  }

  /** Adds `sources`, replacing any with the same kind and name. @internal */
  with(sources: readonly Source[], learning: LibraryContents["learning"] = {}): Library {
    const byKey = new Map([...this.contents.sources, ...sources].map((source) => [source.kind + source.name, source]));
    return new Library({ sources: [...byKey.values()], learning: { ...this.contents.learning, ...learning } });
  }

  #getSource(kind: SourceKind, name: string): Source {
    const source = this.find(kind, name);
    if (source) return source;
    const message = `No ${kind} named "${name}" is enrolled. List the library's sources to see the valid names.`;
    throw new VoxsceneError("SOURCE_NOT_FOUND", message);
  }
}
