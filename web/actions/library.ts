/** Commands that change a library. Each is a step of the history, and carries renames into every review. */
import { checkLibrary, Library, type LibraryWarning, type SourceSummary } from "../../src/index.ts";
import { parseName } from "../model/identity.ts";
import { applyRenames, findRenames, getLibraryKey } from "../model/renames.ts";
import type { Review } from "../model/review.ts";
import { loadSetupOptions } from "../state/analyzers.ts";
import { requestConfirmation } from "../state/confirmation.ts";
import { forgetLibrary, pushStep, type Step } from "../state/history.ts";
import { type JobControls, runJob, statusMessage } from "../state/jobs.ts";
import {
  activeStore,
  getLibraryStore,
  isUnreadable,
  type LibraryChange,
  type LibraryStore,
  libraryWarnings,
  refreshLibrary,
  userStore,
} from "../state/library.ts";
import { activeRecording, type Recording, recordings } from "../state/recordings.ts";
import { initialSettings } from "../state/settings.ts";
import { renameInStoredReviews } from "../storage/reviews.ts";
import { SOURCE_NOUNS, toPageWording } from "../wording.ts";
import { analyzeAgain } from "./analysis.ts";

const MAX_LISTED_NAMES = 12;
const UNDO_NOTE = "Undo reverses it until this tab is closed or reloaded.";

function listRecordings(store: LibraryStore): Recording[] {
  return recordings.value.filter((recording) => getLibraryStore(recording) === store);
}

/** Returns the previous library and reviews. */
export async function updateLibrary(store: LibraryStore, change: LibraryChange, isReplacement = false) {
  const { before, after } = await store.update(change, isReplacement);
  const reviews = new Map<Recording, Review>(listRecordings(store).map((open) => [open, open.review.value]));
  const renames = findRenames(before, after);
  if (renames) {
    for (const [recording, review] of reviews) recording.review.value = applyRenames(review, renames);
    const openKeys = [...reviews.keys()].map(({ key }) => key);
    if (store === userStore) await renameInStoredReviews(renames, openKeys);
  }
  return { before, reviews };
}

/** Reads the library that another tab stored. That tab renames the stored reviews. */
export async function adoptRemoteLibrary(): Promise<void> {
  const before = userStore.library.value;
  forgetLibrary(userStore);
  await refreshLibrary();
  libraryWarnings.value = [];
  const renames = findRenames(before, userStore.library.value);
  for (const { review, saveError } of listRecordings(userStore)) {
    if (renames && saveError.value) review.value = applyRenames(review.value, renames);
  }
}

export interface LibraryCommand {
  store: LibraryStore;
  /** The job's title, and the step's description. */
  title: string;
  description: string;
  isReplacement?: boolean;
  change(current: Library, controls: JobControls): Library | Promise<Library>;
  /** Changes to reviews that are part of the same step. */
  onChanged?(): void;
}

/** Analyses the displayed recording again if the library's audio has changed. Returns false on failure or cancellation. */
export async function runLibraryCommand(command: LibraryCommand): Promise<boolean> {
  const { store, title, description, isReplacement, change, onChanged } = command;
  let isDone = false;
  libraryWarnings.value = [];
  await runJob(title, async (controls) => {
    const { before, reviews } = await updateLibrary(store, (current) => change(current, controls), isReplacement);
    const step: Step = { description, reviews, library: { store, library: before } };
    pushStep(step);
    onChanged?.();
    statusMessage.value = description;
    isDone = true;
    const recording = activeRecording.value;
    const isAudioChanged = getLibraryKey(before) !== getLibraryKey(store.library.value);
    if (recording && reviews.has(recording) && isAudioChanged) void analyzeAgain(recording, undefined, step);
  });
  return isDone;
}

export function showWarnings(warnings: readonly LibraryWarning[]): void {
  // The library panel shows LITTLE_AUDIO permanently.
  const messages = warnings.flatMap(({ code, message }) => (code === "LITTLE_AUDIO" ? [] : toPageWording(message)));
  libraryWarnings.value = [...new Set(messages)];
}

export function renameSource({ kind, name }: SourceSummary, text: string): Promise<boolean> {
  const newName = parseName(text, []);
  return runLibraryCommand({
    store: activeStore.value,
    title: `Renaming ${name}`,
    description: `Renamed ${name} to ${newName} in the library`,
    change: (current) => current.rename(kind, name, newName),
  });
}

export async function removeSource({ kind, name }: SourceSummary): Promise<void> {
  const store = activeStore.value;
  const text = `This ${SOURCE_NOUNS[kind]}’s audio leaves the library too. ${UNDO_NOTE}`;
  if (!(await requestConfirmation({ title: `Remove ${name}?`, text, action: "Remove" }))) return;
  const description = `Removed ${name} from the library`;
  await runLibraryCommand({
    store,
    title: `Removing ${name}`,
    description,
    change: (current) => current.remove(kind, name),
  });
}

/** Lists the sources of the user's library whose audio `replacement` lacks. Returns `""` if there are none. */
function listLostNames(replacement: Library): string {
  const keptChecksums = new Set(replacement.contents.sources.map(({ checksum }) => checksum));
  const names = userStore.library.value.contents.sources
    .filter(({ checksum }) => !keptChecksums.has(checksum))
    .map(({ kind, name }) => (replacement.find(kind, name) ? `the present audio of ${name}` : name));
  const omittedCount = names.length - MAX_LISTED_NAMES;
  return new Intl.ListFormat("en-GB").format(
    names.slice(0, MAX_LISTED_NAMES).concat(omittedCount > 0 ? `${omittedCount} more` : []),
  );
}

/** Replaces the user's library after a confirmation that names what is lost, which is repeated if that changes. */
async function replaceLibrary(
  replacement: Library,
  action: "Replace" | "Delete",
  description: string,
): Promise<boolean> {
  const title = `${action} the library?`;
  await refreshLibrary();
  const confirmed = userStore.library.value;
  const lostNames = listLostNames(replacement);
  const text = isUnreadable.value
    ? "The library in this browser is unreadable, and will be erased. This cannot be undone."
    : `This erases ${lostNames} from this browser. Save the library first to keep a copy. ${UNDO_NOTE}`;
  if ((lostNames || isUnreadable.value) && !(await requestConfirmation({ title, text, action }))) return false;
  await refreshLibrary();
  if (userStore.library.value !== confirmed) return replaceLibrary(replacement, action, description);
  const change = (current: Library) => {
    if (current !== confirmed) throw new Error("Another tab changed the library meanwhile. Try again.");
    return replacement;
  };
  return runLibraryCommand({
    store: userStore,
    title: "Storing the library",
    description,
    isReplacement: true,
    change,
  });
}

/** Every array of the file is verified before it replaces anything. */
export async function openLibraryFile(file: File): Promise<void> {
  const opened = await runJob(`Checking ${file.name}`, async (controls) => {
    const library = await Library.fromBytes(await file.arrayBuffer(), file.name);
    const { models } = await loadSetupOptions(initialSettings.value, controls.signal);
    return { library, warnings: await checkLibrary(library, { ...controls, models }) };
  });
  if (opened && (await replaceLibrary(opened.library, "Replace", `Opened ${file.name} as your library`)))
    showWarnings(opened.warnings);
}

export async function deleteLibrary(): Promise<void> {
  await replaceLibrary(Library.empty(), "Delete", "Deleted the library");
}
