/**
 * File names that are not UTF-8, and names near the length limit. In a path string, each non-ASCII byte of a name that
 * is not UTF-8 is the lone surrogate U+DC00 + byte, as in Python's `surrogateescape`.
 */
import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";

/** The limit of ext4, APFS, NTFS and most other file systems. */
export const MAX_NAME_BYTES = 255;
const ESCAPE_OFFSET = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/gu;

function toByte(escapedByte: string): number {
  return escapedByte.charCodeAt(0) - ESCAPE_OFFSET;
}

/** Converts a directory entry's name to a string, losslessly. */
export function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 0x80 ? byte : ESCAPE_OFFSET + byte)));
}

/** Returns the argument for `node:fs` that names `path`. */
export function toSystemPath(path: string): string | Buffer {
  // Windows names are UTF-16, in which a lone surrogate is valid.
  if (path.isWellFormed() || process.platform === "win32") return path;
  return Buffer.concat(path.split(ESCAPED_BYTE).map((part, index) => Buffer.from(index % 2 ? [toByte(part)] : part)));
}

/** Replaces each escaped byte by `%XX`, for output names and for display. */
export function toPrintablePath(path: string): string {
  return path.replace(ESCAPED_BYTE, (escapedByte) => `%${toByte(escapedByte).toString(16).toUpperCase()}`);
}

/**
 * Node.js replaces the bytes of a command-line argument that are not UTF-8 by U+FFFD. Returns every existing path that
 * has `path` as that lossy form, or `[path]` if there is none.
 */
export async function restoreLossyPath(path: string): Promise<string[]> {
  if (!path.includes("\uFFFD") || existsSync(path)) return [path];
  const paths: string[] = [];
  for (const directory of await restoreLossyPath(dirname(path))) {
    const names = await readdir(toSystemPath(directory), "buffer").catch(() => []);
    const matches = names.filter((name) => name.toString() === basename(path));
    paths.push(...matches.map((name) => join(directory, decodeName(name))));
  }
  return paths.length > 0 ? paths.sort() : [path];
}

/** Returns `name` if it has at most `maxBytes` of UTF-8, and otherwise a prefix followed by a hash of the whole. */
export function shortenName(name: string, maxBytes: number): string {
  if (Buffer.byteLength(name) <= maxBytes) return name;
  const suffix = `~${hash("sha256", name).slice(0, 8)}`;
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(maxBytes - suffix.length));
  return name.slice(0, read) + suffix;
}
