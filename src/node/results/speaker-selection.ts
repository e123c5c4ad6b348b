/** Finds the results in which a label speaks. A `speaker-N` is resolved through the `links.json` above the results. */
import { dirname, join, resolve } from "node:path";
import { type ClipOrigin, findSpeakerTurns } from "../../api/clip-plan.ts";
import { type Links, linksSchema } from "../../api/comparison/link.ts";
import { throwIfAborted, VoxsceneError } from "../../errors.ts";
import { readResultFile } from "../archive/stored-result.ts";
import { tryStat } from "../directories.ts";
import { readBytes } from "../files.ts";
import type { ResultFile } from "./find-results.ts";

const LINK_LABEL = /^speaker-\d+$/i;
const MAX_EXAMPLE_RESULTS = 20;

export type SpeakerSelection = ClipOrigin & { path: string };

/** Returns the nearest directory, from `directory` upwards, that has a `links.json`. */
async function findLinksDirectory(directory: string): Promise<string | undefined> {
  if (await tryStat(join(directory, "links.json"))) return directory;
  return dirname(directory) === directory ? undefined : findLinksDirectory(dirname(directory));
}

async function readLinks(path: string): Promise<Links> {
  const json = new TextDecoder().decode(await readBytes(path));
  try {
    return linksSchema.parse(JSON.parse(json));
  } catch (cause) {
    const message = `${path} is damaged or has another format. Move it, and run voxscene link again.`;
    throw new VoxsceneError("INVALID_INPUT", message, { cause });
  }
}

/** Returns `undefined` if no `links.json` lies above `files`. */
async function selectLinkedSpeaker(files: readonly ResultFile[], label: string, signal: AbortSignal | undefined) {
  const pathsByAbsolutePath = new Map(files.map(({ path }) => [resolve(path), path]));
  const parents = new Set(pathsByAbsolutePath.keys().map(dirname));
  const directories = new Set(await Array.fromAsync(parents, (parent) => findLinksDirectory(parent)));
  const [directory, otherDirectory] = [...directories].filter((path) => path !== undefined);
  if (!directory) return undefined;
  if (otherDirectory) {
    const problem = `label is "${label}", which the links.json of ${directory} and of ${otherDirectory} each define`;
    throw new VoxsceneError("INVALID_OPTION", `${problem}. Pass the results of one directory.`);
  }
  const linksPath = join(directory, "links.json");
  const links = await readLinks(linksPath);
  const speaker = links.speakers.find((other) => other.label === label.toLowerCase());
  const selections: SpeakerSelection[] = [];
  for (const appearance of speaker?.appearances ?? []) {
    throwIfAborted(signal);
    const path = appearance.result && pathsByAbsolutePath.get(resolve(directory, appearance.result));
    if (!path) continue;
    const { result } = await readResultFile(path);
    const talkSeconds = result.speakers.find((other) => other.label === appearance.label)?.talkSeconds;
    if (talkSeconds !== appearance.seconds || result.input.sha256 !== appearance.sha256) {
      const problem = `${appearance.label} in ${path} has changed since ${linksPath} was written, and may no longer be ${label}`;
      throw new VoxsceneError("INVALID_INPUT", `${problem}. Run voxscene link again.`);
    }
    selections.push({ path, result, label: appearance.label });
  }
  if (selections.length > 0) return selections;
  const problem = `label is "${label}", which ${linksPath} lists in none of these results`;
  throw new VoxsceneError("SOURCE_NOT_FOUND", `${problem}. Choose a label from links.csv.`);
}

/** Returns the results that have `label` or, if none has, a few of the others, whose labels an error can list. */
export async function selectSpeaker(
  files: readonly ResultFile[],
  label: string,
  signal: AbortSignal | undefined,
): Promise<SpeakerSelection[]> {
  const linked = LINK_LABEL.test(label) ? await selectLinkedSpeaker(files, label, signal) : undefined;
  if (linked) return linked;
  const matches: SpeakerSelection[] = [];
  const others: SpeakerSelection[] = [];
  for (const { path } of files) {
    throwIfAborted(signal);
    const { result } = await readResultFile(path);
    if (findSpeakerTurns(result, label).length > 0) matches.push({ path, result });
    else if (others.length < MAX_EXAMPLE_RESULTS && result.turns.length > 0) others.push({ path, result });
  }
  if (matches.length > 0 || !LINK_LABEL.test(label)) return matches.length > 0 ? matches : others;
  const problem = `label is "${label}", but no links.json lies beside or above these results`;
  throw new VoxsceneError("SOURCE_NOT_FOUND", `${problem}. Run voxscene link first.`);
}
