import type { Block } from "../format.ts";

/** A sequential encoder: the file is `header` followed by each call's output. The length is fixed at creation. */
export interface AudioEncoder {
  readonly header: Uint8Array<ArrayBuffer>;
  push(block: Block): Uint8Array<ArrayBuffer>;
  end(): Uint8Array<ArrayBuffer>;
}
