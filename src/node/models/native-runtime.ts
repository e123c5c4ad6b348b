/**
 * `onnxruntime-node`, in one child process per worker. In the worker itself, termination during a run would abort the
 * whole process, and disabling the add-on's telemetry would change the application's environment.
 */
import { once } from "node:events";
import { type OnnxRuntime, RuntimeCrashError } from "../../inference/onnx-session.ts";
import { spawnChild } from "../child-processes.ts";

/** Answers each request with `{ output }` or `{ error }`, and exits when its parent disconnects. */
const CHILD_SCRIPT = `
const { InferenceSession, Tensor, env } = require(process.argv[1]);
env.logLevel = "fatal";
const sessions = [];
const methods = {
  async create(bytes) {
    const options = { intraOpNumThreads: 1, interOpNumThreads: 1, logSeverityLevel: 4 };
    return sessions.push(await InferenceSession.create(bytes, options)) - 1;
  },
  async run(index, values, shape) {
    const { inputNames: [input], outputNames: [output] } = sessions[index];
    const feeds = { [input]: new Tensor("float32", values, shape) };
    const { type, data, dims } = (await sessions[index].run(feeds, [output], { logSeverityLevel: 4 }))[output];
    return { type, data, dims };
  },
};
process.on("message", ([method, ...values]) =>
  methods[method](...values).then((output) => process.send({ output }), ({ message }) => process.send({ error: message })),
);`;

/** Calls must not overlap. */
export function startNativeRuntime(modulePath: string): OnnxRuntime {
  const { process: child, closed } = spawnChild(process.execPath, ["--eval", CHILD_SCRIPT, modulePath], {
    stdio: ["pipe", "pipe", "pipe", "ipc"],
    serialization: "advanced",
    env: { ...process.env, NODE_OPTIONS: "", ORT_DISABLE_TELEMETRY: "1" },
    // In its own process group it does not receive Ctrl-C, after which `listen` still analyses the last turn.
    detached: true,
  });
  let errorLine = "";
  child.stdout.resume();
  child.stderr.on("data", (bytes) => (errorLine ||= /\w*Error: .*/.exec(String(bytes))?.[0] ?? ""));
  const exit = new AbortController();
  void closed.then(() => exit.abort());

  async function call(...request: unknown[]): Promise<never> {
    child.send(request, () => {});
    const [{ output, error }] = await once(child, "message", { signal: exit.signal }).catch(() => {
      throw new RuntimeCrashError(`onnxruntime-node exited (${errorLine || (child.signalCode ?? child.exitCode)})`);
    });
    if (error !== undefined) throw new Error(error);
    return output as never;
  }
  return {
    async createSession(model) {
      const index = await call("create", new Uint8Array(model));
      return (values, shape) => call("run", index, values, shape);
    },
  };
}
