/** The report's transcript: paragraphs with a time, and a speaker in the colour of its lane. */
import type { AnalysisResult } from "../../result/result.ts";
import { BACKGROUND_COLOUR, getSpeakerColour } from "../drawing.ts";
import { formatTime } from "../formatting.ts";
import { type Content, html } from "../markup.ts";
import { listSpeakerPassages, PARAGRAPH_LIMITS, UNCERTAINTY_NOTE } from "../passages.ts";

/** Renders nothing for a result without words. */
export function renderTranscript(result: AnalysisResult): Content {
  const passages = listSpeakerPassages(result, PARAGRAPH_LIMITS).filter(({ text }) => text);
  if (passages.length === 0) return null;
  const colours = new Map<string | null, string>(
    result.speakers.map(({ label }, index) => [label, getSpeakerColour(index)]),
  );
  const paragraphs = passages.map(
    ({ startSeconds, speaker, label, text }) =>
      html`<li style="--colour:${colours.get(label) ?? BACKGROUND_COLOUR}"><span class="note">${formatTime(startSeconds)}</span> <bdi>${speaker}</bdi> <p dir="auto">${text}</p></li>\n`,
  );
  const uncertaintyNote = passages.some(({ isUncertain }) => isUncertain) && UNCERTAINTY_NOTE;
  return html`<h2>Transcript</h2>
<p class="note">The words are from <bdi>${result.transcript?.name ?? "a transcript"}</bdi>, and were assigned to voices by their times. ${uncertaintyNote}</p>
<ol class="transcript">${paragraphs}</ol>`;
}
