/** Separates the recordings of stored results, one at a time, into a temporary file. */
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Analyzer, createAnalyzer } from "../../api/analyzer.ts";
import type { SetupOptions } from "../../api/learning.ts";
import { gainOptions } from "../../api/separation.ts";
import { pickOptions } from "../../options.ts";
import type { AnalysisResult } from "../../result/result.ts";
import { rethrowWriteError } from "../files.ts";

export class SpeechSeparator {
  readonly #cleanup = new AsyncDisposableStack();
  readonly #setup: SetupOptions;
  #state: { analyzer: Analyzer; path: string } | undefined;

  /** No thread is started until the first call. */
  constructor(setup: SetupOptions) {
    this.#setup = setup;
  }

  /** Returns the path of the speech, which the next call overwrites. It uses the default engine and the result's gains. */
  async separate(recordingPath: string, result: AnalysisResult): Promise<string> {
    this.#state ??= await this.#start();
    const { analyzer, path } = this.#state;
    // The other stored options concern identification, or the paper engine.
    const options = { keepBleed: result.options.keepBleed === true };
    const gains = pickOptions(gainOptions, result.options);
    await analyzer.separate(
      recordingPath,
      { ...result, options },
      { ...gains, speech: path, signal: this.#setup.signal },
    );
    return path;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#cleanup.disposeAsync();
  }

  async #start() {
    const directory = await mkdtempDisposable(join(tmpdir(), "voxscene-")).catch(rethrowWriteError(tmpdir()));
    const path = join(this.#cleanup.use(directory).path, "speech.wav");
    return { path, analyzer: this.#cleanup.use(await createAnalyzer(this.#setup)) };
  }
}
