/** `find` and `link` over recordings that are already analysed. The placeholders fail the run if any is decoded. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Inputs } from "../inputs.ts";
import { timeCommand, VOXSCENE } from "../measure.ts";
import { SHARD_COUNT, SPEAKERS_PER_RECORDING, writeSyntheticArchive } from "../synthetic-archive.ts";
import { formatRatio, type Row } from "../table.ts";

const RECORDING_COUNTS = [1000, 10_000];
const QUERY_SECONDS = 15;

export async function benchmarkSearch(inputs: Inputs): Promise<Row[]> {
  const query = await inputs.getWavPath(QUERY_SECONDS);
  const rows: Row[] = [];
  const baselineSeconds = new Map<string, number>();
  for (const recordingCount of RECORDING_COUNTS) {
    const directory = inputs.getOutputPath(`archive-${recordingCount}`);
    const { audioDirectory, out } = await writeSyntheticArchive(directory, recordingCount, query);
    function addRow(title: string, args: string[], runs = 1): void {
      const timing = timeCommand([...VOXSCENE, ...args, "--out", out], { cores: 1, runs });
      rows.push({
        Command: title,
        Recordings: recordingCount,
        Voices: recordingCount * SPEAKERS_PER_RECORDING,
        Seconds: timing.seconds,
        "CPU seconds": timing.cpuSeconds,
        "Peak MB": timing.peakMegabytes,
        "Of 1,000": formatRatio(timing.seconds / baselineSeconds.getOrInsert(title, timing.seconds)),
      });
    }
    addRow(`link, joining ${SHARD_COUNT} shards`, ["link", audioDirectory]);
    rmSync(join(out, "links.json"));
    addRow("link", ["link", audioDirectory]);
    addRow("find --speaker", ["find", audioDirectory, "--speaker", query], inputs.runs);
    addRow("find --speaker --json", ["find", audioDirectory, "--speaker", query, "--json"], inputs.runs);
    addRow("find --noise", ["find", audioDirectory, "--noise", query], inputs.runs);
  }
  return rows;
}
