import { join } from "node:path";
import type { Command } from "commander";
import { sumBy } from "../compute/lists.ts";
import { type LinkGroup, type Links, linkFiles } from "../node/index.ts";
import { formatCount, formatTime } from "../report/formatting.ts";
import { addIndexFlags, parseIndexFlags, runIndexing } from "./search-run.ts";
import { createAnalyzerFromFlags } from "./setup.ts";
import { alignColumns, print } from "./terminal.ts";

const MAX_LISTED_GROUPS = 20;
const MAX_LISTED_FILES = 3;

/** Lists the groups with the most appearances. */
function formatRows(groups: readonly LinkGroup[]): string[][] {
  const largest = groups.toSorted((first, second) => second.appearances.length - first.appearances.length);
  return largest.slice(0, MAX_LISTED_GROUPS).map(({ label, name, appearances }) => {
    const files = [...new Set(appearances.map(({ file }) => file))];
    return [
      name === null ? label : `${label} (${name})`,
      formatCount(files.length, "recording"),
      formatTime(
        sumBy(appearances, ({ seconds }) => seconds),
        0,
      ),
      files.slice(0, MAX_LISTED_FILES).join(", ") + (files.length > MAX_LISTED_FILES ? ", …" : ""),
    ];
  });
}

function printLinks({ speakers, noises }: Links, out: string): void {
  const totals = `${formatCount(speakers.length, "voice")} and ${formatCount(noises.length, "place")}`;
  print([
    ...alignColumns([...formatRows(speakers), ...formatRows(noises)], [1, 2]),
    `Linked ${totals}. Open ${join(out, "index.html")}; links.csv and links.json are beside it.`,
  ]);
}

async function runLink(paths: string[], flags: { library?: string }): Promise<void> {
  const settings = parseIndexFlags(flags);
  using analyzer = await createAnalyzerFromFlags(flags);
  const { links } = await runIndexing(settings, (options) => linkFiles(analyzer, paths, options));
  if (links) printLinks(links, settings.out);
  else if (settings.shard) print("When every shard is done, run link without --shard to join them.");
}

export function defineCommand(command: Command): void {
  addIndexFlags(command).action(runLink);
}
