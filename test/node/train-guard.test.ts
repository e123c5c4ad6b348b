import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createSource } from "../../src/library/clips.ts";
import { enroll, enrolmentsInFolder, Library } from "../../src/node/index.ts";
import { learnWithoutLoss } from "../../src/node/train-guard.ts";
import { createTestDirectory, toWav } from "../support/product.ts";
import { createWhiteNoise } from "../support/signals.ts";

const OPTIONS = { engine: "paper", learner: "random", atoms: 5, threads: 1 };
const createRecording = (seed) => toWav(createWhiteNoise(16_000, seed));

/** Returns the library as version 0.1.0 stored it. */
function stripRecordingIds({ contents }) {
  const stripClips = ({ readClips }) => readClips().map(({ recording: _, ...clip }) => clip);
  return Library.empty().with(
    contents.sources.map((source) => createSource(source.kind, source.name, stripClips(source))),
  );
}

test.each([
  ["with", (library) => library],
  ["without", stripRecordingIds],
])("train replaces a library %s recording IDs only if no enrolled audio is lost", async (_, convert) => {
  const directory = createTestDirectory({ "speakers/ada/a.wav": createRecording(1) });
  const path = join(directory, "library.npz");
  const enrolments = await enrolmentsInFolder(directory);
  const trained = await enroll(Library.empty(), enrolments, OPTIONS);
  const retrainLibrary = (existing) => {
    writeFileSync(path, convert(existing).toBytes());
    return learnWithoutLoss(path, enrolments, async () => trained);
  };
  expect(await retrainLibrary(trained)).toBe(trained);
  const extended = await enroll(trained, [{ kind: "speaker", name: "ada", recordings: [createRecording(2)] }], OPTIONS);
  await expect(retrainLibrary(extended)).rejects.toThrow('1.0 s of the speaker "ada"');
});
