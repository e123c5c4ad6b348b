/** Measures the workbench in Chromium: analysis time, and responsiveness during and after it. */
import type { Browser, Page } from "playwright-core";
import { chooseFiles, launchChromium, startServer, waitUntilIdle } from "../test/web/browser.ts";

/** Zooms in fully, steps through turns on each track, and zooms out. */
const KEYS = [..."++++++++nn2nn3nn1 ---0"];
const NO_LIMIT = 0;

export interface PageTimes {
  /** From choosing the file until it is analysed, separated and drawn. */
  wallSeconds: number;
  /** Summed over the browser's processes, for the same interval. */
  cpuSeconds: number;
  /** The longest main-thread task in that interval; 0 if none reached 50 ms. */
  maxBlockingMilliseconds: number;
  /** The maximum main-thread CPU time of a key press, up to the next frame. */
  slowestKeyMilliseconds: number;
}

async function getBrowserCpuSeconds(browser: Browser): Promise<number> {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  return processInfo.reduce((total, { cpuTime }) => total + cpuTime, 0);
}

async function measureSlowestKey(page: Page): Promise<number> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const getBusySeconds = async () =>
    (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration")!.value;
  let maxSeconds = 0;
  for (const key of KEYS) {
    const before = await getBusySeconds();
    await page.keyboard.press(key);
    await page.evaluate("new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))");
    maxSeconds = Math.max(maxSeconds, (await getBusySeconds()) - before);
    await waitUntilIdle(page, NO_LIMIT);
  }
  return 1000 * maxSeconds;
}

/** The page does the work of `voxscene analyze --separate`, and draws the recording too. */
export async function timePage(audioPath: string, libraryPath: string): Promise<PageTimes> {
  const [browser, server] = await Promise.all([launchChromium(), startServer()]);
  try {
    const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
    await page.goto(server.url);
    await chooseFiles(page, "Open a library", libraryPath);
    await page.locator(".sources li").first().waitFor();
    await page.evaluate(`window.blocks = [0];
      new PerformanceObserver((list) => blocks.push(...list.getEntries().map((task) => task.duration)))
        .observe({ type: "longtask" });`);
    const [cpuBefore, startedAt] = [await getBrowserCpuSeconds(browser), performance.now()];
    await chooseFiles(page, "Choose recordings", audioPath);
    const failure = page.getByRole("alert").textContent({ timeout: NO_LIMIT });
    await Promise.race([
      waitUntilIdle(page, NO_LIMIT),
      failure.then((message) => Promise.reject(new Error(`${message}`))),
    ]);
    return {
      wallSeconds: (performance.now() - startedAt) / 1000,
      cpuSeconds: (await getBrowserCpuSeconds(browser)) - cpuBefore,
      maxBlockingMilliseconds: await page.evaluate<number>("Math.max(...blocks)"),
      slowestKeyMilliseconds: await measureSlowestKey(page),
    };
  } finally {
    server.stop();
    await browser.close();
  }
}
