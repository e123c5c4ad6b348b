/** The public API in Node.js: the browser's, plus path inputs and operations on files and directories. */
import { setFilePlatform } from "../api/platform.ts";
import { setWorkerPlatform } from "../workers/platform.ts";
import { nodeFilePlatform } from "./file-platform.ts";
import { nodeWorkerPlatform } from "./worker-platform.ts";

setFilePlatform(nodeFilePlatform);
setWorkerPlatform(nodeWorkerPlatform);

export type { Learner } from "../experiment/methods.ts";
export * from "../index.ts";
export { type ArchiveOptions, type ArchiveSummary, analyzeFiles, type FileOutcome } from "./archive/analyze-files.ts";
export { type EvaluateOptions, type Evaluation, evaluate } from "./experiment/evaluate.ts";
export { type SimulateOptions, simulate } from "./experiment/simulate.ts";
export { readLibrary, updateLibrary } from "./library-file.ts";
export { calibrateModel } from "./models/calibrate.ts";
export { type ExportFilesOptions, type ExportOutcome, exportFiles } from "./results/export-files.ts";
export { type ExtractFilesOptions, extractFiles } from "./results/extract-files.ts";
export * from "./search/index.ts";
export { enrolmentsInFolder } from "./train.ts";
