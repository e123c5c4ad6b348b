import { synthesizeNoise, synthesizeSpeech } from "../paper/support.ts";
import { toWav } from "../support/product.ts";

export const PITCHES_HZ = { "f-ann": 210, "f-eve": 265, "m-bob": 105, "m-tom": 140 };
export const TILTS = { hiss: -0.8, rumble: 0.9, white: 0 };

/** The files of a small corpus, by path. */
export function createCorpusFiles(pitchesHz = PITCHES_HZ) {
  return Object.fromEntries([
    ...Object.entries(pitchesHz).flatMap(([name, pitchHz]) => [
      [`speakers/${name}/enrol/a.wav`, toWav(synthesizeSpeech(pitchHz, 2, 1))],
      [`speakers/${name}/test/b.wav`, toWav(synthesizeSpeech(pitchHz, 1, 2))],
      [`speakers/${name}/test/c.wav`, toWav(synthesizeSpeech(pitchHz, 1.25, 3))],
    ]),
    ...Object.entries(TILTS).flatMap(([name, tilt]) => [
      [`noises/${name}/enrol.wav`, toWav(synthesizeNoise(tilt, 2, 1))],
      [`noises/${name}/test.wav`, toWav(synthesizeNoise(tilt, 11, 2))],
    ]),
  ]);
}
