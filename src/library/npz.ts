/** NumPy's `.npz`: a ZIP of named `.npy` arrays. Only little-endian, row-major arrays are accepted. */
import { Zip, ZipPassThrough } from "fflate";
import { joinBytes } from "../audio/bytes.ts";
import { type Archive, type Crc32, listZip } from "./zip.ts";

const ARRAY_TYPES = {
  "<f4": Float32Array,
  "<f8": Float64Array,
  "<i2": Int16Array,
  "|i1": Int8Array,
  "|u1": Uint8Array,
};
const MAGIC = [0x93, ...new TextEncoder().encode("NUMPY")];
const PREFIX_BYTES = 10;
const DATA_ALIGNMENT_BYTES = 64;
/** A fixed date, for reproducible output. ZIP dates are in local time. */
const MEMBER_DATE = new Date(2000, 0, 1);

export interface ShapedArray {
  shape: number[];
  values: Float32Array | Float64Array | Int16Array | Int8Array | Uint8Array;
}

/** An array that has not been read yet. */
export interface NpzMember {
  byteCount: number;
  /** A copy, which shares no memory with the archive. */
  read(): ShapedArray;
}

function toArrayName(memberName: string): string {
  return memberName.replace(/\.npy$/, "");
}

function encodeNpyHeader({ shape, values }: ShapedArray): Uint8Array {
  const [type] = Object.entries(ARRAY_TYPES).find(([, ArrayType]) => values instanceof ArrayType)!;
  const fields = `{'descr': '${type}', 'fortran_order': False, 'shape': (${shape.map((size) => `${size},`).join("")})}`;
  const dataStart = Math.ceil((PREFIX_BYTES + fields.length + 1) / DATA_ALIGNMENT_BYTES) * DATA_ALIGNMENT_BYTES;
  const header = `${fields.padEnd(dataStart - PREFIX_BYTES - 1)}\n`;
  return Uint8Array.of(...MAGIC, 1, 0, header.length & 0xff, header.length >> 8, ...new TextEncoder().encode(header));
}

function decodeNpy(name: string, bytes: Uint8Array, allowsView = false): ShapedArray {
  if (MAGIC.some((byte, index) => bytes[index] !== byte)) throw new Error(`${name} is not a NumPy array`);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const dataStart =
    bytes[6] === 1 ? PREFIX_BYTES + view.getUint16(8, true) : PREFIX_BYTES + 2 + view.getUint32(8, true);
  const header = new TextDecoder().decode(bytes.subarray(0, dataStart));
  const [, type] = Object.entries(ARRAY_TYPES).find(([code]) => header.includes(`'descr': '${code}'`)) ?? [];
  const sizes = /'shape': \(([\d, ]*)\)/.exec(header)?.[1];
  if (!type || sizes === undefined || !header.includes("'fortran_order': False")) {
    throw new Error(`${name} is not a row-major array of ${Object.keys(ARRAY_TYPES).join(", ")}`);
  }
  const shape = (sizes.match(/\d+/g) ?? []).map(Number);
  const byteCount = shape.reduce((product, size) => product * size, type.BYTES_PER_ELEMENT);
  if (byteCount !== bytes.length - dataStart) throw new Error(`the byte length of ${name} does not match its shape`);
  const stored = bytes.subarray(dataStart);
  const data = allowsView && stored.byteOffset % type.BYTES_PER_ELEMENT === 0 ? stored : new Uint8Array(stored);
  return { shape, values: new type(data.buffer as ArrayBuffer, data.byteOffset, byteCount / type.BYTES_PER_ELEMENT) };
}

/** Yields an archive of the uncompressed arrays, in the order given. A chunk may be a view of an array. */
export function* iterateNpzChunks(arrays: Iterable<[name: string, array: ShapedArray]>): Generator<Uint8Array> {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  for (const [name, array] of arrays) {
    const member = Object.assign(new ZipPassThrough(`${name}.npy`), { mtime: MEMBER_DATE });
    zip.add(member);
    member.push(encodeNpyHeader(array));
    member.push(new Uint8Array(array.values.buffer, array.values.byteOffset, array.values.byteLength), true);
    yield* chunks.splice(0);
  }
  zip.end();
  yield* chunks;
}

/** Stores the arrays uncompressed, in the order given. */
export function writeNpz(arrays: Record<string, ShapedArray>): Uint8Array<ArrayBuffer> {
  return joinBytes([...iterateNpzChunks(Object.entries(arrays))]);
}

/**
 * Lists the arrays, stored or deflated, without reading any.
 * @throws Error, here or from a member's `read`, whose message is a clause that describes the corruption.
 */
export function openNpz(archive: Archive): Map<string, NpzMember> {
  return new Map(
    listZip(archive).map(({ name, byteCount, read }) => [
      toArrayName(name),
      { byteCount, read: () => decodeNpy(name, read()) },
    ]),
  );
}

/** Every array of a trusted archive. One that is stored uncompressed and aligned is a view of `archive`. */
export function readNpz(archive: Uint8Array, computeCrc32?: Crc32): Record<string, ShapedArray> {
  return Object.fromEntries(
    listZip(archive, computeCrc32).map(({ name, read }) => [toArrayName(name), decodeNpy(name, read(), true)]),
  );
}
