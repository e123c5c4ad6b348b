/** Reads a training directory: `speakers/<name>/` and `noises/<name>/`, with recordings at any depth. */
import { join, parse } from "node:path";
import type { Enrolment } from "../api/enroll.ts";
import { VoxsceneError } from "../errors.ts";
import type { SourceKind } from "../library/source.ts";
import { filterAudioFiles, findAudioFiles, listDirectory, type SearchListeners } from "./directories.ts";

/** A directory's name may be plural, and in any case. */
const KINDS_BY_DIRECTORY = new Map<string, SourceKind>([
  ["speaker", "speaker"],
  ["voice", "speaker"],
  ["noise", "noise"],
  ["place", "noise"],
  ["background", "noise"],
]);

async function listEnrolments(directory: string, kind: SourceKind, listeners: SearchListeners): Promise<Enrolment[]> {
  const { files, directories } = await listDirectory(directory);
  const paths = await filterAudioFiles(directory, files, listeners);
  const enrolments: Enrolment[] = paths.map((path) => ({ kind, name: parse(path).name, recordings: [path] }));
  for (const name of directories) {
    const recordings = await findAudioFiles(join(directory, name), listeners);
    if (recordings.length === 0) {
      const message = `${join(directory, name)} contains no audio; each ${kind} requires a recording. Add one, or remove the directory.`;
      throw new VoxsceneError("EMPTY_SOURCE", message);
    }
    enrolments.push({ kind, name, recordings });
  }
  return enrolments;
}

/**
 * Returns the enrolments for every `speakers/<name>/` and `noises/<name>/` in `directory`; `voices`, `places` and
 * `backgrounds` are synonyms. Either kind may be missing, and a source with one recording may be a single file such as
 * `speakers/<name>.wav`. `onIgnored` receives the path of each other visible file or directory.
 */
export async function enrolmentsInFolder(
  directory: string,
  { onIgnored }: Pick<SearchListeners, "onIgnored"> = {},
): Promise<Enrolment[]> {
  const enrolments: Enrolment[] = [];
  const { files, directories } = await listDirectory(directory);
  for (const name of directories) {
    const kind = KINDS_BY_DIRECTORY.get(name.toLowerCase().replace(/s$/, ""));
    if (kind) enrolments.push(...(await listEnrolments(join(directory, name), kind, { onIgnored })));
    else onIgnored?.(join(directory, name));
  }
  for (const name of files) onIgnored?.(join(directory, name));
  if (enrolments.length > 0) return enrolments;
  const rule = "recordings must be in speakers/<name>/ and noises/<name>/ inside it";
  throw new VoxsceneError("EMPTY_SOURCE", `${directory} contains no source; ${rule}. Move them there.`);
}
