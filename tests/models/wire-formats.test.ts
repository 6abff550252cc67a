import { describe, expect, test } from "vitest";
import { partsOf } from "../../src/documents/parts.ts";
import { APIS } from "../support/wire.ts";
import { lab, READ, user } from "./calling.ts";

const SCHEMA = { type: "object", properties: { score: { enum: [1, 3, 5] } }, required: ["score"] };
const KEY = "sk-secret-0123456789";

describe.each(APIS)("%s", (api) => {
  test("a plain reply streams, and says who served it and what it used", async () => {
    const usage = { input: 120, output: 7, cached: 40 };
    const { call, requests } = await lab(api, () => ({ text: "Grüße, Ada", model: "m-2027", usage }));
    const pieces = [];
    const result = await call("lab/m", { temperature: 0 }, { onText: (text) => pieces.push(text) });
    expect(result).toEqual({
      kind: "answered",
      reply: { role: "assistant", model: "lab/m", text: "Grüße, Ada", calls: [] },
      finish: "complete",
      servedBy: "m-2027",
      fallback: false,
      usage: { ...usage, usd: null },
      misses: [],
    });
    expect(pieces).toEqual(["Grüße", ", Ada"]);
    expect(requests).toMatchObject([
      { model: "m", system: "Be brief.", messages: [{ role: "user", text: "Hello" }], temperature: 0 },
    ]);
  });

  test("tool calls go out, and their results come back", async () => {
    const calls = ["a", "b"].map((file_path) => ({ tool: "Read", args: { file_path } }));
    const { call, requests } = await lab(api, ({ turn }) => (turn === 0 ? { calls } : "Done."));
    const { reply } = await call("lab/m", { tools: [READ] });
    expect(reply.calls.map(({ tool, args }) => ({ tool, args: JSON.parse(args) }))).toEqual(calls);
    const results = reply.calls.map(({ id, tool }, n) => ({
      id,
      tool,
      content: partsOf(`result ${n}`),
      failed: n === 1,
    }));
    const messages = [user("Hello"), reply, { role: "tool", results }];
    expect((await call("lab/m", { tools: [READ], messages })).reply.text).toBe("Done.");
    expect(requests[1].tools).toEqual(["Read"]);
    expect(requests[1].messages.slice(2).map(({ text }) => text)).toEqual(["result 0", "result 1"]);
  });

  test.each(["m", "claude-sonnet-4-5"])("schema mode gives JSON as text, with %s", async (name) => {
    const { call, requests } = await lab(api, () => ({ json: { score: 3 } }));
    const result = await call(`lab/${name}`, { schema: SCHEMA });
    expect(result).toMatchObject({ finish: "complete", reply: { text: '{"score":3}', calls: [] } });
    expect(Object.keys(requests[0].schema.properties)).toEqual(["score"]);
  });

  test.each(["cut", "refused"])("a reply that was %s says so", async (finish) => {
    const { call } = await lab(api, () => ({ text: "Well", finish }));
    expect((await call("lab/m")).finish).toBe(finish);
  });

  test.each([
    [{ status: 429, message: "Slow down" }, /HTTP 429: Slow down/],
    [{ status: 500, message: "Oops" }, /HTTP 500: Oops/],
    [{ fault: "hang" }, /timed out after 0.15 s/],
    [{ fault: "stall" }, /timed out after 0.15 s/],
    [{ fault: "cut" }, /stream ended/],
    [{ fault: "reset" }, /connection was cut/],
    [{ fault: "empty" }, /answer was empty/],
    [{ fault: "malformed" }, /malformed JSON/],
    [{ fault: "error", message: "Overloaded" }, /Overloaded/],
    [{ fault: "html" }, /not an event stream: a web page, "Gateway trouble"/],
    [{ fault: "html", status: 502 }, /HTTP 502: a web page, "Gateway trouble"/],
  ])("%j is a failure worth another try, never a partial reply", async (answer, cause) => {
    const provider = { timeout: ["hang", "stall"].includes(answer.fault) ? 0.15 : 60 };
    const { call } = await lab(api, () => answer, { provider });
    const result = await call("lab/m");
    expect(result.kind).toBe("unavailable");
    expect(result.error).toMatch(cause);
    expect(result.error).toContain("Try again later");
  });

  test("the key is sent, and shows nowhere when the server echoes it", async () => {
    const answers = [
      { status: 401, message: `${"x".repeat(385)} ${KEY} is wrong` },
      { fault: "error", message: `Bad key ${KEY}` },
      { text: `Key ${KEY} ok`, thinking: KEY, calls: [{ tool: "Read", args: { file_path: KEY } }] },
    ];
    const { call, requests } = await lab(api, (_, n) => answers[n], { provider: { key: KEY } });
    for (const _ of answers) {
      let shown = "";
      const result = await call("lab/m", {}, { onText: (text) => (shown += text) });
      expect(JSON.stringify(result)).toContain("[redacted]");
      expect(JSON.stringify(result) + shown).not.toContain("sk-secret");
    }
    expect(JSON.stringify(requests[0].headers)).toContain(KEY);
  });

  test("an abort in mid-stream throws the signal's reason", async () => {
    const { call } = await lab(api, () => ({
      fault: "stall",
      text: "Some",
      calls: [{ tool: "A" }, { tool: "B" }],
    }));
    const controller = new AbortController();
    const onText = () => controller.abort("enough");
    await expect(call("lab/m", {}, { signal: controller.signal, onText })).rejects.toBe("enough");
  });
});
