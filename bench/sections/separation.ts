/** The time and the peak memory of the separation options, on a call with one party on each channel. */
import { type Inputs, LONG_SECONDS } from "../inputs.ts";
import { timeCommand, VOXSCENE } from "../measure.ts";
import type { Row } from "../table.ts";

/** The right channel is the left one, 60 s later. */
const CALL_FLAGS = "-af pan=stereo|c0=c0|c1=c0,adelay=0|60000";
const VARIANTS = [
  "--separate",
  "--stems",
  "--channel-names agent,customer --separate --stems",
  "--speech-only --mono --output-rate 8000",
  "--separate --range 30-60",
];

export async function benchmarkSeparation(inputs: Inputs): Promise<Row[]> {
  const rows: Row[] = [];
  for (const seconds of [LONG_SECONDS, 3 * LONG_SECONDS]) {
    const call = await inputs.convertWithFfmpeg(await inputs.getWavPath(seconds), `call-${seconds}.wav`, CALL_FLAGS);
    for (const flags of VARIANTS) {
      const analyze = ["analyze", call, "--out", inputs.getOutputPath("calls"), "--force", ...flags.split(" ")];
      const { cpuSeconds, peakMegabytes } = timeCommand([...VOXSCENE, ...analyze], { runs: 1, cores: 1 });
      rows.push({ Flags: flags, Minutes: seconds / 60, "CPU s": cpuSeconds, "Peak MB": peakMegabytes });
    }
  }
  return rows;
}
