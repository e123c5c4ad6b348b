/** The activity of a whole clip that is already in memory, for enrolment and calibration. */

import { Arena } from "../../../compute/matrix.ts";
import { computeMeanRow } from "../../../compute/rows.ts";
import { estimateBandwidth } from "../features/bandwidth.ts";
import { computeBandPowers } from "../features/filterbank-stream.ts";
import { getMelFilterbank, MEL_FRAMING } from "../features/mel-frames.ts";
import type { Activity, ActivityNetwork } from "./network.ts";

export type ClipActivity = Activity & { bandwidthHz: number };

export function detectClipActivity(
  network: ActivityNetwork,
  samples: Float32Array,
  nominalBandwidthHz: number,
): ClipActivity {
  using arena = new Arena();
  const powers = computeBandPowers(arena, samples, MEL_FRAMING, getMelFilterbank());
  const bandwidthHz = estimateBandwidth(computeMeanRow(arena, powers).row(0), nominalBandwidthHz);
  return { ...network.detectActivity(powers.toArray(), { start: 0, end: powers.rows }), bandwidthHz };
}
