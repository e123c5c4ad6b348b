/** Questions across the open recordings: who and where recurs, where a source appears, and whether two selections match. */
import { signal } from "@preact/signals";
import {
  type Comparison,
  compareEmbeddings,
  type Embedding,
  embedAudio,
  type LinkGroup,
  linkRecordings,
  poolEmbeddingsByLabel,
  rankEmbeddings,
  type SourceKind,
  type TimeRange,
} from "../../src/index.ts";
import { splitProgress } from "../../src/workers/progress.ts";
import { toResultWithoutTranscript } from "../model/conversion.ts";
import { getLabel } from "../model/review.ts";
import { withAnalyzer } from "../state/analyzers.ts";
import { changeFilter } from "../state/filter.ts";
import { type JobControls, runJob } from "../state/jobs.ts";
import { getLibraryStore } from "../state/library.ts";
import { activeRecording, getAudioSelection, getInput, type Recording, recordings } from "../state/recordings.ts";
import { selection } from "../state/selection.ts";
import type { Settings } from "../state/settings.ts";
import { SOURCE_NOUNS } from "../wording.ts";
import { activeSettings, analyzeFile, createRequest } from "./analysis.ts";
import { requireFile } from "./audio-file.ts";

/** One source of one open recording. */
export interface Appearance {
  recording: Recording;
  kind: SourceKind;
  label: string;
  seconds: number;
}

export interface RecurringSource {
  kind: SourceKind;
  label: string;
  /** The ratio is against the other appearances; `null` if there are none. */
  appearances: (Appearance & { log10LikelihoodRatio: number | null })[];
}

/** A whole source if it has `label`, and otherwise the main source of `range`. */
export type Operand = { recording: Recording; kind: SourceKind; title: string } & (
  | { label: string }
  | { range: TimeRange }
);

export type Findings =
  | { type: "links"; sources: RecurringSource[] }
  | {
      type: "matches";
      query: Operand;
      matches: (Comparison & { candidate: Appearance; expectedFalseMatchCount: number })[];
    }
  | { type: "comparison"; operands: [Operand, Operand]; comparison: Comparison };

export const findings = signal<Findings | null>(null);
/** The first of two selections to compare. */
export const firstOperand = signal<Operand | null>(null);

/** Embeddings compare only within one model, so every recording is embedded with the displayed recording's. */
function getEmbeddingSettings(): Settings {
  return { ...activeSettings.value, engine: "default", speakers: undefined };
}

/** Pools by the corrected labels. A recording that this tab has not analysed with these models is read again. */
async function embedSources(recording: Recording, settings: Settings, controls: JobControls) {
  if (recording.embeddings?.models !== settings.models) {
    const request = createRequest(recording, settings);
    const file = await requireFile(recording, controls.signal);
    recording.embeddings = (await analyzeFile(file, { ...request, isSeparated: false }, controls)).embeddings;
  }
  const sources = poolEmbeddingsByLabel(toResultWithoutTranscript(recording.review.value), recording.embeddings!.spans);
  return sources.map((source) => ({ ...source, recording, kind: source.embedding.kind }));
}

function embedCase(settings: Settings, controls: JobControls) {
  const stages = splitProgress(
    controls,
    recordings.value.map((recording) => getInput(recording).durationSeconds),
  );
  return Array.fromAsync(recordings.value, (recording, index) =>
    embedSources(recording, settings, stages[index] as JobControls),
  );
}

async function embedOperand(operand: Operand, settings: Settings, controls: JobControls): Promise<Embedding> {
  const { recording, kind, title } = operand;
  if ("range" in operand) {
    const file = await requireFile(recording, controls.signal);
    const options = { ...controls, ...getAudioSelection(recording), kind, range: operand.range };
    const library = getLibraryStore(recording).library.value;
    return (await withAnalyzer(library, settings, controls, (analyzer) => embedAudio(analyzer, file, options)))
      .embedding;
  }
  const sources = await embedSources(recording, settings, controls);
  const source = sources.find((other) => other.kind === kind && other.label === operand.label);
  if (source) return source.embedding;
  const remedy = "Select a range of it, and compare that.";
  throw new Error(`The analysis has no whole span of the ${SOURCE_NOUNS[kind]} ${title} to compare. ${remedy}`);
}

async function showFindings(title: string, find: (settings: Settings, controls: JobControls) => Promise<Findings>) {
  const settings = getEmbeddingSettings();
  findings.value = (await runJob(title, (controls) => find(settings, controls))) ?? null;
}

export function linkCase(): Promise<void> {
  return showFindings("Finding who and where recurs", async (settings, controls) => {
    const open = recordings.value;
    const embedded = (await embedCase(settings, controls)).map((labels, index) => ({ file: String(index), labels }));
    const { speakers, noises } = await linkRecordings(embedded, { signal: controls.signal });
    const convertGroups = (kind: SourceKind, groups: readonly LinkGroup[]) =>
      groups.map(({ name, appearances }, index) => ({
        kind,
        label: name ?? `${kind === "speaker" ? "Person" : "Location"} ${index + 1}`,
        appearances: appearances.map((appearance) => ({
          ...appearance,
          recording: open[Number(appearance.file)]!,
          kind,
        })),
      }));
    return { type: "links", sources: [...convertGroups("speaker", speakers), ...convertGroups("noise", noises)] };
  });
}

/** Ranks every other source of the case against `query`. */
export function findMatches(query: Operand): Promise<void> {
  return showFindings(`Finding ${query.title}`, async (settings, controls) => {
    const sources = (await embedCase(settings, controls)).flat();
    const embedding = await embedOperand(query, settings, controls);
    const isQuery = ({ label }: Appearance) => "label" in query && label === query.label;
    const ownSources = sources.filter((source) => source.recording === query.recording && !isQuery(source));
    const otherSources = sources.filter((source) => source.recording !== query.recording);
    const matches = [
      ...rankEmbeddings(embedding, otherSources),
      ...rankEmbeddings(embedding, ownSources, { sameRecording: true }),
    ];
    return { type: "matches", query, matches: matches.sort((a, b) => b.log10LikelihoodRatio - a.log10LikelihoodRatio) };
  });
}

export function compareOperands(first: Operand, second: Operand): Promise<void> {
  firstOperand.value = null;
  return showFindings("Comparing the selections", async (settings, controls) => {
    const operands: [Operand, Operand] = [first, second];
    const [one, other] = await Array.fromAsync(operands, (operand) => embedOperand(operand, settings, controls));
    const sameRecording = first.recording === second.recording;
    return { type: "comparison", operands, comparison: compareEmbeddings(one!, other!, { sameRecording }) };
  });
}

/** Displays the source's recording, and follows that source. */
export function revealAppearance({ recording, kind, label }: Appearance): void {
  findings.value = null;
  activeRecording.value = recording;
  const source = recording.review.value.sources[kind].find(
    (one) => one.mergedInto === undefined && getLabel(one) === label,
  );
  if (!source) return;
  selection.value = { source: { kind, sourceId: source.id } };
  changeFilter({ kind, sourceId: source.id, isDoubtfulOnly: false });
}
