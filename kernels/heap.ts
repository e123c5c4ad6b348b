/** The kernels' memory. Blocks are 16-byte aligned. */

export function allocate(bytes: usize, isZeroed: bool): usize {
  const pointer = heap.alloc(bytes);
  if (isZeroed) memory.fill(pointer, 0, bytes);
  return pointer;
}

export function deallocate(pointer: usize): void {
  heap.free(pointer);
}
