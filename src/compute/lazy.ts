/** Returns a getter that calls `create` on first use and caches its result. */
export function createLazy<Value>(create: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= create());
}
