import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { FORMATS } from "./wire-formats.ts";

export const APIS = Object.keys(FORMATS);

/** An HTTP server on loopback, closed when the test ends. Gives its origin. */
export async function loopback(listener) {
  const server = createServer(listener);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * A model server that speaks `api`, closed when the test ends. Gives `{ url, requests }`.
 *
 * The handler, which may be async, gets the request and its number from 0. Whatever the api, a request is
 * `{ model, system, messages: [{ role, text }], text, turn, tools: [name], schema, temperature }`, where
 * `text` is all of it and `turn` the number of replies in it; `body`, `headers` and `path` are as sent.
 *
 * It returns one of:
 * - a string, `{ text }`, `{ json }` (a call to Submit, if that is offered) or `{ calls: [{ tool, args }] }`.
 *   These may add `thinking`, `finish` ("cut", "refused"), `model`, `pace` (ms between events) and
 *   `usage: { input, output, cached, written }` (null for none).
 * - `{ status, message, headers }`, or `{ status, body }` for a body that is sent as it is.
 * - `{ fault }`, one of "hang" (no answer), "empty", "html", or, halfway through the reply, "stall",
 *   "cut" (ends early), "reset" (drops the connection), "malformed" and "error".
 *
 * In the compatible format a reply may add `odds`, the probability of each token that might have come first,
 * or `tokens`, which spell its text, each as `[token]` or `[token, odds]`.
 * `others` has, by path, a function that gives the JSON for a request that is no call of a model.
 */
export async function wire(api, handler, others = {}) {
  const format = FORMATS[api];
  const requests = [];
  const origin = await loopback(async (incoming, response) => {
    const chunks = await incoming.toArray().catch(() => undefined);
    if (!chunks) return;
    if (!incoming.url.match(/completions|responses|messages|:stream/)) {
      const other = others[incoming.url.split("?")[0]];
      return response.writeHead(other ? 200 : 404).end(JSON.stringify(other?.(incoming) ?? {}));
    }
    const body = JSON.parse(Buffer.concat(chunks).toString());
    const read = format.read(body, incoming.url);
    const request = {
      ...read,
      text: [read.system, ...read.messages.map(({ text }) => text)].join("\n"),
      turn: read.messages.filter(({ role }) => role === "assistant").length,
      body,
      headers: incoming.headers,
      path: incoming.url,
    };
    const number = requests.push(request) - 1;
    const answer = await handler(request, number);
    await respond(response, format, request, number, typeof answer === "string" ? { text: answer } : answer);
  });
  return { url: origin + format.base, requests };
}

async function respond(response, format, request, number, answer) {
  const { status, fault, message = "Something went wrong." } = answer;
  if (fault === "hang") return;
  if (fault === "html") {
    response.writeHead(status ?? 200, { "content-type": "text/html" });
    return response.end("<html><head><title>Gateway trouble</title></head><body>Sorry.</body></html>");
  }
  if (status) {
    response.writeHead(status, { "content-type": "application/json", ...answer.headers });
    return response.end(answer.body ?? JSON.stringify(format.error(message, status)));
  }

  const whole = answer.events ?? format.events(replyOf(answer, request, number), request.body);
  const half = whole.slice(0, whole.length >> 1);
  const rest = whole.slice(half.length);
  const events = {
    none: whole,
    empty: [],
    malformed: [...half, '{"broken": ', ...rest],
    error: [...half, format.error(message, 500), ...rest],
  }[fault ?? "none"];
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events ?? half) {
    const name = event.type ? `event: ${event.type}\n` : "";
    response.write(`${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    if (answer.pace) await sleep(answer.pace);
  }
  if (fault === "reset") response.write("\n", () => response.destroy());
  else if (fault !== "stall") response.end();
}

function replyOf(answer, request, number) {
  let { text = answer.fault ? "Half of a reply." : "", calls = [] } = answer;
  if (answer.json !== undefined && request.tools.includes("Submit"))
    calls = [{ tool: "Submit", args: answer.json }];
  else if (answer.json !== undefined) text = JSON.stringify(answer.json);
  return {
    model: request.model,
    usage: { input: 100, output: 20 },
    ...answer,
    text,
    calls: calls.map((call, place) => ({ id: `call_${number}_${place}`, args: {}, ...call })),
  };
}
