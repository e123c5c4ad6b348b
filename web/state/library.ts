/** The user's library, which IndexedDB keeps and all tabs share, and the demo's, which is in memory. */
import { computed, type Signal, signal } from "@preact/signals";
import { Library, type SourceKind, VoxsceneError } from "../../src/index.ts";
import { readRecord, writeRecord } from "../storage/records.ts";
import { reportError } from "./jobs.ts";
import { activeRecording } from "./recordings.ts";

export const LIBRARY_KEY = "voxscene-library";

export type LibraryChange = (current: Library) => Library | Promise<Library>;

export interface LibraryStore {
  readonly library: Signal<Library>;
  /**
   * Applies `change`, and repeats it if another tab or job changed the library meanwhile.
   * @param isReplacement True if `change` discards the current library, which may then be unreadable.
   */
  update(change: LibraryChange, isReplacement?: boolean): Promise<{ before: Library; after: Library }>;
}

/** True if IndexedDB contains a library that this version cannot open. */
export const isUnreadable = signal(false);
/** The warnings of the latest change to a library. */
export const libraryWarnings = signal<readonly string[]>([]);

let knownRevision: number | undefined;

/** Reloads the user's library if an earlier visit or another tab has stored a different revision. */
export async function refreshLibrary(): Promise<void> {
  const stored = await readRecord<{ bytes: Uint8Array }>(LIBRARY_KEY).catch(() => undefined);
  if (stored?.revision === knownRevision) return;
  let library = Library.empty();
  try {
    if (stored) library = await Library.fromBytes(stored.bytes, "The library in this browser");
    isUnreadable.value = false;
  } catch (error) {
    if (!(error instanceof VoxsceneError)) throw error;
    isUnreadable.value = true;
    reportError(error);
  }
  knownRevision = stored?.revision;
  userStore.library.value = library;
}

export const userStore: LibraryStore = {
  library: signal(Library.empty()),
  async update(change, isReplacement = false) {
    while (true) {
      await refreshLibrary();
      if (isUnreadable.value && !isReplacement)
        throw new Error("The library in this browser is unreadable. Open a library file over it, or delete it.");
      const [before, expectedRevision] = [this.library.value, knownRevision];
      const after = await change(before);
      const record = after.sources.length > 0 ? { bytes: after.toBytes() } : undefined;
      const revision = await writeRecord(LIBRARY_KEY, record, (current) => current === expectedRevision);
      if (revision === null) continue;
      knownRevision = record && revision;
      isUnreadable.value = false;
      this.library.value = after;
      // Without persistent storage, browsers may evict the data when space is low.
      void navigator.storage?.persist();
      return { before, after };
    }
  },
};

export const demoStore: LibraryStore = {
  library: signal(Library.empty()),
  async update(change) {
    while (true) {
      const before = this.library.value;
      const after = await change(before);
      if (this.library.value !== before) continue;
      this.library.value = after;
      return { before, after };
    }
  },
};

export function getLibraryStore(recording: { isDemo: boolean } | null): LibraryStore {
  return recording?.isDemo ? demoStore : userStore;
}

/** The store of the displayed recording. */
export const activeStore = computed(() => getLibraryStore(activeRecording.value));
export const activeLibrary = computed(() => activeStore.value.library.value);

export function listEnrolledNames(kind: SourceKind): string[] {
  return activeLibrary.value.listNames(kind);
}
