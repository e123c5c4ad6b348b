import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import open from "open";
import * as z from "zod";
import { modelOptions } from "../api/models.ts";
import { readModelFiles } from "../node/models/selection.ts";
import { servePage } from "../node/serve.ts";
import { addSchemaFlags } from "./flags.ts";
import { print } from "./terminal.ts";

const PAGE_DIRECTORY = fileURLToPath(new URL("web", import.meta.url));

/** The default port is fixed because the browser stores the page's library per origin. */
const serveOptions = z.object({
  port: z.int().min(0).max(65_535).default(7390).describe("the local port; 0 selects a free one"),
});

async function runServe(flags: { port?: number; models?: string; open: boolean }): Promise<void> {
  const server = await servePage(PAGE_DIRECTORY, serveOptions.parse(flags).port, await readModelFiles(flags.models));
  const { address, port } = server.address() as AddressInfo;
  const url = `http://${address}:${port}/`;
  print([
    `The workbench is at ${url}`,
    "It works inside your browser, and no audio reaches this server. Ctrl-C stops it.",
  ]);
  // If no browser can be launched, the printed URL is sufficient.
  if (flags.open) await open(url).catch(() => {});
}

export function defineCommand(command: Command): void {
  addSchemaFlags(command, serveOptions, modelOptions)
    .option("--no-open", "print the address without opening a browser")
    .action(runServe);
}
