import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished, vi } from "vitest";
import { serve } from "../../src/server/serve.ts";
import { openServing } from "../../src/server/serving.ts";
import { addToken } from "../../src/store/tokens.ts";
import { Rounds } from "../../src/unattended/rounds.ts";
import { PROJECT } from "../support/cli.ts";
import { front, RESUME, RUBRIC, scorecard } from "../support/harness.ts";
import { loopback } from "../support/wire.ts";

export const screening = (keys = "") => ({
  "jobs/screen.md": front(`for-each: inbox/*\nrubric: context/rubric.md\n${keys}`, "Score it."),
  "context/rubric.md": RUBRIC,
  "inbox/ada.txt": RESUME,
});

/** A resume that says "weak" gets the lowest score for its results. */
export const scoring = ({ messages }) => ({
  json: messages[0].text.includes("weak") ? scorecard([], 1) : scorecard(),
});

/** Only the date stands still. Timers and sockets are real. */
export function setClock(time) {
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime(new Date(time));
}

function serving(root, options) {
  const notices = [];
  const runtime = openServing(root, {
    ...options,
    onEvent: (event) => event.type === "notice" && notices.push(event.text),
  });
  onTestFinished(() => runtime.close());
  return { runtime, notices };
}

/** A server's rounds, each of which the test starts. */
export function rounds(root, options) {
  const made = serving(root, options);
  const own = new Rounds(made.runtime);
  async function turn() {
    await own.round();
    await own.idle();
  }
  return { ...made, round: () => own.round(), idle: () => own.idle(), turn };
}

/** A whole server, on a free port. */
export async function served(root, options = {}) {
  const made = serving(root);
  const server = await serve(made.runtime, {
    port: 0,
    host: "127.0.0.1",
    pages: `${PROJECT}dist/console`,
    ...options,
  });
  onTestFinished(server.close);
  const as = (token) => async (method, path, body, headers) => {
    const response = await fetch(`${server.url}/api${path}`, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    const text = Buffer.from(await response.arrayBuffer()).toString();
    const json = response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, text, json };
  };
  const tokenFor = async (name, role) =>
    addToken((await made.runtime.store.open()).database, { name, role }, null);
  return { ...made, ...server, as, api: as(server.token), tokenFor };
}

/** The built command, in a process of its own. */
export async function serveCommand(root, ...flags) {
  const args = [`${PROJECT}dist/cli/pitwall.cjs`, "serve", "--port", "0", "--json", ...flags];
  const child = spawn(process.execPath, args, { cwd: root, stdio: ["ignore", "pipe", "ignore"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, ...JSON.parse((await once(child.stdout, "data")).toString()) };
}

/** Keeps the JSON that it is sent. `statuses` are its first answers. */
export async function receiver(...statuses) {
  const bodies = [];
  const url = await loopback(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const status = statuses.shift() ?? 200;
    if (status === 200) bodies.push(Object.defineProperty(body, "request", { value: request }));
    response.writeHead(status, { "content-type": "application/json" }).end("{}");
  });
  return { url, bodies };
}

export const until = (test) => vi.waitFor(test, { timeout: 30_000, interval: 50 });
