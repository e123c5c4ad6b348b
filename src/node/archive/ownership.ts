/**
 * Chooses the stem of an analysis's outputs. A run replaces or removes only a file that voxscene wrote, for the same
 * recording and channel, and that is unchanged since. If any other file occupies a path, the run takes another stem.
 */
import { lstat } from "node:fs/promises";
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Provenance } from "../../api/analyzer.ts";
import { computeModelHashes } from "../../api/models.ts";
import { analysisOptions, pickEngineOptions } from "../../engines/options.ts";
import type { AnalysisResult } from "../../result/result.ts";
import type { RunHooks } from "./hooks.ts";
import {
  foldPath,
  formatConversion,
  getCandidateExportNames,
  getSidecarPaths,
  iterateStems,
  RESERVED_SUFFIXES,
  RESULT_SUFFIX,
  type RequestedOutputs,
  SIDECAR_SUFFIXES,
  type StemChoices,
} from "./output-names.ts";
import { countSpeakerFiles, listSpeakerPaths } from "./speaker-files.ts";
import {
  hasRecordedHash,
  hasRecordedSize,
  readStoredResult,
  type StoredResult,
  type WrittenResult,
} from "./stored-result.ts";

/** One analysis, as far as it determines which stored outputs are its own. */
export interface OutputRequest {
  /** True if `input` describes the recording, track, channels and range to analyse. */
  isSameInput(input: AnalysisResult["input"]): Promise<boolean>;
  provenance: Provenance;
  outputs: RequestedOutputs;
  /** If true, complete outputs are written again. */
  force: boolean;
  signal: AbortSignal | undefined;
  hooks?: RunHooks | undefined;
}

/** `oldPaths` are to be replaced or removed. `retainedPaths` were written with `previous`, and remain valid. */
export interface Replacement {
  status: "writable";
  oldPaths: string[];
  retainedPaths: string[];
  previous?: WrittenResult;
}

/** `reason` is a clause that names the conflicting file. */
interface Conflict {
  status: "blocked";
  reason: string;
}

interface Target {
  stem: string;
  /** Set if an earlier run wrote every requested output. */
  completeResult?: WrittenResult;
  /** The reason why a preferred stem was not chosen. */
  conflictReason?: string | undefined;
}

export async function filterExisting(paths: readonly string[]): Promise<string[]> {
  const stats = await Promise.all(paths.map((path) => lstat(path).catch(() => undefined)));
  return paths.filter((_, index) => stats[index]);
}

async function hasProvenance(result: WrittenResult, provenance: Provenance): Promise<boolean> {
  const { voxsceneVersion, engine, models } = provenance;
  // A result without a checksum cannot be replaced. It counts as current, so that an upgrade duplicates no outputs.
  const options = { ...pickEngineOptions(engine, analysisOptions.parse({})), ...result.options };
  const upgrade = {
    voxsceneVersion,
    options,
    ...(models && { models: result.models ?? (await computeModelHashes()) }),
  };
  const stored = result.files.checksum ? result : { ...result, ...upgrade };
  return isDeepStrictEqual(stored, { ...stored, ...provenance });
}

function listRequestedPaths(stem: string, { outputs }: OutputRequest): string[] {
  return Object.values(getSidecarPaths(stem, outputs)).flat();
}

async function isComplete(stem: string, result: WrittenResult, request: OutputRequest): Promise<boolean> {
  const { outputs, provenance } = request;
  if (outputs.exports.includes("html") && Boolean(result.files.reportAudio) !== outputs.reportAudio) return false;
  const { checksum, candidates = [] } = result.files;
  const hasOtherContent = (name: string) => candidates.includes(name) !== outputs.exportCandidates;
  if (checksum && getCandidateExportNames(stem, outputs).some(hasOtherContent)) return false;
  const speakerPaths = outputs.stems ? listSpeakerPaths(stem, result) : [];
  if (outputs.stems && speakerPaths.length === 0 && countSpeakerFiles(result) > 0) return false;
  const hasOtherFormat = (path: string) =>
    !path.endsWith(outputs.format) || result.files.conversions?.[basename(path)] !== formatConversion(outputs);
  if ([...getSidecarPaths(stem, outputs).tracks, ...speakerPaths].some(hasOtherFormat)) return false;
  const paths = [...listRequestedPaths(stem, request), ...speakerPaths];
  const sizeChecks = await Promise.all(paths.map((path) => hasRecordedSize(result, path)));
  const isCurrent = request.hooks?.acceptsResult(result) || (await hasProvenance(result, provenance));
  return sizeChecks.every(Boolean) && isCurrent && request.isSameInput(result.input);
}

