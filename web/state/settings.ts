/** Analysis settings. Each recording has its own: those of its pending analysis, or else of its last one. */
import { computed, signal } from "@preact/signals";
import { analysisOptions } from "../../src/engines/options.ts";
import type { EngineName } from "../../src/library/source.ts";
import type { Review } from "../model/review.ts";
import { modelsStatus } from "./models.ts";

export interface Settings {
  engine: EngineName;
  models: "builtin" | "pretrained";
  confidence: number;
  /** The exact number of speakers; by default it is estimated. */
  speakers: number | undefined;
  strength: number;
}

const { confidence, strength } = analysisOptions.parse({});

/** What the user chose while no recording was open. */
export const settingOverrides = signal<Partial<Settings>>({});

/** The settings of a recording's first analysis. */
export const initialSettings = computed<Settings>(() => ({
  ...{ engine: "default", confidence, speakers: undefined, strength },
  ...settingOverrides.value,
  models: modelsStatus.value === "absent" ? "builtin" : (settingOverrides.value.models ?? "pretrained"),
}));

export function getReviewSettings({ analysis: { engine, options, models } }: Review, audioStrength: number): Settings {
  const isPretrained = models !== undefined && models.speaker !== "builtin" && modelsStatus.value !== "absent";
  return {
    engine,
    models: isPretrained ? "pretrained" : "builtin",
    confidence: Number(options.confidence ?? confidence),
    speakers: options.speakers as number | undefined,
    strength: audioStrength,
  };
}
