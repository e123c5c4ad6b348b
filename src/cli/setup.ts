/** Creates the analyzer that a command's flags specify. */

import { setupOptions } from "../api/learning.ts";
import { type Analyzer, createAnalyzer, type Library } from "../node/index.ts";
import { withLibraryFile } from "../node/library-file.ts";
import { pickOptions } from "../options.ts";
import { withProgress } from "./progress.ts";

export function createAnalyzerFromFlags(flags: { library?: string }): Promise<Analyzer> {
  async function createWithProgress(library?: Library): Promise<Analyzer> {
    const analyzer = await withProgress("Learning the library", ({ signal, onProgress }) =>
      createAnalyzer({ ...pickOptions(setupOptions, flags), library, signal, onProgress }),
    );
    analyzer.disablePreemption();
    // The library's hash must be complete before its file is closed.
    await analyzer.getProvenance({});
    return analyzer;
  }
  return flags.library === undefined ? createWithProgress() : withLibraryFile(flags.library, createWithProgress);
}
