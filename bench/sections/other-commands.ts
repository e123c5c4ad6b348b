/** The commands that no other section times, once each, on all cores. */
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Inputs, SHORT_SECONDS } from "../inputs.ts";
import { timeCommand, VOXSCENE } from "../measure.ts";
import { writeCorpus } from "../synthesis.ts";
import type { Row } from "../table.ts";
import { createCommandRow } from "./commands.ts";

export async function benchmarkOtherCommands(inputs: Inputs): Promise<Row[]> {
  const [library, corpus, models] = ["relearnt.npz", "corpus", "models"].map((name) => inputs.getOutputPath(name));
  copyFileSync(await inputs.getLibraryPath("paper"), library!);
  await writeCorpus(corpus!);
  const speakers = join(corpus!, "speakers");
  const corpusFlags = ["--speakers", speakers, "--noises", join(corpus!, "noises")];
  const [short, long] = [await inputs.getWavPath(SHORT_SECONDS), await inputs.getWavPath(90)];
  const commands: Record<string, string[]> = {
    demo: ["demo", "--out", inputs.getOutputPath("demo")],
    "library relearn": ["library", "relearn", "--library", library!],
    "library check": ["library", "check", "--library", library!],
    "compare, 20 s with 90 s": ["compare", short, long],
    "listen --speech-out, 90 s": ["listen", "--speech-out", inputs.getOutputPath("live.wav")],
    "simulate, 40 scenes": ["simulate", ...corpusFlags, "--scenes", "10", "--out", inputs.getOutputPath("simulated")],
    "evaluate, 1 scene at each SNR, 20 random atoms": [
      "evaluate",
      ...corpusFlags,
      ..."--scenes 1 --learners random --atoms 20".split(" "),
      "--out",
      inputs.getOutputPath("evaluated"),
    ],
    "models list": ["models", "list"],
  };
  if (inputs.models) {
    mkdirSync(models!);
    copyFileSync(join(inputs.models, "speaker.onnx"), join(models!, "speaker.onnx"));
    commands["models calibrate, 10 recordings"] = ["models", "calibrate", speakers, "--models", models!];
  }
  return Object.entries(commands).map(([label, args]) =>
    createCommandRow(label, timeCommand([...VOXSCENE, ...args], { runs: 1, input: long })),
  );
}
