import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findNeighbourPairs } from "../../src/engines/default/comparison/neighbours.ts";
import { addScaled, computeDot, toUnitVector } from "../../src/engines/default/vectors.ts";
import { compareEmbeddings, linkRecordings } from "../../src/index.ts";
import { toLinksPage } from "../../src/report/links/page.ts";
import { toLinksTable } from "../../src/report/links/table.ts";
import { createLabel, createNoiseEmbedding, createRecordings, createSpeakerEmbedding } from "./support.ts";

const speakerLists = fc.array(fc.uniqueArray(fc.nat(7), { maxLength: 3 }), { maxLength: 12 });
const listMembers = ({ appearances }) => appearances.map(({ file, label }) => `${file} ${label}`);

test("the groups are exactly the speakers that recur", async () => {
  await fc.assert(
    fc.asyncProperty(speakerLists, async (speakers) => {
      const members = speakers.flatMap((sources, index) =>
        sources.map((source, position) => ({ source, key: `${index}.wav voice-${position + 1}` })),
      );
      const expected = [...Map.groupBy(members, ({ source }) => source).values()]
        .filter((group) => group.length > 1)
        .map((group) => group.map(({ key }) => key));
      const links = await linkRecordings(createRecordings(speakers));
      expect(links.speakers.map(listMembers).sort()).toEqual(expected.sort());
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("adding recordings keeps every label, and removing them frees none", async () => {
  await fc.assert(
    fc.asyncProperty(speakerLists, speakerLists, async (oldSpeakers, newSpeakers) => {
      const [oldRecordings, newRecordings] = [createRecordings(oldSpeakers), createRecordings(newSpeakers, 100)];
      const previous = await linkRecordings(oldRecordings);
      const extended = await linkRecordings([...newRecordings, ...oldRecordings], { previous });
      for (const group of previous.speakers) {
        const current = extended.speakers.find(({ label }) => label === group.label);
        expect(listMembers(current)).toEqual(expect.arrayContaining(listMembers(group)));
      }
      const replaced = await linkRecordings(newRecordings, { previous });
      const oldLabels = new Set(previous.speakers.map(({ label }) => label));
      expect(replaced.speakers.filter(({ label }) => oldLabels.has(label))).toEqual([]);
    }),
    { seed: 1, numRuns: 20 },
  );
});

test("two speakers of one recording are never linked, even through others", async () => {
  const { speakers } = await linkRecordings(createRecordings([[0, 0], [0], [0], [0]]));
  expect(speakers.length).toBeGreaterThan(0);
  for (const { appearances } of speakers)
    expect(new Set(appearances.map(({ file }) => file)).size).toBe(appearances.length);
});

test("names join and divide groups, also after an earlier run", async () => {
  const recordings = createRecordings([[0], [0], [0], [1], [2]]);
  const previous = await linkRecordings(recordings);
  for (const [index, name] of ["ada", null, "bea", "cy", "cy"].entries()) recordings[index].labels[0].name = name;
  const { speakers } = await linkRecordings(recordings, { previous });
  expect(speakers.map(({ label, name, appearances }) => [label, name, appearances.map(({ file }) => file)])).toEqual([
    ["speaker-1", "ada", ["0.wav", "1.wav"]],
    ["speaker-2", "cy", ["3.wav", "4.wav"]],
    ["speaker-3", "bea", ["2.wav"]],
  ]);
  expect(speakers[2].appearances[0].log10LikelihoodRatio).toBeNull();
});

test("a link needs more evidence among many unrelated speakers", async () => {
  const recordings = createRecordings(Array.from({ length: 200 }, (_, index) => [index]));
  const [first, second] = recordings.map(({ labels }) => labels[0].embedding);
  const orthogonal = toUnitVector(addScaled(second.values, first.values, -computeDot(first.values, second.values)));
  second.values = addScaled(
    orthogonal.map((value) => 0.7556 * value),
    first.values,
    0.655,
  );
  expect(compareEmbeddings(first, second).log10LikelihoodRatio).toBeCloseTo(2.7, 1);
  expect((await linkRecordings(recordings.slice(0, 2))).speakers).toHaveLength(1);
  expect((await linkRecordings(recordings)).speakers).toEqual([]);
});

test("a noise class is one group, however many near-identical recordings each session has", async () => {
  const recordings = Array.from({ length: 120 }, (_, index) => ({
    file: `${index}.wav`,
    labels: [createLabel("place-1", createNoiseEmbedding(index % 2, index % 4))],
  }));
  const { noises } = await linkRecordings(recordings);
  expect(noises.map(({ label, appearances }) => [label, appearances.length])).toEqual([
    ["noise-1", 60],
    ["noise-2", 60],
  ]);
});

test("linking can be aborted", async () => {
  const linking = linkRecordings(createRecordings([[0], [0]]), { signal: AbortSignal.abort() });
  await expect(linking).rejects.toMatchObject({ code: "ABORTED" });
});

test("the neighbour search finds each vector's nearest across blocks, and lists a pair once", async () => {
  const vectors = Array.from({ length: 1100 }, (_, index) => createSpeakerEmbedding(index % 550, index).values);
  const pairs = await findNeighbourPairs(vectors, { queryCount: vectors.length, neighbourCount: 1 }, async () => {});
  expect(pairs).toEqual(Array.from({ length: 550 }, (_, index) => [index, index + 550]));
});

test("the page omits the common directory, and names stay text in it and in the table", async () => {
  const text = '=<img src=x> "#1"';
  const recordings = createRecordings([[0], [0]]).map((recording, index) => ({
    ...{ file: `${text}/private/${text}${index}`, report: `a:${text}.html`, channel: null, durationSeconds: 10 },
    labels: [{ ...recording.labels[0], label: text, name: text }],
  }));
  const links = await linkRecordings(recordings);
  const page = toLinksPage(links, recordings);
  expect(page).not.toMatch(/<img|private/);
  expect(page).toContain('href="./a%3A%3D%3Cimg%20src%3Dx%3E%20%22%231%22.html"');
  for (const [, anchor] of page.matchAll(/href="#([^"]+)"/g)) expect(page).toContain(`id="${anchor}"`);
  expect(toLinksTable(links, recordings)).toContain(`"voice","speaker-1","'=<img src=x> ""#1""","'=<img`);
});
