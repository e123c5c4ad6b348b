import { wrap } from "comlink";
import type { BackgroundFunctions } from "./worker.ts";
// An inline worker has a blob: URL, so it inherits the page's content security policy.
import BackgroundWorker from "./worker.ts?worker&inline";

export const background = wrap<BackgroundFunctions>(new BackgroundWorker());

/** Ends the current task, so that the browser can handle input and paint. */
export function yieldToBrowser(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}
