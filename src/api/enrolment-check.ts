/** Checks the audio that is being added to a source, by analysing it against the library as it was before. */
import type { ApiJobs } from "../jobs/index.ts";
import type { Library } from "../library/library.ts";
import type { Clip, SourceKind } from "../library/source.ts";
import type { Pool } from "../workers/pool.ts";
import { toLearntSource } from "./learning.ts";
import type { LibraryWarning } from "./library-check.ts";

/** Audio is unlike its source below this mean probability. */
const MIN_SOURCE_PROBABILITY = 0.02;
/** Audio is like another source from this mean probability. */
const MIN_CONFUSION_PROBABILITY = 0.5;

/** `library` must be learnt by the default engine. A new source is compared with the others after it is learnt. */
export async function checkAddedAudio(
  pool: Pool<ApiJobs>,
  library: Library,
  { kind, name, clips }: { kind: SourceKind; name: string; clips: Clip[] },
  signal: AbortSignal | undefined,
): Promise<LibraryWarning[]> {
  const isExtension = library.find(kind, name) !== undefined;
  if (clips.length === 0 || (kind === "noise" && !isExtension)) return [];
  const sources = library.contents.sources.filter((source) => isExtension && source.kind === kind);
  const read = () => ({ clips, sources: sources.map((source) => toLearntSource(source, "default")) });
  const { scores, secondSpeakerSeconds } = await pool.run("analyzeClips", kind, { signal }, { read });

  const warnings: LibraryWarning[] = [];
  const warn = (code: LibraryWarning["code"], text: string, ...otherNames: string[]) =>
    warnings.push({
      code,
      kind,
      names: [name, ...otherNames],
      message: `The new audio of the ${kind} "${name}" ${text}`,
    });
  if (secondSpeakerSeconds > 0) {
    const remedy = "If so, remove the speaker, and enrol only the times at which that person speaks.";
    warn("SEVERAL_SPEAKERS", `seems to contain a second person, for ${secondSpeakerSeconds.toFixed(1)} s. ${remedy}`);
  }
  if (!isExtension || !scores) return warnings;
  const remedy = `If it is another ${kind}, remove "${name}" and enrol it again.`;
  if ((scores.get(name) ?? 0) < MIN_SOURCE_PROBABILITY) warn("UNLIKE_SOURCE", `is unlike its earlier audio. ${remedy}`);
  for (const [otherName, score] of scores) {
    if (otherName !== name && score >= MIN_CONFUSION_PROBABILITY)
      warn("SOUND_ALIKE", `sounds like "${otherName}". ${remedy}`, otherName);
  }
  return warnings;
}
