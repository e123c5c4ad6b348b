/** Finds audio files in directories by their extension, ignoring hidden files. */
import { open, readdir, realpath, stat } from "node:fs/promises";
import { extname, join } from "node:path";
import { VoxsceneError } from "../errors.ts";
import { rethrowReadError } from "./files.ts";
import { decodeName, restoreLossyPath, toSystemPath } from "./paths.ts";

const AUDIO_EXTENSIONS = new Set(
  `3g2 3ga 3gp 3gp2 3gpp 3gpp2 aac ac3 adts aif aifc aiff amr ape asf au avi awb bwf caf dff divx dsf dss dts dv eac3
  ec3 f4a f4v flac flv g722 gsm m1a m2a m2t m2ts m4a m4b m4r m4v mka mkv mov mp1 mp2 mp3 mp4 mpa mpc mpeg mpg mpga mts
  mxf nist oga ogg ogm ogv ogx oma opus qt qta ra rf64 rm rmvb shn snd sph spx tak ts tta vob voc w64 wav wave weba webm
  wma wmv wtv wv`.split(/\s+/),
);
/** The extensions that MPEG transport streams share with TypeScript. */
const AMBIGUOUS_EXTENSION = /\.m?ts$/i;
const SNIFFED_BYTES = 1024;

/** Receives what a directory search leaves out. */
export interface SearchListeners {
  /** Called for each visible file that is not audio by its extension. */
  onIgnored?: ((path: string) => void) | undefined;
  /** Called for each directory that cannot be listed. Without it, the search throws `error`. */
  onUnreadable?: ((path: string, error: VoxsceneError) => void) | undefined;
}

export function isAudioName(name: string): boolean {
  return AUDIO_EXTENSIONS.has(extname(name).slice(1).toLowerCase());
}

/** A transport stream has control bytes in each packet header; source code has none. */
async function isTextFile(path: string): Promise<boolean> {
  await using file = await open(toSystemPath(path));
  const { buffer, bytesRead } = await file.read(Buffer.alloc(SNIFFED_BYTES));
  return buffer.subarray(0, bytesRead).every((byte) => byte >= "\t".charCodeAt(0));
}

/** Returns the paths of the audio files among `names`, which are files in `directory`. */
export async function filterAudioFiles(
  directory: string,
  names: readonly string[],
  { onIgnored }: SearchListeners,
): Promise<string[]> {
  const paths: string[] = [];
  for (const name of names) {
    const path = join(directory, name);
    const isSourceCode = AMBIGUOUS_EXTENSION.test(name) && (await isTextFile(path).catch(() => false));
    if (isAudioName(name) && !isSourceCode) paths.push(path);
    else onIgnored?.(path);
  }
  return paths;
}

/** Follows symbolic links. Returns `undefined` on any error. */
export function tryStat(path: string) {
  return stat(toSystemPath(path)).catch(() => undefined);
}

/** Returns the sorted entry names of `directory`, excluding hidden ones. Symbolic links are followed. */
export async function listDirectory(directory: string): Promise<{ files: string[]; directories: string[] }> {
  const files: string[] = [];
  const directories: string[] = [];
  const options = { withFileTypes: true, encoding: "buffer" } as const;
  for (const entry of await readdir(Buffer.from(toSystemPath(directory)), options).catch(rethrowReadError(directory))) {
    const name = decodeName(entry.name);
    if (name.startsWith(".") || name === "__MACOSX") continue;
    const target = entry.isSymbolicLink() ? await tryStat(join(directory, name)) : entry;
    if (target?.isDirectory()) directories.push(name);
    // A broken link is listed as a file, so that opening it reports an error.
    else if (!target || target.isFile()) files.push(name);
  }
  return { files: files.sort(), directories: directories.sort() };
}

/** Selects paths among `names`, which are files in `directory`. */
type FileFilter = (directory: string, names: string[], listeners: SearchListeners) => string[] | Promise<string[]>;

/** Recursively lists visible files, in deterministic order. */
export function findFiles(root: string): Promise<string[]> {
  return searchDirectory(root, {}, (directory, names) => names.map((name) => join(directory, name)));
}

/** Recursively lists audio and video files, in deterministic order. */
export function findAudioFiles(root: string, listeners: SearchListeners = {}): Promise<string[]> {
  return searchDirectory(root, listeners, filterAudioFiles);
}

async function searchDirectory(root: string, listeners: SearchListeners, filterFiles: FileFilter): Promise<string[]> {
  const visited = new Set<string>();
  async function listUnvisited(directory: string) {
    const realDirectory = await realpath(toSystemPath(directory), "latin1").catch(rethrowReadError(directory));
    if (visited.has(realDirectory)) return undefined;
    visited.add(realDirectory);
    return listDirectory(directory);
  }
  async function searchSubtree(directory: string): Promise<string[]> {
    const entries = await listUnvisited(directory).catch((error) => {
      if (!listeners.onUnreadable) throw error;
      listeners.onUnreadable(directory, error);
    });
    if (!entries) return [];
    const paths = [await filterFiles(directory, entries.files, listeners)];
    for (const name of entries.directories) paths.push(await searchSubtree(join(directory, name)));
    return paths.flat();
  }
  return searchSubtree(root);
}

export async function isDirectory(path: string): Promise<boolean> {
  return (await tryStat(path))?.isDirectory() ?? false;
}

/** Returns `[path]` for a file, or the audio files under a directory. */
export async function expandAudioPath(path: string, listeners: SearchListeners = {}): Promise<string[]> {
  const [match = path, ...otherMatches] = await restoreLossyPath(path);
  if (otherMatches.length > 0) {
    const problem = `${path} is not UTF-8, and may denote any of ${otherMatches.length + 1} paths`;
    throw new VoxsceneError("INVALID_INPUT", `${problem}. Rename the one to use.`);
  }
  return (await isDirectory(match)) ? findAudioFiles(match, listeners) : [match];
}
