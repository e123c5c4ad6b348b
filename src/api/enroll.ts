/** Enrolment, on the calling thread: extracts each source's clips, then runs the engine's learning on them. */
import * as z from "zod";
import { VoxsceneError } from "../errors.ts";
import type { ApiJobs } from "../jobs/index.ts";
import { MAX_SOURCES } from "../library/format.ts";
import type { Library } from "../library/library.ts";
import { checkNameIsDistinct, normalizeSourceName } from "../library/names.ts";
import type { SourceKind } from "../library/source.ts";
import { parseOptions } from "../options.ts";
import { Pool } from "../workers/pool.ts";
import type { Control } from "../workers/progress.ts";
import { splitProgress } from "../workers/progress.ts";
import { collectSource, type Excerpt, type SourceExcerpts } from "./collect-source.ts";
import { checkAddedAudio } from "./enrolment-check.ts";
import { type AudioInput, selectionOptions } from "./input.ts";
import { learnLibrary, loadSetup, setupOptions } from "./learning.ts";
import { findConfusableSources, findShortSources, type LibraryWarning } from "./library-check.ts";

export const enrollOptions = setupOptions.extend({
  asIs: z.boolean().default(false).describe("enrol the audio unprocessed, without first separating speech from noise"),
});

export type { Excerpt };

/** Audio for one source. If the library already has that source, the audio is appended to it. */
export interface Enrolment {
  kind: SourceKind;
  name: string;
  recordings: readonly (AudioInput | Excerpt)[];
}

/** Options of `enroll`. */
export type EnrollOptions = z.input<typeof enrollOptions> &
  Control & {
    /** Called for each doubt about the enrolled audio, and when audio is left out. */
    onWarning?: ((warning: LibraryWarning) => void) | undefined;
  };

function toExcerpt(recording: AudioInput | Excerpt): Excerpt {
  if (!("audio" in Object(recording))) return { audio: recording as AudioInput };
  const { audio, ranges, ...options } = recording as Excerpt;
  for (const { startSeconds, endSeconds } of ranges ?? []) {
    if (startSeconds >= 0 && endSeconds > startSeconds) continue;
    const rule = "startSeconds must be at least 0, and less than endSeconds";
    throw new VoxsceneError("INVALID_INPUT", `ranges contains ${startSeconds} to ${endSeconds} s; ${rule}.`);
  }
  const plainRanges = ranges?.map(({ startSeconds, endSeconds }) => ({ startSeconds, endSeconds }));
  return { audio, ranges: plainRanges, ...parseOptions(selectionOptions, options) };
}

/** Merges enrolments with the same kind and normalised name. */
function groupBySource(library: Library, enrolments: readonly Enrolment[]): SourceExcerpts[] {
  const groups = new Map<string, SourceExcerpts>();
  const names = { speaker: library.listNames("speaker"), noise: library.listNames("noise") };
  for (const { kind, name: text, recordings } of enrolments) {
    const name = library.find(kind, text)?.name ?? normalizeSourceName(text);
    if (kind !== "speaker" && kind !== "noise") {
      throw new VoxsceneError(
        "INVALID_INPUT",
        `kind is ${JSON.stringify(kind)} for "${name}"; it must be "speaker" or "noise".`,
      );
    }
    if (!names[kind].includes(name)) {
      checkNameIsDistinct(kind, name, names[kind]);
      names[kind].push(name);
    }
    const excerpts = [...(groups.get(kind + name)?.excerpts ?? []), ...recordings.map(toExcerpt)];
    groups.set(kind + name, { kind, name, excerpts });
  }
  return [...groups.values()];
}

/**
 * Returns a library with `enrolments` added or extended. Noisy audio is separated first: only the speech that no other
 * speaker overlaps is stored for a speaker, and only the pauses for a noise. The paper engine uses whole recordings unprocessed, as its paper does.
 */
export async function enroll(
  library: Library,
  enrolments: readonly Enrolment[],
  { asIs, onWarning = () => {}, ...options }: EnrollOptions = {},
): Promise<Library> {
  const { learning, threads, models, control } = await loadSetup(library, options);
  const isCleaningEnabled = !parseOptions(enrollOptions, { asIs }).asIs;
  const shouldClean = ({ ranges }: Excerpt) =>
    isCleaningEnabled && (learning.engine === "default" || ranges !== undefined);
  const groups = groupBySource(library, enrolments);
  const sourceCount = library.sources.length + groups.filter(({ kind, name }) => !library.find(kind, name)).length;
  if (sourceCount > MAX_SOURCES) {
    const message = `The library would have ${sourceCount} sources; the maximum is ${MAX_SOURCES}. Split it into two libraries.`;
    throw new VoxsceneError("LIMIT_EXCEEDED", message);
  }
  using pool = new Pool<ApiJobs>(threads, models);
  const [collectionControl, learningControl] = splitProgress(control, groups.length > 0 ? [1, 1] : [0, 1]);
  const controls = splitProgress(
    collectionControl!,
    groups.map(() => 1),
  );
  const { signal } = control;
  // The paper engine's scores are not probabilities, so it cannot check the added audio.
  const canCheck = learning.engine === "default" && groups.length > 0;
  const intact = library.withoutDamagedArrays();
  const previous = canCheck ? await learnLibrary(pool, intact, learning, { signal }) : intact;
  async function collect(group: SourceExcerpts, index: number) {
    const existing = previous.find(group.kind, group.name);
    const { source, clips, warnings } = await collectSource(pool, existing, group, shouldClean, controls[index]!);
    if (canCheck) warnings.push(...(await checkAddedAudio(pool, previous, { ...group, clips }, signal)));
    return { source, warnings };
  }
  const collected = await Promise.all(groups.map(collect));
  const sources = collected.map(({ source }) => source);
  const learnt = await learnLibrary(pool, previous.with(sources), learning, learningControl!);

  const warnings = [...collected.flatMap((item) => item.warnings), ...findShortSources(sources)];
  if (canCheck && sourceCount > Math.max(1, library.sources.length)) {
    const pairs = await findConfusableSources(pool, learnt.contents.sources, learning, signal);
    const hasNewSource = ({ kind, names }: LibraryWarning) => names.some((name) => !previous.find(kind, name));
    warnings.push(...pairs.filter(hasNewSource));
  }
  for (const warning of warnings) onWarning(warning);
  return learnt;
}
