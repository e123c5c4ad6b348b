/** The bundled audio: `speakers/<name>/`, `noises/<name>/` and a scene that contains them. */
import type { Enrolment } from "../src/index.ts";

const DEMO_URLS = import.meta.glob<string>("../demo/**/*.flac", { query: "?url", import: "default", eager: true });
const SOURCE_PATH = /\/(speaker|noise)s\/([^/]+)\//;

async function fetchFile(path: string, signal: AbortSignal): Promise<Blob> {
  const response = await fetch(DEMO_URLS[path]!, { signal }).catch(() => undefined);
  if (!response?.ok) throw new Error("The demo audio could not be fetched. Check that the page's server is running.");
  return response.blob();
}

export async function fetchDemo(signal: AbortSignal): Promise<{ scene: File; enrolments: Enrolment[] }> {
  const enrolments = Object.keys(DEMO_URLS)
    .filter((path) => SOURCE_PATH.test(path))
    .map(async (path) => {
      const [, kind, name] = SOURCE_PATH.exec(path)!;
      return { kind, name, recordings: [await fetchFile(path, signal)] } as Enrolment;
    });
  const [scene, ...fetched] = await Promise.all([fetchFile("../demo/scene.flac", signal), ...enrolments]);
  return { scene: new File([scene], "demo.flac"), enrolments: fetched };
}