/** Determines whether `request` may write its outputs at `stem`, whose result is `stored`. */
export async function planReplacement(
  stem: string,
  stored: StoredResult | undefined,
  request: OutputRequest,
): Promise<Replacement | Conflict> {
  const createConflict = (path: string, reason: string): Conflict => ({
    status: "blocked",
    reason: `${path} ${reason}`,
  });
  const resultPath = stem + RESULT_SUFFIX;
  if (!stored) {
    const reservedPaths = RESERVED_SUFFIXES.map((suffix) => stem + suffix);
    const [path] = await filterExisting([...reservedPaths, ...listRequestedPaths(stem, request)]);
    return path ? createConflict(path, "already exists") : { status: "writable", oldPaths: [], retainedPaths: [] };
  }
  const { result, isUnchanged } = stored;
  if (!(await request.isSameInput(result.input)))
    return createConflict(resultPath, "is for another recording, track, channel or range");
  if (!result.files.checksum) return createConflict(resultPath, "is from an earlier version, and may have been edited");
  if (!isUnchanged) return createConflict(resultPath, "was changed after it was written");

  const speakerPaths = listSpeakerPaths(stem, result);
  const requestedPaths = [...listRequestedPaths(stem, request), ...(request.outputs.stems ? speakerPaths : [])];
  const isCurrent = await hasProvenance(result, request.provenance);
  const oldPaths: string[] = [];
  const retainedPaths: string[] = [];
  for (const path of await filterExisting([...SIDECAR_SUFFIXES.map((suffix) => stem + suffix), ...speakerPaths])) {
    const isListed = Object.hasOwn(result.files.outputs, basename(path));
    const isRequested = requestedPaths.includes(path);
    if (!isListed && isRequested) return createConflict(path, "already exists");
    if (isListed) (isRequested || !isCurrent ? oldPaths : retainedPaths).push(path);
  }
  for (const path of oldPaths) {
    if (!(await hasRecordedHash(result, path, request.signal)))
      return createConflict(path, "was changed after it was written");
  }
  // The result is removed last, since it identifies the other files as outputs.
  return { status: "writable", oldPaths: [...oldPaths, resultPath], retainedPaths, previous: result };
}

/** Prefers complete outputs, then the input's own outdated ones, then the first unused stem. */
async function findTarget(
  candidates: ReturnType<typeof iterateStems>,
  request: OutputRequest,
  claimedStems: ReadonlySet<string>,
): Promise<Target> {
  let outdated: Target | undefined;
  let unused: Target | undefined;
  let conflictReason: string | undefined;
  for (;;) {
    const { stem, isShort, isReserved } = candidates.next().value;
    if (claimedStems.has(foldPath(stem))) continue;
    const stored = await readStoredResult(stem);
    if (stored && !request.force && (await isComplete(stem, stored.result, request))) {
      return { stem, completeResult: stored.result };
    }
    const plan = await planReplacement(stem, stored, request);
    if (plan.status === "blocked") {
      if (!isReserved) conflictReason ??= plan.reason;
    } else if (stored) {
      outdated ??= { stem, conflictReason };
    } else {
      if (!isReserved) unused ??= { stem, conflictReason };
      if (!isShort) return (outdated ?? unused)!;
    }
  }
}

/** Chooses a stem that no other input of this run has claimed, and adds it to `claimedStems`. */
export async function claimTarget(
  naming: { choices: StemChoices; channel: number | undefined; isEachChannel: boolean },
  request: OutputRequest,
  claimedStems: Set<string>,
): Promise<Target> {
  for (;;) {
    const candidates = iterateStems(naming.choices, naming.channel, naming.isEachChannel);
    const target = await findTarget(candidates, request, claimedStems);
    // A concurrent input may have claimed it during the search.
    if (claimedStems.has(foldPath(target.stem))) continue;
    claimedStems.add(foldPath(target.stem));
    return target;
  }
}
