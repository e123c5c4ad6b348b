/** The experiment report's additions to the analysis report's style sheet. */
import { REPORT_CSS } from "../../report/html/style.ts";

export const EXPERIMENT_CSS = `${REPORT_CSS}
main { max-width: 1240px; }
main > p { max-width: 80ch; }
h3 { margin: 14px 0 4px; font-size: 13px; }
.scroll { overflow-x: auto; }
.figures { width: auto; }
.figures th, .figures td { padding: 3px 7px; text-align: right; white-space: nowrap; }
.figures th[scope="row"] { border-color: #e0e4ea; text-align: left; }
.figures th[colspan] { text-align: center; }
.figures .first { border-left: 1px solid #e0e4ea; }
.figures small { display: block; }
small { color: #55606f; font-size: 11px; }
.published { color: #a14a06; font-style: italic; }
.claims td:first-child { width: 46%; }
.claims .note { margin: 4px 0 0; }
.claims td:nth-child(2) { font-weight: 600; white-space: nowrap; }
.claims dl { gap: 0 16px; }
.panels { display: flex; flex-wrap: wrap; gap: 0 20px; }
.panels > div { max-width: 100%; break-inside: avoid; }
.panels svg { font: 11px Inter, system-ui, sans-serif; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; font-size: 12px; }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 2px; }
`;
