import { VoxsceneError } from "../errors.ts";
import type { AnalysisResult } from "../result/result.ts";

/** @throws `INVALID_INPUT` unless `sha256`, the hash of the audio called `name`, is that of the recording of `result`. */
export function checkSameRecording({ input }: AnalysisResult, sha256: string, name: string): void {
  if (sha256 === input.sha256) return;
  const problem = `${name} is not the recording that was analysed: its SHA-256 is not ${input.sha256}`;
  throw new VoxsceneError("INVALID_INPUT", `${problem}. Pass ${input.name ?? "that recording"}, or analyse this one.`);
}
