import type { Command } from "commander";
import { listenOptions } from "../api/listen.ts";
import { modelOptions } from "../api/models.ts";
import { runtimeOptions } from "../api/runtime.ts";
import { suppressionOptions } from "../api/speech-stream.ts";
import { type ByteStream, iterateChunks } from "../api/streams.ts";
import { VoxsceneError } from "../errors.ts";
import { pickOptions } from "../options.ts";
import { addSchemaFlags } from "./flags.ts";
import { withInterrupt } from "./progress.ts";
import { createAnalyzerFromFlags } from "./setup.ts";
import { enhanceAndAnalyze, openSpeechOutput, type SpeechOutputFlags } from "./speech-output.ts";
import { INTERRUPTED_STATUS } from "./terminal.ts";

const MICROPHONE_EXAMPLE = "ffmpeg -loglevel error -f pulse -i default -ac 1 -ar 16000 -f wav - | voxscene listen";

/** A signal ends the input instead of aborting the analysis, so that the last turn is still printed. */
async function* readUntilAborted(signal: AbortSignal): AsyncGenerator<Uint8Array> {
  try {
    yield* iterateChunks<Uint8Array>(process.stdin, signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

async function runListen(flags: SpeechOutputFlags & { library?: string }): Promise<void> {
  if (process.stdin.isTTY) {
    throw new VoxsceneError(
      "INVALID_INPUT",
      `Standard input is a terminal; listen requires piped audio. For example: ${MICROPHONE_EXAMPLE}`,
    );
  }
  process.stdout.on("error", () => process.exit());
  await using speechOutput = await openSpeechOutput(flags);
  using analyzer = await createAnalyzerFromFlags(flags);
  async function printEvents(audio: ByteStream): Promise<void> {
    const output = flags.speechOut === "-" ? process.stderr : process.stdout;
    for await (const event of analyzer.listen(audio, pickOptions(listenOptions, flags)))
      output.write(`${JSON.stringify(event)}\n`);
  }
  await withInterrupt(async (signal) => {
    try {
      const audio = readUntilAborted(signal);
      await (speechOutput ? enhanceAndAnalyze(audio, flags, speechOutput.stream, printEvents) : printEvents(audio));
    } catch (error) {
      // A signal before the first sample is not an empty input.
      if (!signal.aborted) throw error;
    } finally {
      process.stdin.destroy();
    }
    if (signal.aborted) process.exitCode = INTERRUPTED_STATUS;
  });
}

export function defineCommand(command: Command): void {
  command
    .option("--library <file>", "the enrolled speakers and noises to identify; without it, all are unknown")
    .option("--speech-out <file>", "write the cleaned audio as WAV; - is standard output, in the input's format")
    .option("--force", "replace an existing --speech-out file")
    .addHelpText(
      "after",
      `\nReads WAV or raw PCM, and prints JSON Lines. From a microphone on Linux:\n  ${MICROPHONE_EXAMPLE}`,
    );
  addSchemaFlags(command, listenOptions, suppressionOptions, modelOptions, runtimeOptions).action(runListen);
}
