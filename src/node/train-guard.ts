/** `train` replaces a library, which may hold the only copy of audio that was enrolled separately. */
import type { Enrolment } from "../api/enroll.ts";
import { ANALYSIS_RATE_HZ } from "../dsp/framing.ts";
import { VoxsceneError } from "../errors.ts";
import { countSamples, excludeDuplicates, toRecordingId } from "../library/clips.ts";
import type { Library } from "../library/library.ts";
import type { Source } from "../library/source.ts";
import { computeFileSha256 } from "./file-platform.ts";
import { readLibraryOrEmpty } from "./library-file.ts";

const REMEDY = "Choose another --out, or overwrite it with --force.";

function createLossError(path: string, description: string): VoxsceneError {
  return new VoxsceneError("SOURCE_EXISTS", `${path} contains ${description}, which would be lost. ${REMEDY}`);
}

function checkNoClipIsLost(path: string, { kind, name }: Source, lostSamples: number): void {
  if (lostSamples === 0) return;
  const duration = `${(lostSamples / ANALYSIS_RATE_HZ).toFixed(1)} s`;
  throw createLossError(path, `${duration} of the ${kind} "${name}" that the directory does not reproduce`);
}

/**
 * Returns the library that `learn` creates from `enrolments`, whose recordings are paths.
 * @throws `SOURCE_EXISTS` if the library at `path` has a source or a recording that they lack.
 */
export async function learnWithoutLoss(
  path: string,
  enrolments: readonly Enrolment[],
  learn: () => Promise<Library>,
  signal?: AbortSignal,
): Promise<Library> {
  const existing = await readLibraryOrEmpty(path).catch((cause: VoxsceneError) => {
    throw new VoxsceneError(cause.code, `${path} exists, and is not a library that this version can open. ${REMEDY}`);
  });
  const enrolmentsBySource = Map.groupBy(enrolments, ({ kind, name }) => existing.find(kind, name));
  for (const source of existing.contents.sources) {
    const paths = enrolmentsBySource.get(source)?.flatMap(({ recordings }) => recordings as string[]);
    if (!paths) throw createLossError(path, `the ${source.kind} "${source.name}"`);
    const hashes = await Array.fromAsync(paths, (recording) => computeFileSha256(recording, signal));
    const ids = new Set(hashes.map((sha256) => toRecordingId(sha256 ?? "", undefined)));
    const lostClips = source.readClips().filter(({ recording }) => recording && !ids.has(recording));
    checkNoClipIsLost(path, source, countSamples(lostClips));
  }
  const library = await learn();
  // Version 0.1.0 stored no recording IDs, so its clips must recur.
  for (const source of existing.contents.sources) {
    const unidentified = source.readClips().filter(({ recording }) => !recording);
    const newClips = library.find(source.kind, source.name)?.readClips() ?? [];
    checkNoClipIsLost(path, source, countSamples(excludeDuplicates(unidentified, newClips)));
  }
  return library;
}
