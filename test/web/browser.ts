/** Drives the built page, as `voxscene serve` serves it, in the browsers on `PATH`, or in `CHROMIUM` and `FIREFOX`. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
// Playwright 1.65 and later send a WebDriver BiDi command that Firefox ESR 153 lacks.
import { firefox } from "playwright-firefox-esr";

export const CLI = resolve("dist/cli.js");

function findProgram(...names: string[]): string {
  const script = names.map((name) => `command -v ${name}`).join(" || ");
  return execFileSync("sh", ["-c", script], { encoding: "utf8" }).trim();
}

/** Its fake microphone plays a tone, and a mock device replaces the audio output. */
export async function launchFirefox(downloadsPath: string): Promise<Browser> {
  const executablePath = process.env.FIREFOX ?? findProgram("firefox-esr", "firefox");
  const firefoxUserPrefs = {
    "media.navigator.streams.fake": true,
    "media.navigator.permission.disabled": true,
    "media.autoplay.default": 0,
    "media.cubeb.force_mock_context": true,
    // Disables Firefox's own background requests.
    "services.settings.server": "data:,#remote-settings-dummy/v1",
  };
  return (await firefox.launch({
    channel: "moz-firefox",
    executablePath,
    firefoxUserPrefs,
    downloadsPath,
  })) as unknown as Browser;
}

/** @param microphoneWav The file that the fake microphone plays in a loop. */
export function launchChromium(microphoneWav?: string) {
  const executablePath = process.env.CHROMIUM ?? findProgram("chromium", "chromium-browser", "google-chrome");
  const args = ["--disable-gpu", "--disable-quic", "--use-fake-device-for-media-stream"];
  if (microphoneWav) args.push(`--use-file-for-fake-audio-capture=${microphoneWav}`);
  return chromium.launch({ executablePath, args });
}

export async function startServer(...flags: string[]) {
  const child = spawn(process.execPath, [CLI, "serve", "--port", "0", "--no-open", ...flags], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [output] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  const url = /http:\S+/.exec(output)?.[0];
  if (!url) throw new Error("voxscene serve did not start. Run `npm run build` first.");
  return { url, stop: () => child.kill() };
}

export function getButton(page: Page | Locator, name: string) {
  return page.getByRole("button", { name, exact: true });
}

export async function chooseFiles(page: Page, buttonName: string, files: Parameters<Page["setInputFiles"]>[1]) {
  await getButton(page, buttonName).locator("+ input").setInputFiles(files);
}

/** Waits until a recording is drawn and playable, and no job runs. */
export function waitUntilIdle(page: Page, timeout = 100_000) {
  const isSettled = () => document.querySelector(".stage:has(canvas) .play:enabled") && !document.querySelector(".job");
  return page.waitForFunction(isSettled, null, { polling: 50, timeout });
}
