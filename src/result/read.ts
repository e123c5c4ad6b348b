/** Parses a stored result. Later versions must remain able to read this format. */
import { VoxsceneError } from "../errors.ts";
import { type AnalysisResult, completeResult, RESULT_FORMAT_VERSION, storedResultSchema } from "./result.ts";

/**
 * Parses and validates the text of a `<stem>.json`. `speakers` is recomputed from the turns.
 * @param name The file's name in error messages.
 * @throws `INVALID_RESULT`.
 */
export function parseResult(json: string, name = "The result"): AnalysisResult {
  const createError = (reason: string) => new VoxsceneError("INVALID_RESULT", `${name} ${reason}.`);
  let value: { formatVersion?: number } | null;
  try {
    value = JSON.parse(json);
  } catch {
    throw createError("is not valid JSON. Analyse the recording again");
  }
  if (Number(value?.formatVersion) > RESULT_FORMAT_VERSION) {
    throw createError(`has the newer format ${value?.formatVersion}. Update voxscene`);
  }
  const parsed = storedResultSchema.safeParse(value);
  if (parsed.success) return completeResult(parsed.data);
  const fieldPath = parsed.error.issues[0]!.path.join(".") || "the top-level object";
  throw createError(
    `is not a voxscene result: ${fieldPath} is missing or invalid. Use a file that voxscene analyze wrote`,
  );
}
