/** Resolves the paths given to `export` and `extract` to result files. */
import { dirname, extname, join, relative, resolve } from "node:path";
import { VoxsceneError } from "../../errors.ts";
import { isResultFile } from "../archive/stored-result.ts";
import { findFiles, isDirectory } from "../directories.ts";

export interface ResultFile {
  path: string;
  /** Its path below the directory that was given, or else its base name; without the extension. */
  relativeStem: string;
}

export function stripExtension(path: string): string {
  return path.slice(0, path.length - extname(path).length);
}

/**
 * Returns each listed file, and the results below each directory; a directory's other JSON files are skipped. With
 * several directories, each one's name starts the `relativeStem`.
 * @throws `FILE_NOT_FOUND` if there is no result.
 */
export async function findResults(paths: readonly string[]): Promise<ResultFile[]> {
  const files = new Map<string, ResultFile>();
  const addFile = (path: string, root: string) =>
    files.getOrInsert(resolve(path), { path, relativeStem: stripExtension(relative(root, path)) });
  for (const path of paths) {
    if (!(await isDirectory(path))) {
      addFile(path, dirname(path));
      continue;
    }
    const root = paths.length > 1 ? join(path, "..") : path;
    for (const file of await findFiles(path)) {
      if (extname(file).toLowerCase() === ".json" && (await isResultFile(file))) addFile(file, root);
    }
  }
  if (files.size > 0) return [...files.values()];
  const remedy = "Pass a .json file that voxscene analyze wrote, or its --out directory.";
  throw new VoxsceneError("FILE_NOT_FOUND", `${paths.join(", ")} contains no result. ${remedy}`);
}
