/** The page's own work that grows with a recording's length, and would freeze the main thread. */
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { expose, transfer } from "comlink";
import type { Overview } from "../../src/dsp/overview.ts";
import { VoxsceneError } from "../../src/errors.ts";
import { readTranscript } from "../../src/labels/transcript/read.ts";
import type { SourceKind } from "../../src/library/source.ts";
import { countColumns, createSpectrogramPalette, getPeak, toSpectrogramRows } from "../../src/report/drawing.ts";
import { parseResult } from "../../src/result/read.ts";
import { attachTranscript } from "../../src/result/transcript-check.ts";
import { createReview, toResult } from "../model/conversion.ts";
import { parseReview, type SerializedReview, serializeReview } from "../model/serialization.ts";

/** Many times the size of a day's result with its transcript. */
const MAX_JSON_BYTES = 2 ** 28;

/** The waveform's full-scale amplitude, and the spectrogram's `[level][red, green, blue]`. */
export interface PlotScale {
  peak: number;
  palette: Uint8Array;
}

async function readText(file: File): Promise<string> {
  if (file.size > MAX_JSON_BYTES) throw new Error(`${file.name} is too large for a result or a transcript.`);
  return legacyHookDecode(await file.bytes());
}

function serializeContent(review: SerializedReview): string {
  const { turns, backgrounds, transcript } = toResult(parseReview(review));
  return JSON.stringify([turns, backgrounds, transcript]);
}

const functions = {
  async isResultFile(file: File): Promise<boolean> {
    return (await readText(file).catch(() => "")).includes('"formatVersion"');
  },

  async readResultFile(file: File, enrolledNames: Record<SourceKind, string[]>): Promise<SerializedReview> {
    const result = parseResult(await readText(file), file.name);
    return serializeReview(createReview(result, (kind, name) => enrolledNames[kind].includes(name)));
  },

  /** Returns the transcript as JSON. */
  async readTranscriptFile(file: File): Promise<string> {
    return JSON.stringify(readTranscript(await file.slice(0, MAX_JSON_BYTES).bytes(), file.name));
  },

  /** Returns the words in the analysed range as JSON, and a message if their times suggest another recording. */
  alignTranscript(review: SerializedReview, transcriptJson: string): { json: string; mismatch?: string } {
    const [result, transcript] = [toResult(parseReview(review)), JSON.parse(transcriptJson)];
    const attachAsJson = (skipCheck: boolean) =>
      JSON.stringify(attachTranscript(result, transcript, { skipCheck }).transcript);
    try {
      return { json: attachAsJson(false) };
    } catch (error) {
      if (error instanceof VoxsceneError) return { json: attachAsJson(true), mismatch: error.message };
      throw error;
    }
  },

  hasSameContent(first: SerializedReview, second: SerializedReview): boolean {
    return serializeContent(first) === serializeContent(second);
  },

  /** Without `scale`, the overview sets its own. */
  async renderSpectrogram(overview: Overview, scale?: PlotScale): Promise<{ image: ImageBitmap; scale: PlotScale }> {
    const { peak, palette } = scale ?? { peak: getPeak(overview), palette: createSpectrogramPalette(overview) };
    const imageData = new ImageData(countColumns(overview), overview.bandCount);
    const rgba = Uint8Array.from({ length: 256 * 4 }, (_, index) =>
      index % 4 < 3 ? palette[(index >> 2) * 3 + (index % 4)]! : 255,
    );
    const [colours, pixels] = [new Uint32Array(rgba.buffer), new Uint32Array(imageData.data.buffer)];
    let index = 0;
    for (const levels of toSpectrogramRows(overview)) {
      for (let column = 0; column < levels.length; column++) pixels[index++] = colours[levels[column]!]!;
    }
    const image = await createImageBitmap(imageData);
    return transfer({ image, scale: { peak, palette } }, [image]);
  },
};

export type BackgroundFunctions = typeof functions;

expose(functions);
