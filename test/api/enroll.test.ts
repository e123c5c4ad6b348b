import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { concatenate } from "../../src/compute/concatenate.ts";
import { toFloatSamples } from "../../src/library/source.ts";
import { checkLibrary, createAnalyzer, enroll, enrolmentsInFolder, Library } from "../../src/node/index.ts";
import {
  createTestDirectory,
  DEMO,
  RATE_HZ,
  readAudioSamples,
  SCENE,
  TRUTH,
  toPcm,
  toWav,
} from "../support/product.ts";
import { createWhiteNoise } from "../support/signals.ts";

const ada = await readAudioSamples(join(DEMO, "speakers/ada/ada.flac"));
const ben = await readAudioSamples(join(DEMO, "speakers/ben/ben.flac"));
const quick = { engine: "paper", learner: "random", atoms: 5, threads: 1 };
const createSpeakerEnrolment = (name, ...recordings) => ({ kind: "speaker", name, recordings });
const createRange = (startSeconds, endSeconds) => ({ startSeconds, endSeconds });
const readStoredAudio = (library) => concatenate(library.contents.sources[0].readClips().map(toFloatSamples));

/** The ratio of the 90th to the 10th percentile of frame energy, in dB. */
function computeDynamicRangeDb(samples) {
  const energies = Array.from({ length: Math.floor(samples.length / 480) }, (_, frame) =>
    samples.subarray(480 * frame, 480 * (frame + 1)).reduce((sum, value) => sum + value * value, 1e-9),
  ).sort((first, second) => first - second);
  return 10 * Math.log10(energies.at(-0.1 * energies.length) / energies.at(0.1 * energies.length));
}

test("enrolling extends a source, and deduplicates identical audio", async () => {
  const [first, second] = [toPcm(ada.slice(0, 2 * RATE_HZ)), toPcm(ada.slice(2 * RATE_HZ, 5 * RATE_HZ))];
  const library = await enroll(Library.empty(), [createSpeakerEnrolment("ada", first)], quick);
  const extended = await enroll(library, [createSpeakerEnrolment("ada", first, second)], quick);
  expect([library.sources, extended.sources]).toEqual(
    [2, 5].map((seconds) => [{ kind: "speaker", name: "ada", seconds }]),
  );
});

test("ranges and channel select exactly their samples, and a long recording is limited to 120 s", async () => {
  const excerpt = {
    audio: toPcm(createWhiteNoise(ada.length), ada),
    channel: 2,
    ranges: [createRange(9, 10), createRange(1, 2.5), createRange(2, 3)],
  };
  const picked = await enroll(Library.empty(), [createSpeakerEnrolment("ada", excerpt)], { ...quick, asIs: true });
  const [clip, other] = picked.contents.sources[0].readClips().map(toFloatSamples);
  const original = ada.subarray(RATE_HZ, 3 * RATE_HZ);
  const dot = (first, second) => first.reduce((sum, value, index) => sum + value * second[index], 0);
  expect([clip.length, other.length]).toEqual([2 * RATE_HZ, RATE_HZ]);
  expect(dot(clip, original) / Math.sqrt(dot(clip, clip) * dot(original, original))).toBeGreaterThan(0.999);
  const onWarning = vi.fn();
  const enrolment = createSpeakerEnrolment(
    "long",
    toPcm(createWhiteNoise(130 * RATE_HZ)),
    toPcm(ada.slice(0, RATE_HZ)),
  );
  const long = await enroll(Library.empty(), [enrolment], { ...quick, onWarning });
  expect(onWarning.mock.calls.map(([{ message }]) => message)).toEqual([
    expect.stringContaining("read only up to 120.0 s"),
    expect.stringContaining("1.0 s exceeds the limit"),
  ]);
  expect(long.sources[0].seconds).toBe(120);
});

test("a learner that depends on earlier sources is independent of the enrolment order", async () => {
  const options = { ...quick, learner: "tdcs-0.9", atoms: 30 };
  const [first, second] = [
    createSpeakerEnrolment("a", toPcm(ada.slice(0, 2 * RATE_HZ))),
    createSpeakerEnrolment("b", toPcm(ada.slice(RATE_HZ, 3 * RATE_HZ))),
  ];
  const together = await enroll(Library.empty(), [first, second], options);
  const inTurn = await enroll(await enroll(Library.empty(), [second], options), [first], options);
  expect(Buffer.from(inTurn.toBytes()).equals(together.toBytes())).toBe(true);
});

test("clean speech is stored unprocessed, and noisy speech without its noise and pauses", async () => {
  const speech = ada.slice(0, 8 * RATE_HZ);
  const padded = concatenate([new Float32Array(3 * RATE_HZ), speech, new Float32Array(3 * RATE_HZ)]);
  const noisy = createWhiteNoise(padded.length, 1, 0.03).map((value, index) => value + padded[index]);
  const [clean, cleaned] = await Promise.all(
    [speech, noisy].map((samples) =>
      enroll(Library.empty(), [createSpeakerEnrolment("ada", toPcm(samples))], { threads: 1 }),
    ),
  );
  expect(clean.sources[0].seconds).toBe(8);
  expect(cleaned.sources[0].seconds).toBeGreaterThan(6);
  expect(cleaned.sources[0].seconds).toBeLessThan(9);
  expect(computeDynamicRangeDb(readStoredAudio(cleaned))).toBeGreaterThan(computeDynamicRangeDb(noisy) + 6);
});

