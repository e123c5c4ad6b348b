/** File downloads from the page. */
import { zipSync } from "fflate";
import { getClipStem } from "../../src/api/clip-plan.ts";
import { type AnalysisResult, exportClips, exportResult, extractClips } from "../../src/index.ts";
import { EXPORTS, type ExportFormat } from "../../src/report/exports.ts";
import { selectReportAudio } from "../../src/report/html/report.ts";
import { createBlobSink } from "../audio/blob-sink.ts";
import { toResult } from "../model/conversion.ts";
import { runJob, statusMessage } from "../state/jobs.ts";
import { activeLibrary, refreshLibrary } from "../state/library.ts";
import { requestOverview } from "../state/overviews.ts";
import { getAudioSelection, getInput, getRecordingName, getStem, type Recording } from "../state/recordings.ts";
import { requireFile } from "./audio-file.ts";

/** The object URL is needed only until the download starts. */
const OBJECT_URL_LIFETIME_MS = 60_000;
const PARTS = ["speech", "noise"] as const;

export function download(name: string, content: BlobPart): void {
  // With any other MIME type, browsers may append their own extension.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MS);
  statusMessage.value = `Saved ${name}`;
}

export function getResult({ review, strength }: Recording): AnalysisResult {
  const result = toResult(review.value);
  return { ...result, options: { ...result.options, strength: strength.value } };
}

function getFileName(recording: Recording, suffix: string): string {
  const { channel } = getInput(recording);
  return getStem(recording) + (channel ? `.channel-${channel}` : "") + suffix;
}

function getSeparatedFile(recording: Recording, part: (typeof PARTS)[number]): File {
  const audio = recording.audio.value;
  if (!audio)
    throw new Error(`${getRecordingName(recording)} is not separated yet. Display it, and wait until it plays.`);
  return new File([audio.files[part]], getFileName(recording, `.${part}.wav`));
}

export async function saveLibrary(): Promise<void> {
  await refreshLibrary();
  if (activeLibrary.value.sources.length === 0) throw new Error("The library is empty, so there is nothing to save.");
  download("library.npz", activeLibrary.value.toBytes());
}

/** The only export from which work can continue, so it alone counts as saving. */
export function saveJson(recording: Recording): void {
  download(getFileName(recording, ".json"), `${JSON.stringify(getResult(recording), null, 2)}\n`);
  recording.savedReview.value = recording.review.value;
}

export function saveSeparatedAudio(recording: Recording, part: (typeof PARTS)[number]): void {
  const file = getSeparatedFile(recording, part);
  download(file.name, file);
}

export function saveExport(recording: Recording, format: ExportFormat, candidates: boolean): void {
  download(getFileName(recording, EXPORTS[format].suffix), exportResult(getResult(recording), format, { candidates }));
}

export function saveReport(recording: Recording, withAudio: boolean, candidates: boolean): Promise<void> {
  return runJob("Writing the report", async ({ signal }) => {
    const file = await requireFile(recording, signal);
    const separated = recording.audio.value ? PARTS.map((part) => getSeparatedFile(recording, part)) : [];
    const files = withAudio ? selectReportAudio(file, separated) : [];
    const overview = await requestOverview(file, { ...getAudioSelection(recording), signal });
    const audio = await Promise.all(files.map(async (part) => ({ name: part.name, bytes: await part.bytes() })));
    signal.throwIfAborted();
    const report = exportResult(getResult(recording), "html", { overview, audio, candidates });
    download(getFileName(recording, EXPORTS.html.suffix), report);
    const omittedParts = withAudio ? PARTS.slice(files.length - 1) : [];
    if (omittedParts.length > 0)
      statusMessage.value += `, without the separated ${omittedParts.join(" and ")}, which can be saved apart`;
  });
}

/** One speaker in one recording. */
export interface LabelledRecording {
  recording: Recording;
  label: string;
}

/** Saves a ZIP archive of the speaker's turns, with a table of their origins. */
export function saveClips(
  label: string,
  appearances: readonly LabelledRecording[],
  options: { isSeparated: boolean; join: boolean },
): Promise<void> {
  const { isSeparated, join } = options;
  return runJob(`Cutting the clips of ${label}`, async (controls) => {
    const sources = await Array.fromAsync(appearances, async (appearance) => ({
      label: appearance.label,
      result: getResult(appearance.recording),
      audio: isSeparated ? getSeparatedFile(appearance.recording, "speech") : await requireFile(appearance.recording),
      isSeparated,
    }));
    const sinks = new Map<string, ReturnType<typeof createBlobSink>>();
    const createOutput = (fileName: string) => sinks.getOrInsertComputed(fileName, createBlobSink).writable;
    const clips = await extractClips(sources, { ...controls, label, join, createOutput });
    const stem = getClipStem(label, options);
    const entries: Record<string, Uint8Array> = { [`${stem}.csv`]: new TextEncoder().encode(exportClips(clips)) };
    for (const [fileName, { blob }] of sinks) entries[fileName] = await (await blob).bytes();
    download(`${stem}.zip`, zipSync(entries, { level: 0 }) as BlobPart);
  });
}
