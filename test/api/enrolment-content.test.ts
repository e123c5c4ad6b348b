import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { concatenate } from "../../src/compute/concatenate.ts";
import { ENGINES } from "../../src/engines/index.ts";
import { INLINE_CONTEXT } from "../../src/engines/task.ts";
import { extractSpeech } from "../../src/jobs/cleaning.ts";
import { enroll, Library } from "../../src/node/index.ts";
import { DEMO, RATE_HZ, readAudioSamples, toPcm } from "../support/product.ts";
import { createWhiteNoise } from "../support/signals.ts";

const ada = await readAudioSamples(join(DEMO, "speakers/ada/ada.flac"));
const ben = await readAudioSamples(join(DEMO, "speakers/ben/ben.flac"));
const slice = (samples, startSeconds, endSeconds) => samples.slice(startSeconds * RATE_HZ, endSeconds * RATE_HZ);
const computeRms = (samples) => Math.sqrt(samples.reduce((sum, value) => sum + value * value, 0) / samples.length);
const getSine = (frequencyHz, seconds) => Math.sin(2 * Math.PI * frequencyHz * seconds);

/** Returns 8 s of `getSample(seconds, noise)`, where `noise` is white, over a faint noise floor. */
function synthesize(getSample) {
  return createWhiteNoise(8 * RATE_HZ).map((noise, index) => 0.3 * getSample(index / RATE_HZ, noise) + 1e-4 * noise);
}

/** Enrols `[kind, name, samples]` rows. `warnings` omits those about too little audio. */
async function enrollRows(library, ...rows) {
  const warnings = [];
  const onWarning = ({ code, names }) => code !== "LITTLE_AUDIO" && warnings.push([code, ...names].join(" "));
  const enrolments = rows.map(([kind, name, samples]) => ({ kind, name, recordings: [toPcm(samples)] }));
  return { library: await enroll(library, enrolments, { threads: 1, onWarning }), warnings };
}

/** Returns 12 s of low-frequency noise, with `speech` at −5 dB SNR from `startSeconds`. */
function mixWithRumble(speech, startSeconds) {
  let state = 0;
  const rumble = createWhiteNoise(12 * RATE_HZ).map((value) => {
    state = 0.995 * state + 0.01 * value;
    return state;
  });
  const gain = (10 ** (-5 / 20) * computeRms(rumble)) / computeRms(speech);
  return rumble.map((value, index) => value + gain * (speech[index - startSeconds * RATE_HZ] ?? 0));
}

test("a noise stores no speech, even at 5 dB below it", async () => {
  const { library } = await enrollRows(Library.empty(), ["noise", "car", mixWithRumble(slice(ada, 0, 6), 3)]);
  expect(library.sources[0].seconds).toBeGreaterThan(4);
  expect(library.sources[0].seconds).toBeLessThan(6.5);
});

test("a noise that has one faint talker throughout is not babble, and one that has a crowd can be enrolled", async () => {
  const talk = await enrollRows(Library.empty(), [
    "noise",
    "car",
    concatenate([mixWithRumble(slice(ada, 0, 12), 0), mixWithRumble(slice(ada, 0, 1), 12).slice(0, 2 * RATE_HZ)]),
  ]);
  expect(talk.library.sources[0].seconds).toBeLessThan(4);
  const talkers = Array.from({ length: 20 }, (_, index) => slice([ada, ben][index % 2], index / 2, index / 2 + 8));
  const crowd = talkers[0].map((_, index) => talkers.reduce((sum, talker) => sum + talker[index] / 10, 0));
  expect((await enrollRows(Library.empty(), ["noise", "crowd", crowd])).library.sources[0].seconds).toBeGreaterThan(2);
});

test.each([
  ["a beep", (seconds) => (seconds % 1 < 0.5 ? getSine(1000, seconds) : 0)],
  ["a machine gun", (seconds, noise) => (seconds % 2 < 1 ? noise * Math.exp(-60 * (seconds % 0.1)) : 0)],
  [
    "a plucked melody",
    (seconds) => {
      const frequencyHz = 220 * 2 ** ([0, 4, 7, 12, 9, 5, 2, 7][Math.floor(2 * seconds) % 8] / 12);
      const tone = [1, 2, 3, 4].reduce((sum, harmonic) => sum + getSine(harmonic * frequencyHz, seconds) / harmonic, 0);
      return tone * Math.exp(-9 * (seconds % 0.5));
    },
  ],
])("%s is rejected as a speaker", async (_, getSample) => {
  await expect(enrollRows(Library.empty(), ["speaker", "x", synthesize(getSample)])).rejects.toMatchObject({
    code: "EMPTY_SOURCE",
  });
});

test("a muted microphone's residue is rejected as a noise, and a quiet room is not", async () => {
  const residue = createWhiteNoise(3 * RATE_HZ).map((value) => (20 + Math.round(value)) / 32_768);
  await expect(enrollRows(Library.empty(), ["noise", "x", residue])).rejects.toThrow("like a muted microphone");
  const { library } = await enrollRows(Library.empty(), ["noise", "room", createWhiteNoise(3 * RATE_HZ, 1, 0.0005)]);
  expect(library.sources[0].seconds).toBe(3);
});

test("a speaker stores no time in which the engine finds two speakers", async () => {
  const turns = [
    { startSeconds: 0, endSeconds: 12, label: "voice-1", snrDb: 30 },
    { startSeconds: 5, endSeconds: 8, label: "voice-2", snrDb: 30 },
  ];
  using _ = vi.spyOn(ENGINES.default, "load").mockResolvedValue({ analyze: async () => ({ turns, music: [] }) });
  const window = { startSeconds: 100, samples: slice(ada, 0, 12), bandwidthHz: 8000 };
  const excerpts = await extractSpeech(window, [{ startSeconds: 100, endSeconds: 112 }], true, INLINE_CONTEXT);
  expect(excerpts.map(({ length }) => length / RATE_HZ)).toEqual([5, 4]);
});

test("enrolment warns of two people, of audio unlike its source, and of audio like another source", async () => {
  const { library, warnings } = await enrollRows(Library.empty(), ["speaker", "ada", slice(ada, 0, 9)]);
  const getWarnings = async (name, samples) => (await enrollRows(library, ["speaker", name, samples])).warnings;
  expect([warnings, await getWarnings("ada", slice(ada, 9, 18))]).toEqual([[], []]);
  expect(await getWarnings("ada", slice(ben, 0, 9))).toEqual(["UNLIKE_SOURCE ada"]);
  expect(await getWarnings("bea", slice(ada, 9, 18))).toEqual(["SOUND_ALIKE ada bea"]);
  const pair = await enrollRows(Library.empty(), ["speaker", "x", concatenate([slice(ada, 0, 8), slice(ben, 0, 8)])]);
  expect(pair.warnings).toEqual(["SEVERAL_SPEAKERS x"]);
});
