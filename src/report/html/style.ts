/** The report's style sheet, for screen and paper. */
export const REPORT_CSS = `
* { box-sizing: border-box; print-color-adjust: exact; }
body { margin: 0; background: #fff; color: #181d26; font: 14px/1.5 Inter, system-ui, sans-serif; }
main { max-width: 1000px; margin: 0 auto; padding: 40px 24px; }
h1 { margin: 0; font-size: 26px; line-height: 1.25; overflow-wrap: anywhere; }
h2 { margin: 32px 0 10px; font-size: 16px; break-after: avoid; }
p { margin: 6px 0; }
code { font: 12px ui-monospace, monospace; overflow-wrap: anywhere; }
figure { margin: 0 0 8px; }
audio { width: 100%; }
.kicker { font-size: 12px; font-weight: 600; letter-spacing: .06em; text-transform: uppercase; }
.kicker, .note, figcaption, dt, th { color: #55606f; }
.note, figcaption { font-size: 12px; }
.caution { margin-top: 16px; padding: 10px 14px; border-left: 3px solid #55606f; background: #f3f5f8; }

.timeline { display: grid; grid-template-columns: fit-content(22%) 1fr; gap: 3px 10px; margin-bottom: 6px; }
.heading { align-content: center; overflow: hidden; font-size: 12px; text-align: right; text-overflow: ellipsis; white-space: nowrap; }
.track { position: relative; overflow: hidden; break-inside: avoid; }
.track > * { position: absolute; height: 100%; }
.axis { height: 18px; color: #55606f; font-size: 11px; }
.axis span { padding-left: 3px; border-left: 1px solid #aab2bd; }
.waveform { height: 64px; fill: #3c4a5e; }
.spectrogram { height: 170px; }
.heading.spectrogram { display: flex; flex-direction: column; justify-content: space-between; color: #55606f; }
.lane { height: 24px; }
.track.lane { background: #f3f5f8; }
.lane span { min-width: 1px; overflow: hidden; border-radius: 3px; font-size: 12px; line-height: 22px; text-indent: 5px; white-space: nowrap; }
.named { box-shadow: inset -.5px 0 #fff; background: var(--colour); color: #fff; }
.lane .range { top: 8px; height: 8px; border-radius: 1px; background: var(--colour); }
.unknown { border: 1px dashed var(--colour); background: color-mix(in srgb, var(--colour) 16%, #fff); }

.transcript { margin: 12px 0 0; padding: 0; list-style: none; }
.transcript li { display: grid; grid-template-columns: 56px 130px minmax(0, 1fr); gap: 0 12px; align-items: baseline; padding: 4px 0; break-inside: avoid; }
.transcript .note { font-variant-numeric: tabular-nums; text-align: right; }
.transcript bdi { color: var(--colour); font-weight: 600; text-align: left; }
.transcript p { margin: 0; padding-left: 12px; border-left: 2px solid var(--colour); overflow-wrap: anywhere; }

table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 10px; border-bottom: 1px solid #e0e4ea; text-align: left; vertical-align: baseline; }
th { border-color: #aab2bd; font-size: 12px; font-weight: 600; }
tr { break-inside: avoid; }
bdi { overflow-wrap: anywhere; }
.number { width: 1%; text-align: right; white-space: nowrap; }
.bar { display: inline-flex; width: 70%; height: 8px; margin-right: 10px; background: #eceff3; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 4px 20px; margin: 0; break-inside: avoid; }
dd { margin: 0; }

@media screen and (max-width: 600px) {
  main { padding: 20px 12px; font-size: 12px; }
  th, td { padding: 4px; }
  dl { grid-template-columns: 1fr; }
  .transcript li { grid-template-columns: max-content minmax(0, 1fr); }
  .transcript p { grid-column: 1 / -1; }
  .axis span:nth-child(even) { display: none; }
}
@page { margin: 16mm; }
@media print {
  main { max-width: none; padding: 0; font-size: 12px; }
  .audio { display: none; }
}
`;
