/** Posting a typed array to a worker clones its whole buffer, even if the array views a small part of it. */

/** Returns a copy of a byte, 16-bit or float array that views part of its buffer, and any other value unchanged. */
export function compactView<Value>(value: Value): Value {
  if (!ArrayBuffer.isView(value) || value.byteLength === value.buffer.byteLength) return value;
  const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength).slice();
  if (value instanceof Int16Array) return new Int16Array(bytes.buffer) as Value;
  return (value instanceof Float32Array ? new Float32Array(bytes.buffer) : bytes) as Value;
}
