const callbacksBySignal = new WeakMap<AbortSignal, Set<() => void>>();

function runCallbacks(this: AbortSignal): void {
  for (const callback of callbacksBySignal.get(this)!) callback();
}

/**
 * Registers `callback` for an abort of `signal`, and returns a function that unregisters it. All callbacks of a signal
 * share one listener, since Node.js warns of a leak above ten.
 */
export function onAbort(signal: AbortSignal | undefined, callback: () => void): () => void {
  if (!signal) return () => {};
  const callbacks = callbacksBySignal.getOrInsert(signal, new Set()).add(callback);
  signal.addEventListener("abort", runCallbacks);
  return () => {
    callbacks.delete(callback);
    if (callbacks.size === 0) signal.removeEventListener("abort", runCallbacks);
  };
}
