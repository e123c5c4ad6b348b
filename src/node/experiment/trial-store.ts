/** Completed trials as JSON Lines, so that an interrupted run loses only the trials in progress. */
import { existsSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { VoxsceneError } from "../../errors.ts";
import type { GridTrial, TrialStore } from "../../experiment/grid.ts";
import { readBytes, rethrowWriteError } from "../files.ts";

const LINE_START = '{"key":"';

/** Returns no entry for a truncated line. */
function parseLine(line: string): [string, GridTrial][] {
  try {
    const { key, ...trial } = JSON.parse(line);
    return [[key, trial]];
  } catch {
    return [];
  }
}

/** @throws `CANNOT_WRITE` if the file at `path` has a line that is neither a trial nor a truncated one. */
export async function openTrialStore(path: string): Promise<TrialStore> {
  const text = existsSync(path) ? new TextDecoder().decode(await readBytes(path)) : "";
  const lines = text.split("\n");
  if (!lines.every((line) => LINE_START.startsWith(line.slice(0, LINE_START.length)))) {
    const message = `${path} was not written by evaluate, so it is not extended. Move it, or use another --out.`;
    throw new VoxsceneError("CANNOT_WRITE", message);
  }
  const trials = new Map(lines.flatMap(parseLine));
  const appendText = (newText: string) => appendFile(path, newText).catch(rethrowWriteError(path));
  await appendText(text === "" || text.endsWith("\n") ? "" : "\n");
  return { get: (key) => trials.get(key), put: (key, trial) => appendText(`${JSON.stringify({ key, ...trial })}\n`) };
}
