/** A spreadsheet with the origin of each extracted clip. */
import type { Clip } from "../api/clip-plan.ts";
import { type CsvCell, toCsv } from "./csv.ts";
import { getConfidence } from "./entries.ts";

const COLUMNS: Record<string, (clip: Clip) => CsvCell> = {
  clip: (clip) => clip.fileName,
  clip_start_seconds: (clip) => clip.offsetSeconds,
  audio: (clip) => (clip.isSeparated ? "cleaned" : "original"),
  file: (clip) => clip.input.name,
  start_seconds: (clip) => clip.startSeconds,
  end_seconds: (clip) => clip.endSeconds,
  label: (clip) => clip.turn.label,
  name: (clip) => clip.turn.name,
  confidence: (clip) => getConfidence(clip.turn),
  snr_db: (clip) => clip.turn.snrDb,
  overlap_seconds: (clip) => clip.overlapSeconds,
  corrected: (clip) => clip.turn.corrected?.join(" "),
  text: (clip) => clip.turn.text,
  channel: (clip) => clip.channel,
  track: (clip) => clip.input.track,
  sha256: (clip) => clip.input.sha256,
};

/** Returns the text of a CSV file with a row for each of the `clips` from `extractClips`, to be saved as UTF-8. */
export function exportClips(clips: readonly Clip[]): string {
  return toCsv([Object.keys(COLUMNS), ...clips.map((clip) => Object.values(COLUMNS).map((getCell) => getCell(clip)))]);
}
