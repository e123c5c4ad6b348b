/** Adapts message ports to Comlink. */
import type { Endpoint } from "comlink";
import createNodeEndpoint from "comlink/dist/esm/node-adapter.mjs";

/** Node.js loads its whole HTTP client to create a `MessageEvent`, which takes 80 ms; its `on` listeners need none. */
export function toEndpoint(port: Endpoint): Endpoint {
  return "on" in port ? createNodeEndpoint(port as never) : port;
}
