/** Finds the speakers and noise classes that recur across recordings, and gives each a stable label. */
import * as z from "zod";
import { loadMatrixKernels } from "../../compute/kernels.ts";
import { checkComparable } from "../../engines/default/comparison/embeddings.ts";
import { clusterAcrossRecordings, computeLinkage } from "../../engines/default/comparison/linking.ts";
import { throwIfAborted } from "../../errors.ts";
import type { SourceKind } from "../../library/source.ts";
import { type Control, splitProgress } from "../../workers/progress.ts";
import { toReportedRatio } from "./compare.ts";
import type { LabelEmbedding } from "./labels.ts";

export const LINKS_FORMAT_VERSION = 1;
/** An appearance is scored against this many others of its group. */
const MAX_SCORED_COUNT = 8;

const appearanceSchema = z.object({
  file: z.string(),
  /** The path of the recording's result, relative to `links.json`. */
  result: z.string().optional(),
  /** The recording's hash. */
  sha256: z.string().optional(),
  /** The label, name and time in that result. */
  label: z.string(),
  name: z.string().nullable(),
  seconds: z.number(),
  /** The mean against the group's other recordings; `null` if there are none. */
  log10LikelihoodRatio: z.number().nullable(),
});

const groupSchema = z.object({
  label: z.string(),
  name: z.string().nullable(),
  appearances: z.array(appearanceSchema),
});

export const linksSchema = z.object({
  formatVersion: z.literal(LINKS_FORMAT_VERSION),
  speakers: z.array(groupSchema),
  noises: z.array(groupSchema),
  /** The highest number that a label of each kind has ever had, so that none is reused. */
  labelCounts: z.object({ speaker: z.int().min(0), noise: z.int().min(0) }),
});

/** One label of one recording, as a member of a group. */
export type Appearance = z.output<typeof appearanceSchema>;
/** A speaker or noise class that recurs, or has a name. */
export type LinkGroup = z.output<typeof groupSchema>;
/** The contents of `links.json`. */
export type Links = z.output<typeof linksSchema>;

/** `result`, or else `file`, must be unique: it identifies the recording between calls. */
export interface EmbeddedRecording extends Pick<Appearance, "file" | "result" | "sha256"> {
  labels: readonly LabelEmbedding[];
}

export interface LinkOptions extends Control {
  /** An earlier return value. Its groups keep their labels, and every appearance that is unchanged. */
  previous?: Links | undefined;
}

/** The duration distinguishes a label from the same one in another analysis of the recording. */
function getAppearanceKey({ file, result, sha256, label, seconds }: Omit<Appearance, "log10LikelihoodRatio">): string {
  return [result ?? file, sha256, label, seconds].join("\0");
}

function getLabelNumber(label: string): number {
  return Number(label.split("-").at(-1));
}

async function linkKind(
  kind: SourceKind,
  recordings: readonly EmbeddedRecording[],
  previous: { groups: readonly LinkGroup[]; labelCount: number },
  { signal, onProgress }: Control,
): Promise<{ groups: LinkGroup[]; labelCount: number }> {
  const previousLabels = new Map(
    previous.groups.flatMap(({ label, appearances }) =>
      appearances.map((it) => [getAppearanceKey(it), label] as const),
    ),
  );
  const items = recordings.flatMap(({ file, result, sha256, labels }, recordingIndex) =>
    labels
      .filter(({ embedding }) => embedding.kind === kind)
      .map(({ label, name, seconds, embedding }) => {
        const appearance = { file, ...(result && { result }), ...(sha256 && { sha256 }), label, name, seconds };
        const previousLabel = previousLabels.get(getAppearanceKey(appearance));
        return { appearance, embedding, recordingIndex, name, previousLabel };
      }),
  );
  for (const { embedding } of items) checkComparable(items[0]!.embedding, embedding);
  const clusters = await clusterAcrossRecordings(items, async (progress) => {
    onProgress?.(progress);
    // Yields to the event loop.
    await new Promise((resolve) => setTimeout(resolve));
    throwIfAborted(signal);
  });

  let { labelCount } = previous;
  const groups = new Map<string, LinkGroup>();
  for (const { members, name, previousLabel } of clusters.toSorted((a, b) => b.members.length - a.members.length)) {
    const group = members.toSorted((first, second) => first - second).map((index) => items[index]!);
    // A corrected name may have divided an earlier group; its largest part keeps the label.
    const retainedLabel = previousLabel && !groups.has(previousLabel) ? previousLabel : undefined;
    if (name === null && !retainedLabel && group[0]!.recordingIndex === group.at(-1)!.recordingIndex) continue;
    const appearances = group.map(({ appearance, embedding, recordingIndex }) => {
      const others = group.values().filter((other) => other.recordingIndex !== recordingIndex);
      const embeddings = others
        .take(MAX_SCORED_COUNT)
        .map((other) => other.embedding)
        .toArray();
      const ratio = embeddings.length > 0 ? toReportedRatio(computeLinkage([embedding], embeddings), embedding) : null;
      return { ...appearance, log10LikelihoodRatio: ratio };
    });
    const label = retainedLabel ?? `${kind}-${++labelCount}`;
    groups.set(label, { label, name, appearances });
  }
  return { groups: [...groups.values()].sort((a, b) => getLabelNumber(a.label) - getLabelNumber(b.label)), labelCount };
}

/**
 * Groups the labels of `recordings` that are one speaker or one noise class. Two speakers of one recording, and two
 * names, are never grouped. New groups are numbered from the one with the most appearances.
 * @throws `INVALID_INPUT` if the embeddings have more than one model.
 */
export async function linkRecordings(
  recordings: readonly EmbeddedRecording[],
  { previous, ...control }: LinkOptions = {},
): Promise<Links> {
  await loadMatrixKernels();
  const [speakerControl, noiseControl] = splitProgress(control, [3, 1]);
  const linkGroupsByKind = (kind: SourceKind, groups: readonly LinkGroup[] = [], kindControl: Control = {}) =>
    linkKind(kind, recordings, { groups, labelCount: previous?.labelCounts[kind] ?? 0 }, kindControl);
  const speakers = await linkGroupsByKind("speaker", previous?.speakers, speakerControl);
  const noises = await linkGroupsByKind("noise", previous?.noises, noiseControl);
  return {
    formatVersion: LINKS_FORMAT_VERSION,
    speakers: speakers.groups,
    noises: noises.groups,
    labelCounts: { speaker: speakers.labelCount, noise: noises.labelCount },
  };
}
