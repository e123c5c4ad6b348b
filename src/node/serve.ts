/** Serves only the built page and the selected models, on the loopback interface. */
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import sirv from "sirv";
import { VoxsceneError } from "../errors.ts";
import type { ModelFiles } from "../inference/pretrained.ts";
import { MODEL_STAGES } from "./models/catalog.ts";
import { getModelTitle, MANIFEST_NAME, type ModelManifest } from "./page-manifest.ts";

const LOOPBACK = "127.0.0.1";
/** Any other host name that reaches this server may be a website's, by DNS rebinding. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;
const HEADERS = {
  "Cache-Control": "no-cache",
  "Content-Security-Policy": "frame-ancestors 'none'",
  "X-Content-Type-Options": "nosniff",
};

/** Returns the models and their manifest by URL path. Without a speaker model there are none. */
function createModelRoutes(models: ModelFiles): Map<string, Blob> {
  const routes = new Map<string, Blob>();
  if (!models.speaker) return routes;
  const manifest: ModelManifest = { isInstalled: true, files: [], speakerConfig: models.speakerConfig };
  for (const stage of MODEL_STAGES) {
    if (!models[stage]) continue;
    const { blob, sha256 } = models[stage];
    const url = `models/${stage}.onnx`;
    manifest.files.push({ stage, title: getModelTitle(stage, sha256), url, byteCount: blob.size, sha256 });
    routes.set(`/${url}`, blob);
  }
  return routes.set(`/${MANIFEST_NAME}`, new Blob([JSON.stringify(manifest)]));
}

/**
 * Lists `directory` once at start-up, and serves only those files and `models`.
 * @param port 0 selects a free port.
 */
export async function servePage(directory: string, port: number, models: ModelFiles = {}): Promise<Server> {
  const modelRoutes = createModelRoutes(models);
  const files = sirv(directory, { etag: true, extensions: ["html"] });
  const server = createServer(async (request, response) => {
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    const model = LOOPBACK_HOST.test(request.headers.host ?? "") && modelRoutes.get(request.url!);
    if (request.method !== "GET" && request.method !== "HEAD") response.writeHead(405, { Allow: "GET, HEAD" }).end();
    else if (model) response.end(await model.bytes());
    else files(request, response);
  });
  await once(server.listen(port, LOOPBACK), "listening").catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "EADDRINUSE" ? "is in use, possibly by another voxscene serve" : "cannot be opened";
    const remedy = "Choose another with --port; the browser stores a separate library for each port.";
    throw new VoxsceneError("INVALID_OPTION", `Port ${port} ${cause}. ${remedy}`, { cause: error });
  });
  return server;
}
