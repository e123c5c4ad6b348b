/** The page's IndexedDB records. Each write checks a revision and notifies the other tabs, so that none is overwritten. */
import { signal } from "@preact/signals";
import { createStore, get, keys, promisifyRequest } from "idb-keyval";

/** `revision` is unique to each write. */
export type StoredRecord<Value> = Value & { revision: number };

/** The store of idb-keyval's defaults, in which version 0.1.0 kept the library. */
const store = createStore("keyval-store", "keyval");
const channel = new BroadcastChannel("voxscene");

/** Increases with every write, by any tab. */
export const writeCount = signal(0);
channel.addEventListener("message", () => writeCount.value++);

export function readRecord<Value>(key: string): Promise<StoredRecord<Value> | undefined> {
  return get(key, store);
}

export async function listKeys(prefix: string): Promise<string[]> {
  return (await keys<string>(store)).filter((key) => key.startsWith(prefix));
}

/**
 * Stores `value`, or deletes the record if it is `undefined`.
 * @param canReplace Receives the stored revision within the transaction.
 * @returns The new revision, or `null` if `canReplace` returned false.
 * @throws If the browser's storage is full or disabled.
 */
export async function writeRecord(
  key: string,
  value: object | undefined,
  canReplace = (_revision: number | undefined) => true,
): Promise<number | null> {
  const revision = Math.random();
  const isWritten = await store("readwrite", async (records) => {
    const current = await promisifyRequest<StoredRecord<object> | undefined>(records.get(key));
    if (!canReplace(current?.revision)) return false;
    if (value) records.put({ ...value, revision }, key);
    else records.delete(key);
    await promisifyRequest(records.transaction);
    return true;
  }).catch((error: Error | null) => {
    const cause = error?.name === "QuotaExceededError" ? "is full" : `is unavailable (${error?.name})`;
    throw new Error(`The browser's storage ${cause}. Erase some recent recordings, or free some disk space.`);
  });
  if (!isWritten) return null;
  channel.postMessage(key);
  writeCount.value++;
  return revision;
}

/** Calls `listener` when another tab writes or deletes a record. */
export function onRemoteWrite(listener: (key: string) => unknown): void {
  channel.addEventListener("message", ({ data }) => listener(data));
}
