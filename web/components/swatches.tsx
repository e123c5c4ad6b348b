import type { SourceKind } from "../../src/index.ts";
import { BACKGROUND_COLOUR, getSpeakerColour } from "../../src/report/drawing.ts";
import type { ReviewSource } from "../model/review.ts";

export function getColour(kind: SourceKind, source: ReviewSource): string {
  return kind === "speaker" ? getSpeakerColour(source.id) : BACKGROUND_COLOUR;
}

/** Solid for a named source and dashed for an unknown one, so that colour is not the only indicator. */
export function getFillClass(source: ReviewSource): string {
  return source.name === null ? "unknown" : "named";
}

export function Swatch({ kind, source }: { kind: SourceKind; source: ReviewSource }) {
  return <span class={`swatch ${getFillClass(source)}`} style={{ "--colour": getColour(kind, source) }} />;
}
