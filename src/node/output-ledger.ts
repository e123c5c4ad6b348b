/**
 * Protects the files in an output directory that voxscene did not write, or that were edited since. A hidden,
 * append-only file has a digest of the owner, the relative path and the content of each file that was written.
 */
import { hash } from "node:crypto";
import { appendFile, lstat, readFile } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";
import { VoxsceneError } from "../errors.ts";
import { PendingFile, replaceFiles } from "./atomic-write.ts";
import { computeFileSha256 } from "./file-platform.ts";
import { createDirectory, rethrowWriteError } from "./files.ts";

const LEDGER_NAME = ".voxscene-outputs";

export class OutputLedger {
  readonly #directory: string;
  readonly #digests: Set<string>;

  /** `directory` need not exist. */
  static async open(directory: string): Promise<OutputLedger> {
    return new OutputLedger(directory, await readFile(join(directory, LEDGER_NAME), "utf8").catch(() => ""));
  }

  private constructor(directory: string, text: string) {
    this.#directory = directory;
    this.#digests = new Set(text.split("\n"));
  }

  /**
   * True if the file at `path` was written for `owner` and is unchanged.
   * @param owner Identifies what a file was made from, so that the outputs of one input do not replace another's.
   */
  async isOwned(path: string, owner: string): Promise<boolean> {
    if (!(await lstat(path).catch(() => undefined))?.isFile()) return false;
    return this.#digests.has(this.#computeDigest(path, owner, (await computeFileSha256(path))!));
  }

  /** @throws `CANNOT_WRITE` if one of `paths` exists and is not `owner`'s. */
  async checkWritable(paths: readonly string[], owner: string): Promise<void> {
    for (const path of paths) {
      if (!(await lstat(path).catch(() => undefined)) || (await this.isOwned(path, owner))) continue;
      const problem = `${path} was edited, or was not written by this command from these inputs, so it is not replaced`;
      throw new VoxsceneError("CANNOT_WRITE", `${problem}. Move it, or use another --out.`);
    }
  }

  /**
   * Commits all of `files` or none.
   * @param oldPaths Files to replace or remove whatever the ledger has; the caller has verified them.
   * @throws `CANNOT_WRITE` if any other file occupies one of the paths.
   */
  async commit(files: readonly PendingFile[], owner: string, oldPaths: readonly string[] = []): Promise<void> {
    const verifiedPaths = new Set(oldPaths);
    await this.checkWritable(
      files.flatMap(({ path }) => (verifiedPaths.has(path) ? [] : path)),
      owner,
    );
    const digests = files.map(({ path, sha256 }) => this.#computeDigest(path, owner, sha256));
    const newDigests = digests.filter((digest) => !this.#digests.has(digest));
    // Recorded first, so that an interrupted run leaves no file that the next one cannot replace.
    const ledgerPath = join(this.#directory, LEDGER_NAME);
    await appendFile(ledgerPath, newDigests.map((digest) => `${digest}\n`).join("")).catch(
      rethrowWriteError(ledgerPath),
    );
    for (const digest of newDigests) this.#digests.add(digest);
    await replaceFiles(oldPaths, files);
  }

  /** Writes one file atomically, and creates its directory. @throws `CANNOT_WRITE` if another file occupies its path. */
  async writeFile(path: string, data: Uint8Array | string, owner: string, mode?: number): Promise<void> {
    await createDirectory(dirname(path));
    await using file = new PendingFile(path, mode);
    await file.write(data);
    await this.commit([file], owner);
  }

  #computeDigest(path: string, owner: string, sha256: string): string {
    const name = relative(this.#directory, path).replaceAll(sep, "/").normalize();
    return hash("sha256", JSON.stringify([owner, name, sha256]));
  }
}
