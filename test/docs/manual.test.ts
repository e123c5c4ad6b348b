import { existsSync, globSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Command } from "commander";
import { expect, test } from "vitest";
import { encodeAudio } from "../../src/audio/encode.ts";
import * as api from "../../src/node/index.ts";
import { storedResultSchema } from "../../src/result/result.ts";
import { createTestDirectory, DEMO, RATE_HZ, readAudioSamples, SCENE, startNode, toWav } from "../support/product.ts";

const apiPage = readFileSync("docs/api.md", "utf8");

test("the API examples print the output in their comments, and exit without dispose", async () => {
  const interview = await readAudioSamples(SCENE, 0, 11);
  const directory = createTestDirectory({
    "ada.flac": readFileSync(join(DEMO, "speakers/ada/ada.flac")),
    "street.flac": readFileSync(join(DEMO, "noises/street/street.flac")),
    "interview.flac": encodeAudio("flac", [interview], RATE_HZ),
    "live.wav": toWav(interview),
  });
  mkdirSync(join(directory, "node_modules"));
  symlinkSync(resolve("."), join(directory, "node_modules/voxscene"));
  const pages = apiPage + readFileSync("docs/separation.md", "utf8");
  const examples = [...pages.matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);
  expect(examples.length).toBeGreaterThan(0);
  for (const code of examples) {
    const stdout = [...code.matchAll(/console\.log.*; \/\/ (.*\n)/g)].map(([, line]) => line).join("");
    expect(await startNode(["--input-type=module", "-e", code], directory).ended).toEqual({
      status: 0,
      stdout,
      stderr: "",
    });
  }
});

test("every export is documented in api.md", () => {
  expect(Object.keys(api).filter((name) => !apiPage.includes(`\`${name}`))).toEqual([]);
});

const cliPage = readFileSync("docs/cli.md", "utf8");
const commandNames = [...readFileSync("src/cli/main.ts", "utf8").matchAll(/import\("\.\/(\w+)\.ts"\)\]/g)].map(
  ([, name]) => name,
);

function getSection(title) {
  return cliPage.split(/^## /m).find((section) => section.startsWith(`${title}\n`));
}

function listMentionedFlags(text) {
  return [...text.matchAll(/(?<=[` ])--[a-z][a-z-]*/g)].map(([flag]) => flag);
}

test("the commands are found", () => expect(commandNames).toContain("serve"));

test.each(commandNames)("the section on %s in cli.md lists exactly its flags", async (name) => {
  const command = new Command();
  (await import(`../../src/cli/${name}.ts`)).defineCommand(command);
  const flags = [command, ...command.commands].flatMap(({ options }) => options.map(({ long }) => long));
  const text = getSection(name)
    .replace("the learning flags", () => getSection("Shared flags").split("| Learning flag")[1])
    .replace("the flags of [`link`]", () => getSection("link"));
  expect(new Set(listMentionedFlags(text))).toEqual(new Set(flags));
});

test("every field of a result is documented in files.md", () => {
  const { shape } = storedResultSchema;
  const fields = [shape, shape.input.shape, shape.files.unwrap().shape, shape.turns.element.shape].flatMap(Object.keys);
  const page = readFileSync("docs/files.md", "utf8");
  expect(fields.filter((field) => !new RegExp(`[\`."]${field}[\`"]`).test(page))).toEqual([]);
});

test("every relative link leads to a file, and to a heading in it", () => {
  const toAnchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/^#+ /, "")
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const brokenLinks = globSync(["*.md", "docs/*.md"]).flatMap((path) =>
    [...readFileSync(path, "utf8").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(path), file) : path;
        if (!existsSync(target)) return true;
        return (
          anchor &&
          !readFileSync(target, "utf8")
            .match(/^#+ .*/gm)
            .map(toAnchor)
            .includes(anchor)
        );
      })
      .map(([link]) => `${path}: ${link}`),
  );
  expect(brokenLinks).toEqual([]);
});
