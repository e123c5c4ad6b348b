/** RTTM: one line per turn. A corrected turn is marked in its sixth field, which scoring tools ignore. */
import { toRttmField } from "../../labels/span.ts";
import type { AnalysisResult } from "../../result/result.ts";
import { getInputStem, isCorrected, toMillisecondRange } from "../entries.ts";
import { formatSeconds } from "../formatting.ts";

/** Strings that pandas-based readers parse as a missing value. */
const MISSING = /^(|<NA>|#?N\/?A|None|null|-?nan|-?1\.#(IND|QNAN))$/i;

function toField(text: string): string {
  const field = toRttmField(text);
  return MISSING.test(field) ? `${field}_` : field;
}

/** Maps each label to a unique field. Labels that are already valid fields are unchanged. */
function assignFields(labels: readonly string[]): Map<string, string> {
  const fields = new Map(labels.filter((label) => toField(label) === label).map((label) => [label, label]));
  const usedFields = new Set(fields.values());
  for (const label of labels) {
    if (fields.has(label)) continue;
    let field = toField(label);
    while (usedFields.has(field)) field += "_";
    fields.set(label, field);
    usedFields.add(field);
  }
  return fields;
}

export function toRttm(result: AnalysisResult): string {
  const recording = `${toField(getInputStem(result))} ${result.input.channel ?? 1}`;
  const names = assignFields(result.turns.map((turn) => turn.label));
  const lines = result.turns.map((turn) => {
    const [start, end] = toMillisecondRange(turn);
    const times = `${formatSeconds(start)} ${formatSeconds(end - start)}`;
    const mark = isCorrected(turn) ? "corrected" : "<NA>";
    return `SPEAKER ${recording} ${times} ${mark} <NA> ${names.get(turn.label)} <NA> <NA>\n`;
  });
  return lines.join("");
}
