import { useLayoutEffect, useRef } from "preact/hooks";
import { createWaveformPath } from "../../../src/report/drawing.ts";
import { type Plot, visiblePlot } from "../../state/overviews.ts";
import { activeRecording } from "../../state/recordings.ts";
import { view } from "../../state/view.ts";

/** Returns the view's start and end as column positions in the overview. */
function getVisibleColumns({ startSeconds, overview }: Plot): [from: number, to: number] {
  const toColumn = (seconds: number) => (seconds - startSeconds) / overview.columnSeconds;
  return [toColumn(view.value.startSeconds), toColumn(view.value.endSeconds)];
}

/** Downsamples `peaks` to `count` groups of `step` columns, starting at column `first`. */
function mergePeaks(peaks: Float32Array, first: number, step: number, count: number): Float32Array {
  const merged = new Float32Array(2 * count);
  for (let index = 2 * first; index < Math.min(peaks.length, 2 * (first + step * count)); index += 2) {
    const to = 2 * Math.floor((index / 2 - first) / step);
    merged[to] = Math.min(merged[to]!, peaks[index]!);
    merged[to + 1] = Math.max(merged[to + 1]!, peaks[index + 1]!);
  }
  return merged;
}

function Waveform({ plot, width }: { plot: Plot; width: number }) {
  const [from, to] = getVisibleColumns(plot);
  const step = Math.ceil((to - from) / width);
  const firstRun = Math.floor(from / step);
  const peaks = mergePeaks(plot.overview.peaks, firstRun * step, step, Math.ceil(to / step) - firstRun);
  return (
    <svg
      class="waveform"
      role="img"
      aria-label="Waveform"
      viewBox={`${from / step - firstRun} -104 ${(to - from) / step} 208`}
      preserveAspectRatio="none"
    >
      <path d={createWaveformPath(peaks, plot.scale.peak)} />
    </svg>
  );
}

function Spectrogram({ plot, width }: { plot: Plot; width: number }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { overview, image } = plot;
  const [from, to] = getVisibleColumns(plot);
  useLayoutEffect(() => {
    const target = canvas.current!;
    const context = target.getContext("2d")!;
    context.imageSmoothingQuality = "medium";
    context.drawImage(image, from, 0, to - from, target.height, 0, 0, target.width, target.height);
  });
  return (
    <div class="spectrogram" role="img" aria-label="Spectrogram from 0 to 8 kHz; lighter is louder">
      <canvas ref={canvas} width={Math.round(width * devicePixelRatio)} height={overview.bandCount} />
    </div>
  );
}

export function SignalPlots({ width }: { width: number }) {
  const plot = visiblePlot.value;
  if (!plot) return <p class="hint empty">{activeRecording.value?.file.value ? "Drawing…" : "No audio"}</p>;
  return (
    <>
      <Waveform plot={plot} width={width} />
      <Spectrogram plot={plot} width={width} />
    </>
  );
}
