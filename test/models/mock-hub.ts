/** A model hub on loopback. */
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { onTestFinished } from "vitest";

/** `handlers` maps a URL path, without its leading slash, to its response. Any other path gets HTTP 403. */
export async function startMockHub(handlers: Record<string, RequestListener>) {
  const requestedPaths: string[] = [];
  const server = createServer((request, response) => {
    const path = new URL(request.url, "http://127.0.0.1").pathname.slice(1);
    requestedPaths.push(path);
    if (handlers[path]) handlers[path](request, response);
    else response.writeHead(403).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, requestedPaths, endpoint: `http://127.0.0.1:${server.address().port}` };
}

export function serveBytes(bytes: Uint8Array | string): RequestListener {
  return (_, response) => void response.end(bytes);
}
