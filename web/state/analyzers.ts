/** Reuses the latest analyzer, since creating one may load models and learn the whole library again. */
import { type Analyzer, createAnalyzer, type Library } from "../../src/index.ts";
import type { JobControls } from "./jobs.ts";
import { loadPretrainedModels } from "./models.ts";
import type { Settings } from "./settings.ts";

interface CacheEntry {
  library: Library;
  setupKey: string;
  analyzer: Analyzer;
  userCount: number;
}

let cached: CacheEntry | undefined;

/** Returns the `engine` and `models` options of the API. */
export async function loadSetupOptions({ engine, models }: Settings, signal: AbortSignal) {
  const isPretrained = engine === "default" && models === "pretrained";
  return { engine, models: isPretrained ? await loadPretrainedModels(signal) : undefined };
}

function disposeIfUnused(entry: CacheEntry | undefined): void {
  if (entry && entry !== cached && entry.userCount === 0) entry.analyzer.dispose();
}

export async function withAnalyzer<Output>(
  library: Library,
  settings: Settings,
  { signal }: JobControls,
  action: (analyzer: Analyzer) => Promise<Output>,
): Promise<Output> {
  const setupKey = `${settings.engine} ${settings.models}`;
  if (cached?.library !== library || cached.setupKey !== setupKey) {
    const analyzer = await createAnalyzer({ library, signal, ...(await loadSetupOptions(settings, signal)) });
    const previous = cached;
    cached = { library, setupKey, analyzer, userCount: 0 };
    disposeIfUnused(previous);
  }
  const entry = cached;
  entry.userCount++;
  try {
    return await action(entry.analyzer);
  } finally {
    entry.userCount--;
    disposeIfUnused(entry);
  }
}
