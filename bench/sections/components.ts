/** The decoders and the ASNA solver in isolation, after warm-up. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { openNodeAudio } from "../../src/node/audio.ts";
import { timeAsna } from "../asna.ts";
import { type Inputs, STEREO_MP3 } from "../inputs.ts";
import { drain, timeCall } from "../measure.ts";
import { formatRatio, type Row } from "../table.ts";

const SECONDS = 120;
const CONVERSIONS = {
  "WAV, 16 kHz mono": ["mono.wav", ""],
  "WAV, 48 kHz stereo, 24 bits": ["stereo.wav", "-ar 48000 -ac 2 -c:a pcm_s24le"],
  "AIFF, 44.1 kHz stereo": ["stereo.aiff", "-ar 44100 -ac 2"],
  "FLAC, 16 kHz mono": ["mono.flac", ""],
  "FLAC, 44.1 kHz stereo": ["stereo.flac", "-ar 44100 -ac 2"],
  "MP3, 48 kHz stereo": ["stereo.mp3", STEREO_MP3],
  "Vorbis, 44.1 kHz stereo": ["stereo.ogg", "-ar 44100 -ac 2"],
  "Opus, mono": ["mono.opus", "-b:a 32k"],
  "AAC, 44.1 kHz mono, through ffmpeg": ["mono.m4a", "-ar 44100"],
} as const;

export async function benchmarkDecoders(inputs: Inputs): Promise<Row[]> {
  const wav = await inputs.getWavPath(SECONDS);
  const paths = new Map<string, string>();
  for (const [format, [name, flags]] of Object.entries(CONVERSIONS))
    paths.set(format, await inputs.convertWithFfmpeg(wav, name, flags));
  // ffmpeg is mostly built without an AMR encoder.
  execFileSync("sox", [wav, "-r", "8000", inputs.getOutputPath("call.amr-nb")]);
  paths.set("AMR, 8 kHz", inputs.getOutputPath("call.amr-nb"));
  const rows: Row[] = [];
  for (const [format, path] of paths) {
    const { seconds } = await timeCall(inputs.runs + 1, async () => {
      await using source = await openNodeAudio(path);
      await drain(source.readBlocks());
    });
    rows.push({ Format: format, "ms per s": (1000 * seconds) / SECONDS, "Real time": formatRatio(SECONDS / seconds) });
  }
  return rows;
}

export async function benchmarkAsna(inputs: Inputs): Promise<Row[]> {
  const directory = await inputs.getEnrolmentDirectory();
  const timings = await timeAsna({ speakers: join(directory, "speakers"), noises: join(directory, "noises") });
  return timings.map(({ atomCount, milliseconds, textbookMilliseconds, divergenceRatio }) => ({
    Dictionary: `481 × ${atomCount}`,
    "ms per frame": milliseconds,
    "Textbook ms": textbookMilliseconds,
    Faster: formatRatio(textbookMilliseconds / milliseconds),
    "Divergence over textbook's": divergenceRatio.toFixed(4),
  }));
}
