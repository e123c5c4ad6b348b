/** The pretrained models: those that `voxscene serve` has installed, or those that the user downloads into the browser. */
import { signal } from "@preact/signals";
import { computeSha256 } from "../../src/api/hash.ts";
import { iterateChunks } from "../../src/api/streams.ts";
import type { ModelBytes } from "../../src/index.ts";
import { MANIFEST_NAME, type ManifestFile, type ModelManifest } from "../../src/node/page-manifest.ts";
import { type Control, splitProgress } from "../../src/workers/progress.ts";
import { listKeys, onRemoteWrite, readRecord, writeRecord } from "../storage/records.ts";
import { reportError, runJob, statusMessage } from "./jobs.ts";

const KEY_PREFIX = "model/";

/** `null` until it is read, and on a host that has none. */
export const manifest = signal<ModelManifest | null>(null);
export const modelsStatus = signal<"absent" | "installed" | "stored">("absent");
export const isDownloading = signal(false);

async function refreshStatus(): Promise<void> {
  if (!manifest.value) return;
  const { isInstalled, files } = manifest.value;
  const keys = isInstalled ? [] : await listKeys(KEY_PREFIX);
  const isStored = files.every(({ sha256 }) => keys.includes(KEY_PREFIX + sha256));
  modelsStatus.value = isInstalled ? "installed" : isStored ? "stored" : "absent";
}

async function readManifest(): Promise<void> {
  const response = await fetch(MANIFEST_NAME);
  manifest.value = response.ok ? await response.json() : null;
  await refreshStatus();
}

/** Settles when `modelsStatus` is known. */
export const modelsStatusReady = readManifest().catch(reportError);

onRemoteWrite((key) => key.startsWith(KEY_PREFIX) && refreshStatus());

async function fetchModel({ url, title, byteCount, sha256 }: ManifestFile, control: Control): Promise<Blob> {
  const createError = (problem: string) =>
    new Error(`${title} could not be fetched from ${new URL(url, location.href).host}: ${problem}.`);
  const throwNetworkError = () => {
    throw createError("the connection failed. Check it, then try again");
  };
  const response = await fetch(url, { signal: control.signal, referrerPolicy: "no-referrer" }).catch(throwNetworkError);
  if (!response.ok) throw createError(`the server returned HTTP ${response.status}. Try again later`);
  const chunks: Uint8Array[] = [];
  const readChunks = async () => {
    let receivedCount = 0;
    for await (const chunk of iterateChunks(response.body!)) {
      chunks.push(chunk);
      receivedCount += chunk.length;
      if (receivedCount > byteCount) return;
      control.onProgress?.(receivedCount / byteCount);
    }
  };
  await readChunks().catch(throwNetworkError);
  if ((await computeSha256(chunks, control.signal)) !== sha256)
    throw createError("the file has the wrong SHA-256, so it was discarded. Try again");
  return new Blob(chunks as BlobPart[]);
}

async function readStoredModel({ sha256 }: ManifestFile): Promise<Blob | undefined> {
  return (await readRecord<{ blob: Blob }>(KEY_PREFIX + sha256))?.blob;
}

/** Requires a `modelsStatus` other than `"absent"`. It fetches only from `voxscene serve`. */
export async function loadPretrainedModels(signal: AbortSignal): Promise<ModelBytes> {
  const { isInstalled, files, speakerConfig } = manifest.value!;
  const models: ModelBytes = { speakerConfig };
  for (const file of files) {
    models[file.stage] = await (isInstalled ? fetchModel(file, { signal }) : readStoredModel(file));
    if (!models[file.stage]) throw new Error(`${file.title} is no longer in this browser. Reload, then download it.`);
  }
  return models;
}

/** A file that arrives intact is kept, even if a later one fails. */
export async function downloadModels(): Promise<void> {
  const { files } = manifest.value!;
  isDownloading.value = true;
  await runJob("Downloading the pretrained models", async (controls) => {
    const fileControls = splitProgress(
      controls,
      files.map(({ byteCount }) => byteCount),
    );
    for (const [index, file] of files.entries()) {
      if (await readStoredModel(file)) continue;
      await writeRecord(KEY_PREFIX + file.sha256, { blob: await fetchModel(file, fileControls[index]!) });
    }
    await refreshStatus();
    statusMessage.value =
      "Downloaded the pretrained models. Choose them under Models to analyse an open recording again";
  });
  isDownloading.value = false;
}

export async function eraseModels(): Promise<void> {
  for (const key of await listKeys(KEY_PREFIX)) await writeRecord(key, undefined);
  await refreshStatus();
  statusMessage.value = "Erased the pretrained models";
}
