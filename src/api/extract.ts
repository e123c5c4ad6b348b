/** Extracts one speaker's turns from recordings as audio clips. */
import type * as z from "zod";
import type { cutClips } from "../jobs/cutting.ts";
import { parseOptions } from "../options.ts";
import { Pool } from "../workers/pool.ts";
import type { Control } from "../workers/progress.ts";
import { type Clip, type ClipOrigin, clipOptions, planClips } from "./clip-plan.ts";
import { type AudioInput, type OpenedAudio, openAudioInput } from "./input.ts";
import { checkSameRecording } from "./recording-check.ts";

/** A result and its audio. */
export interface ClipSource extends ClipOrigin {
  /** The recording or its separated speech. A function is called only when the previous source has been read. */
  audio: AudioInput | (() => Promise<AudioInput>);
}

/** Options of `extractClips`. */
export type ExtractOptions = z.input<typeof clipOptions> &
  Control & {
    /** Returns the destination of one file. Each is closed before the next is requested, or aborted on an error. */
    createOutput(fileName: string): WritableStream<Uint8Array>;
  };

/**
 * Writes the turns of `label` in `sources`, each to a file or with `join` all to one. A clip has its recording's
 * samples; a joined file has the highest sample rate and channel count of its recordings.
 * @throws VoxsceneError `SOURCE_NOT_FOUND` if no turn has the label; `INVALID_OPTION` if it is an unknown voice's in
 * several results; `INVALID_INPUT` for audio that is not its result's.
 */
export async function extractClips(
  sources: readonly ClipSource[],
  { signal, onProgress, createOutput, ...options }: ExtractOptions,
): Promise<Clip[]> {
  const { clips, sourceIndices, request } = planClips(sources, parseOptions(clipOptions, options));
  let opened: OpenedAudio | undefined;
  let output: { index: number; writer: WritableStreamDefaultWriter<Uint8Array> } | undefined;
  async function openSource(index: number) {
    const { audio, result, isSeparated } = sources[sourceIndices[index]!]!;
    await opened?.[Symbol.asyncDispose]();
    const input = typeof audio === "function" ? await audio() : audio;
    opened = await openAudioInput(input, signal, isSeparated ? undefined : result.input.track);
    if (!isSeparated) {
      const [, sha256] = await opened.awaitWithHash(Promise.resolve());
      checkSameRecording(result, sha256, opened.posted.displayName);
    }
    return opened.posted;
  }
  async function writeFile(index: number, bytes: Uint8Array): Promise<void> {
    if (output?.index !== index) {
      await output?.writer.close();
      output = { index, writer: createOutput(clips[index]!.fileName).getWriter() };
    }
    await output.writer.write(bytes);
  }
  try {
    using pool = new Pool<{ cutClips: typeof cutClips }>(1);
    await pool.run("cutClips", request, { signal, onProgress }, { openSource, writeFile });
    await output?.writer.close();
    onProgress?.(1);
    return clips;
  } catch (error) {
    // Not awaited: `abort` waits for a pending write, which may never settle.
    output?.writer.abort(error).catch(() => {});
    throw error;
  } finally {
    await opened?.[Symbol.asyncDispose]();
  }
}