test("a speaker and a noise class enrolled from a scene are identified in it", async () => {
  const unenrolledTurn = TRUTH.turns.find(({ name }) => name === null);
  const [street] = TRUTH.backgrounds;
  const library = await enroll(Library.empty(), [
    createSpeakerEnrolment("ben", toPcm(ben)),
    createSpeakerEnrolment("dora", { audio: SCENE, ranges: [unenrolledTurn] }),
    { kind: "noise", name: "street", recordings: [{ audio: SCENE, ranges: [street] }] },
  ]);
  const speechSeconds = TRUTH.turns.slice(0, 2).reduce((sum, turn) => sum + turn.endSeconds - turn.startSeconds, 0);
  expect(library.sources[2].seconds).toBeLessThan(street.endSeconds - speechSeconds);
  const analyzer = await createAnalyzer({ library });
  onTestFinished(() => analyzer.dispose());
  const { turns, backgrounds } = await analyzer.analyze(SCENE);
  expect(backgrounds[0].name).toBe("street");
  expect(turns.filter(({ name }) => name === "dora").map(({ startSeconds }) => Math.round(startSeconds))).toEqual([
    Math.round(unenrolledTurn.startSeconds),
  ]);
});

test.each([
  [createSpeakerEnrolment("ada"), "EMPTY_SOURCE"],
  [createSpeakerEnrolment("ada", toPcm(new Float32Array(RATE_HZ))), "EMPTY_SOURCE"],
  [createSpeakerEnrolment(" ", toPcm(ada)), "INVALID_INPUT"],
  [createSpeakerEnrolment("ada", { audio: toPcm(ada), ranges: [createRange(5, 2)] }), "INVALID_INPUT"],
  [
    createSpeakerEnrolment("ada", { audio: toPcm(ada), ranges: [createRange(1, 3), createRange(500, 510)] }),
    "INVALID_INPUT",
  ],
  [createSpeakerEnrolment("ada", { audio: toPcm(ada), ranges: [createRange(1, 500)] }), "INVALID_INPUT"],
  [{ kind: "voice", name: "ada", recordings: [] }, "INVALID_INPUT"],
])("invalid enrolment %# is rejected", async (enrolment, code) => {
  await expect(enroll(Library.empty(), [enrolment], { ...quick, asIs: true })).rejects.toMatchObject({ code });
});

test("a name with invisible characters extends its source, and one in another case is rejected", async () => {
  const enrollAs = (library, ...names) =>
    enroll(
      library,
      names.map((name) => createSpeakerEnrolment(name, toPcm(ada.slice(0, RATE_HZ)))),
      quick,
    );
  const library = await enrollAs(Library.empty(), "Anna", "An\u200bna\u200e");
  expect(library.sources).toMatchObject([{ name: "Anna" }]);
  await expect(enrollAs(library, "anna")).rejects.toThrow('Use "Anna" for the same speaker');
  await expect(enrollAs(library, "Bo", "bo")).rejects.toMatchObject({ code: "SOURCE_EXISTS" });
});

test("relearning restores a damaged learnt array", async () => {
  const library = await enroll(Library.empty(), [createSpeakerEnrolment("ada", toPcm(ada.slice(0, RATE_HZ)))], quick);
  const bytes = Buffer.from(library.toBytes());
  bytes[bytes.indexOf("0/paper/") + 200] ^= 1;
  const damaged = await Library.fromBytes(bytes);
  await expect(checkLibrary(damaged)).rejects.toThrow("voxscene library relearn");
  expect(Buffer.from((await enroll(damaged, [], quick)).toBytes()).equals(library.toBytes())).toBe(true);
});

test("checkLibrary warns of short sources, and of one speaker under two names", async () => {
  const halves = [ada.slice(0, 9 * RATE_HZ), ada.slice(9 * RATE_HZ)];
  const library = await enroll(Library.empty(), [
    ...halves.map((half, index) => createSpeakerEnrolment(`ada ${index}`, toPcm(half))),
    createSpeakerEnrolment("ben", toPcm(ben)),
  ]);
  expect((await checkLibrary(library)).map(({ code, names }) => [code, ...names])).toEqual([
    ["LITTLE_AUDIO", "ada 0"],
    ["LITTLE_AUDIO", "ada 1"],
    ["SOUND_ALIKE", "ada 0", "ada 1"],
  ]);
});

test("a training directory may contain other and hidden files, but no source without audio", async () => {
  const audio = toWav(ada.slice(0, 99));
  const files = { "Speakers/Zoë B/day 1/a.WAV": audio, "Speakers/Zoë B/notes.txt": "", "Speakers/Zoë B/._a.wav": "" };
  const directory = createTestDirectory({
    ...files,
    "Speakers/.DS_Store": "",
    "noises/rain.wav": audio,
    "README.md": "",
  });
  expect(await enrolmentsInFolder(directory)).toEqual([
    createSpeakerEnrolment("Zoë B", join(directory, "Speakers/Zoë B/day 1/a.WAV")),
    { kind: "noise", name: "rain", recordings: [join(directory, "noises/rain.wav")] },
  ]);
  await expect(enrolmentsInFolder(createTestDirectory({ ...files, "noises/bus/notes.txt": "" }))).rejects.toThrow(
    "bus contains no audio",
  );
  await expect(enrolmentsInFolder(createTestDirectory())).rejects.toMatchObject({ code: "EMPTY_SOURCE" });
});
