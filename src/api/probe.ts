/** The format and duration of a recording, without an analysis. */
import type * as z from "zod";
import { createLazy } from "../compute/lazy.ts";
import type { AudioProbe } from "../jobs/duration.ts";
import type { ApiJobs } from "../jobs/index.ts";
import { parseOptions } from "../options.ts";
import { Pool } from "../workers/pool.ts";
import type { Control } from "../workers/progress.ts";
import { type AudioInput, openAudioInput, trackOptions } from "./input.ts";

export type { AudioProbe };

/** Shared by all calls, since a thread takes far longer to start than a probe to run. */
const getPool = createLazy(() => new Pool<ApiJobs>(1));

/** Decodes the first 30 s of `audio`, or all of it if its duration cannot be estimated from them. */
export async function probeAudio(
  audio: AudioInput,
  { signal, ...options }: z.input<typeof trackOptions> & Pick<Control, "signal"> = {},
): Promise<AudioProbe> {
  await using opened = await openAudioInput(audio, signal, parseOptions(trackOptions, options).track);
  return await getPool().run("probeAudio", opened.posted, { signal });
}
