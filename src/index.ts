/** The public API, the same in a browser and in Node.js. */

export { type AnalyzeOptions, type Analyzer, createAnalyzer } from "./api/analyzer.ts";
export { solveAsna } from "./api/asna.ts";
export { type EnrollOptions, type Enrolment, type Excerpt, enroll } from "./api/enroll.ts";
export type { AudioInput, Pcm } from "./api/input.ts";
export type { SetupOptions } from "./api/learning.ts";
export { checkLibrary, type LibraryWarning } from "./api/library-check.ts";
export type { ListenOptions, LiveAudio } from "./api/listen.ts";
export type { ModelBytes, ModelSelection } from "./api/models.ts";
export type { Separation } from "./api/separation.ts";
export type { Overview } from "./dsp/overview.ts";
export type { AsnaProblem, AsnaSolution } from "./engines/paper/solve.ts";
export { type ErrorCode, VoxsceneError } from "./errors.ts";
export { changeErrorSeconds, falseAlarmRate, missRate, sdrDb, snrErrorDb } from "./experiment/metrics.ts";
export { readLabels } from "./labels/read.ts";
export { labelledRanges, selectLabelledExcerpt } from "./labels/select.ts";
export type { LabelledSpan } from "./labels/span.ts";
export { Library, type SourceSummary } from "./library/library.ts";
export type { SourceKind } from "./library/source.ts";
export { type ExportFormat, exportResult } from "./report/exports.ts";
export type { ReportOptions } from "./report/html/report.ts";
export type { TimeRange } from "./result/ranges.ts";
export { parseResult } from "./result/read.ts";
export type { AnalysisResult } from "./result/result.ts";
export type { Background, Candidate, LiveEvent, Turn } from "./result/spans.ts";
export type { SpeakerSummary } from "./result/speakers.ts";
export type { Control } from "./workers/progress.ts";
