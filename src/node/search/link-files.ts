/** Links the recordings of an output directory, and writes `links.json`, `links.csv` and `index.html` there. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Analyzer } from "../../api/analyzer.ts";
import { type Links, linkRecordings, linksSchema } from "../../api/comparison/link.ts";
import { VoxsceneError } from "../../errors.ts";
import { toLinksPage } from "../../report/links/page.ts";
import { toLinksTable } from "../../report/links/table.ts";
import { splitProgress } from "../../workers/progress.ts";
import type { ArchiveSummary } from "../archive/analyze-files.ts";
import { RESULT_SUFFIX } from "../archive/output-names.ts";
import { getOutputMode } from "../archive/permissions.ts";
import { PendingFile, removePartialFiles } from "../atomic-write.ts";
import { readBytes } from "../files.ts";
import { acquireLock } from "../lock.ts";
import { OutputLedger } from "../output-ledger.ts";
import { exportFiles } from "../results/export-files.ts";
import { checkIndexOptions, type IndexOptions, indexFiles } from "./indexer.ts";
import { type EmbeddingStore, getFileStamp } from "./store.ts";
import type { StoredRecording } from "./store-format.ts";

const OUTPUT_NAMES = ["links.json", "links.csv", "index.html"];
const LEDGER_OWNER = "link";
/** A larger directory gets no reports unless they are requested, since they would take most of the time. */
const MAX_REPORTED_RECORDINGS = 1000;

function getReportPath({ result }: StoredRecording): string {
  return `${result.slice(0, -RESULT_SUFFIX.length)}.html`;
}

async function readPreviousLinks(path: string): Promise<Links | undefined> {
  if (!existsSync(path)) return undefined;
  const { data } = linksSchema.safeParse(JSON.parse(new TextDecoder().decode(await readBytes(path))));
  if (data) return data;
  throw new VoxsceneError("INVALID_INPUT", `${path} has a newer format. Update voxscene, or move the file.`);
}

/** Writes the missing reports from the results alone, so they have no waveform. */
async function writeReports(recordings: readonly StoredRecording[], store: EmbeddingStore, options: IndexOptions) {
  const { out, signal, onWarning } = options;
  const unreported = recordings.filter((recording) => !existsSync(join(out, getReportPath(recording))));
  if (unreported.length === 0) return;
  const resultPaths = unreported.map(({ result }) => join(out, result));
  const unchanged = unreported.filter(({ resultStamp }, index) => getFileStamp(resultPaths[index]!) === resultStamp);
  for (const { error } of await exportFiles(resultPaths, { export: ["html"], omitWaveform: true, signal }))
    if (error) onWarning?.(error.message);
  // Each result now lists its report.
  for (const recording of unchanged)
    store.set({ ...recording, resultStamp: getFileStamp(join(out, recording.result)) });
  await store.save();
}

/**
 * Finds who and where recurs in the recordings at `paths`, and in the unchanged ones that are already in `out`. It
 * analyses those that are not. With `shard` it only analyses, and `links` is `null`.
 * @throws `CANNOT_WRITE` if one of the three files was edited, or was not written by voxscene.
 */
export async function linkFiles(
  analyzer: Analyzer,
  paths: readonly string[],
  options: IndexOptions,
): Promise<ArchiveSummary & { links: Links | null }> {
  const { out, shard } = checkIndexOptions(options);
  if (shard) return { ...(await indexFiles(analyzer, paths, options, true)).summary, links: null };
  const outputPaths = OUTPUT_NAMES.map((name) => join(out, name));
  await (await OutputLedger.open(out)).checkWritable(outputPaths, LEDGER_OWNER);
  const [indexControl, linkControl] = splitProgress(options, [9, 1]);
  const index = await indexFiles(analyzer, paths, { ...options, ...indexControl }, true);
  const recordings = [...index.recordings, ...index.otherRecordings].sort((a, b) => (a.result < b.result ? -1 : 1));
  if (recordings.length === 0) return { ...index.summary, links: null };

  await using _lock = await acquireLock(join(out, ".links"), options.signal);
  const ledger = await OutputLedger.open(out);
  await ledger.checkWritable(outputPaths, LEDGER_OWNER);
  const links = await linkRecordings(recordings, {
    ...linkControl,
    previous: await readPreviousLinks(outputPaths[0]!),
  });
  if (recordings.length <= MAX_REPORTED_RECORDINGS) await writeReports(recordings, index.store, options);
  let mode = 0o666;
  for (const { result } of recordings) mode &= await getOutputMode(join(out, result), out);
  const listed = recordings.map((recording) => ({
    ...recording,
    report: existsSync(join(out, getReportPath(recording))) ? getReportPath(recording) : undefined,
  }));

  const texts = [`${JSON.stringify(links, null, 2)}\n`, toLinksTable(links, listed), toLinksPage(links, listed)];
  await removePartialFiles(outputPaths);
  await using cleanup = new AsyncDisposableStack();
  const files = outputPaths.map((path) => cleanup.use(new PendingFile(path, mode)));
  for (const [fileIndex, file] of files.entries()) await file.write(texts[fileIndex]!);
  await ledger.commit(files, LEDGER_OWNER);
  return { ...index.summary, links };
}
