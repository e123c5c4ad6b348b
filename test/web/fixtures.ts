/** Files for the page's tests. A result opens without an analysis, so its spans do not depend on the models. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createResult } from "../report/results.ts";
import { computeHash } from "../support/onnx-models.ts";
import { createSuiteDirectory, readAudioSamples, SCENE, toWav } from "../support/product.ts";

const DURATION_SECONDS = 12;
const withScore = (name, score) => ({ candidates: [{ name, score }] });

export const TALK_ROWS = ["0:01.0 ada", "0:03.0 voice-1", "0:06.5 ben", "0:09.0 ada"];

export async function createFixtures() {
  const directory = createSuiteDirectory();
  const write = (name, contents) => {
    writeFileSync(join(directory, name), contents);
    return join(directory, name);
  };
  const writeExcerpt = async (name, path, startSeconds, endSeconds) =>
    write(name, toWav(await readAudioSamples(path, startSeconds, endSeconds)));
  const audio = toWav(await readAudioSamples(SCENE, 0, DURATION_SECONDS));
  const result = createResult(
    [
      [1, 2.5, "ada", withScore("ada", 0.99)],
      [3, 4.6, "voice-1", withScore("ada", 0.05)],
      [6.5, 8.5, "ben", withScore("ben", 0.75)],
      [9, 10.2, "ada", withScore("ada", 0.95)],
    ],
    [
      [0, 6, "street", withScore("street", 0.99)],
      [6, DURATION_SECONDS, "place-1", withScore("street", 0.01)],
    ],
    DURATION_SECONDS,
    [[4, 5]],
  );
  Object.assign(result.input, { name: "talk.wav", sha256: computeHash(audio) });
  const [talkAudio, talkResult] = [write("talk.wav", audio), write("talk.json", JSON.stringify(result))];
  return { directory, write, writeExcerpt, talkAudio, talkResult, talk: [talkResult, talkAudio] };
}
