/** The public part of this directory. */
export { compareFiles, type FileComparison } from "./compare-files.ts";
export { type FindOptions, findInFiles, type Match } from "./find-files.ts";
export type { IndexOptions } from "./indexer.ts";
export { linkFiles } from "./link-files.ts";
