/** Opens a job's audio input in the worker. */

import { checkSingleTrack } from "../audio/decoders/tracks.ts";
import type { Pcm } from "../audio/format.ts";
import { openAudio, openPcm } from "../audio/open.ts";
import { toRecording } from "../audio/recording.ts";
import type { AudioSource } from "../audio/source.ts";
import { ANALYSIS_RATE_HZ } from "../dsp/framing.ts";
import type { Recording } from "../engines/engine.ts";

/** Audio as it is posted to a worker. */
export interface PostedAudio {
  data: string | Blob | Pcm;
  /** Its name in error messages. */
  displayName: string;
  /** The 1-based audio track; by default the file's default track. */
  track?: number | undefined;
}

type PathOpener = (path: string, name: string, track: number | undefined) => Promise<AudioSource>;

let openPath: PathOpener;

/** Only Node.js posts paths. */
export function setPathOpener(opener: PathOpener): void {
  openPath = opener;
}

export function openPostedAudio({ data, displayName, track }: PostedAudio): Promise<AudioSource> {
  if (typeof data === "string") return openPath(data, displayName, track);
  if (data instanceof Blob) return openAudio(data, displayName, track);
  checkSingleTrack(displayName, track);
  return openPcm(data, displayName);
}

/** Returns the engines' `Recording` for `source`, and reports the fraction read to `onProgress`. */
export function toProgressRecording(
  source: AudioSource,
  channel: number | undefined,
  onProgress: (progress: number) => void,
): Recording {
  const recording = toRecording(source, channel);
  return {
    bandwidthHz: recording.bandwidthHz,
    async *readBlocks() {
      let sampleCount = 0;
      for await (const block of recording.readBlocks()) {
        yield block;
        sampleCount += block.length;
        onProgress(Math.min(1, sampleCount / ANALYSIS_RATE_HZ / source.expectedSeconds));
      }
    },
  };
}
