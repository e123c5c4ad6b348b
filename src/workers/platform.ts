/** How worker threads are started. The default is the browser's; the Node.js entry replaces it. */
import type { Endpoint } from "comlink";

export interface PlatformWorker {
  endpoint: Endpoint;
  /** Sets whether the worker keeps the process alive. */
  setKeepAlive(isEnabled: boolean): void;
  terminate(): void;
}

export interface WorkerPlatform {
  getCoreCount(): number;
  startWorker(code: string, onCrash: (reason: string) => void): PlatformWorker;
}

let workerUrl: string | undefined;

export let workerPlatform: WorkerPlatform = {
  getCoreCount: () => navigator.hardwareConcurrency,
  startWorker(code, onCrash) {
    workerUrl ??= URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    const worker = new Worker(workerUrl);
    worker.addEventListener("error", (event) => onCrash(event.message ?? "the page does not allow blob: workers"));
    return { endpoint: worker, setKeepAlive() {}, terminate: () => worker.terminate() };
  },
};

export function setWorkerPlatform(platform: WorkerPlatform): void {
  workerPlatform = platform;
}
