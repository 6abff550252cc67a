// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a harness names its variables so

import { describe, expect, onTestFinished, test, vi } from "vitest";
import { partsOf } from "../../src/documents/parts.ts";
import { APIS, wire } from "../support/wire.ts";
import { caller, lab, READ, user } from "./calling.ts";

const COMPATIBLE = "openai-compatible";
const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const replyOf = (model, more) => ({ role: "assistant", model, text: "", calls: [], ...more });

async function builtIn(provider, handler = () => "Fine.", env = {}) {
  const { url, requests } = await wire(provider === "ollama" ? COMPATIBLE : provider, handler);
  return { requests, call: caller({ providers: { [provider]: { url: new URL(url).origin } }, env }) };
}

describe("addresses and keys", () => {
  test.each([
    ["anthropic", "ANTHROPIC_API_KEY", "/v1/messages", { "x-api-key": "k1" }],
    ["openai", "OPENAI_API_KEY", "/v1/responses", { authorization: "Bearer k1" }],
    [
      "google",
      "GEMINI_API_KEY",
      "/v1beta/models/m:streamGenerateContent?alt=sse",
      { "x-goog-api-key": "k1" },
    ],
    ["ollama", "UNUSED", "/v1/chat/completions", {}],
  ])("%s works with only its url changed", async (provider, variable, path, headers) => {
    const { call, requests } = await builtIn(provider, undefined, { [variable]: "k1\n" });
    expect((await call(`${provider}/m`)).kind).toBe("answered");
    expect(requests).toMatchObject([{ path, headers }]);
  });

  test.each(APIS)("a harness's own %s provider gets no vendor's key", async (api) => {
    const env = {
      ANTHROPIC_API_KEY: "vendor",
      OPENAI_API_KEY: "vendor",
      GOOGLE_GENERATIVE_AI_API_KEY: "vendor",
    };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    onTestFinished(vi.unstubAllEnvs);
    const { call, requests } = await lab(api, () => "Fine.", { env });
    await call("lab/m");
    expect(JSON.stringify(requests[0].headers)).not.toContain("vendor");
  });

  test("variables are filled in, and a query stays at the end", async () => {
    const { url, requests } = await wire(COMPATIBLE, () => "Fine.");
    const providers = { lab: { url: "${LAB}/?api-version=${VERSION:-2}", key: "${KEY:-none}" } };
    await caller({ providers, env: { LAB: url, KEY: "k1" } })("lab/org/m");
    const path = "/v1/chat/completions?api-version=2";
    expect(requests).toMatchObject([{ model: "org/m", path, headers: { authorization: "Bearer k1" } }]);
  });

  test("an unset variable is one miss, without a call", async () => {
    const { call, requests } = await lab(COMPATIBLE, () => "", {
      provider: { key: "${LAB_KEY}" },
      attempts: 3,
    });
    expect((await call("lab/m")).misses).toEqual([
      { model: "lab/m", error: expect.stringMatching(/^LAB_KEY is not set/) },
    ]);
    expect(requests).toEqual([]);
  });
});

describe("settings", () => {
  test.each([
    [
      "anthropic",
      "claude-opus-4-5",
      { max_tokens: 900, temperature: 0.5, output_config: { effort: "high" } },
    ],
    ["openai", "gpt-5", { max_output_tokens: 900, reasoning: { effort: "high" }, store: false }],
    ["ollama", "qwen3:4b", { max_tokens: 900, temperature: 0.5, reasoning_effort: "high" }],
    [
      "google",
      "gemini-2.5-pro",
      { generationConfig: { maxOutputTokens: 900, thinkingConfig: { thinkingBudget: 24576 } } },
    ],
    ["google", "gemini-3-pro", { generationConfig: { thinkingConfig: { thinkingLevel: "high" } } }],
  ])("an alias's settings reach %s/%s", async (provider, name, body) => {
    const { call, requests } = await builtIn(provider);
    await call(
      { model: `${provider}/${name}`, effort: "high", maxOutput: 900, temperature: 0.5 },
      { temperature: 0 },
    );
    expect(requests[0].body).toMatchObject(body);
    expect(requests[0].temperature).toBe(name === "gpt-5" ? undefined : 0.5);
  });

  test("OpenAI is told to leave a tool's optional arguments optional", async () => {
    const { call, requests } = await builtIn("openai");
    await call("openai/m", { tools: [READ] });
    expect(requests[0].body.tools).toMatchObject([{ name: "Read", strict: false }]);
  });

  test("a refused temperature is left out from then on, and is no miss", async () => {
    const { call, requests } = await lab(COMPATIBLE, ({ temperature }) =>
      temperature === undefined ? "Fine." : { status: 400, message: "Unsupported value: 'temperature'" },
    );
    for (const _ of [1, 2])
      expect(await call("lab/m", { temperature: 0 })).toMatchObject({ kind: "answered", misses: [] });
    expect(requests.map(({ temperature }) => temperature)).toEqual([0, undefined, undefined]);
  });

  test("Anthropic's cache is marked after the system prompt, and after a history that will grow", async () => {
    const { call, requests } = await builtIn("anthropic");
    await call("anthropic/m");
    await call("anthropic/m", {
      messages: [user("One"), replyOf("anthropic/m", { text: "Two" }), user("Three")],
    });
    const marks = requests.map(({ body }) =>
      [...body.system, ...body.messages.flatMap(({ content }) => content)].filter(
        (block) => block.cache_control,
      ),
    );
    expect(marks).toMatchObject([[{ text: "Be brief." }], [{ text: "Be brief." }, { text: "Three" }]]);
  });
});

describe("schemas", () => {
  const sent = async (schema) => {
    const { call, requests } = await builtIn("openai");
    await call("openai/m", { schema });
    return requests[0].body.text.format;
  };

  test("one that can be strict is closed and typed", async () => {
    expect(
      await sent(object({ list: { type: "array", items: object({ score: { enum: [1, 3] } }) } })),
    ).toMatchObject({
      strict: true,
      schema: {
        additionalProperties: false,
        properties: {
          list: { items: { additionalProperties: false, properties: { score: { type: "integer" } } } },
        },
      },
    });
  });

  test.each([
    { type: "object", properties: { optional: { type: "string" } } },
    object({ open: { type: "object" } }),
    object({ anything: {} }),
    object({ set: { type: "array", items: { type: "string" }, uniqueItems: true } }),
  ])("%j is sent as it is, without strict mode", async (schema) => {
    expect(await sent(schema)).toEqual({ type: "json_schema", name: "response", strict: false, schema });
  });

  test.each([
    ["openai", { type: "array", items: { type: "string" } }],
    ["anthropic", { type: "array", items: { type: "string" } }],
    ["google", object({ mixed: { enum: [1, "two"] } })],
    ["ollama", object({ refused: { type: "string" } })],
  ])("one that %s cannot take is given in words", async (provider, schema) => {
    const { call, requests } = await builtIn(provider, (request) =>
      request.schema ? { status: 400, message: "response_format is unavailable" } : "[]",
    );
    expect((await call(`${provider}/m`, { schema })).reply.text).toBe("[]");
    expect(requests.at(-1).system).toContain(JSON.stringify(schema));
  });
});

describe("history", () => {
  test.each(["anthropic", "openai", "google"])(
    "%s's signatures go back only to the model that made them",
    async (api) => {
      const { call, requests } = await lab(api, () => ({ thinking: "Hmm.", calls: [{ tool: "Read" }] }));
      const { reply } = JSON.parse(JSON.stringify(await call("lab/m", { tools: [READ] })));
      expect(reply).toMatchObject({ text: "", thinking: [{ text: "Hmm." }] });
      for (const model of ["lab/m", "lab/other"])
        await call(model, { tools: [READ], messages: [user("Hello"), reply] });
      expect(JSON.stringify(requests[1].body)).toContain('"signed"');
      expect(JSON.stringify(requests[2].body)).not.toMatch(/signed|Hmm/);
    },
  );

  test("thinking that Anthropic finds out of place is left for it to drop", async () => {
    const message =
      "Invalid `signature` in `thinking` block. The block is bound to a different conversation.";
    const { call, requests } = await lab("anthropic", ({ turn, body }) =>
      turn > 0 && !body.thinking?.block_binding
        ? { status: 400, message }
        : { thinking: "Hmm.", text: "Yes." },
    );
    const { reply } = await call("lab/m");
    expect(await call("lab/m", { messages: [user("Changed"), reply, user("On")] })).toMatchObject({
      kind: "answered",
      misses: [],
    });
    expect(requests[2].body.thinking).toEqual({ block_binding: { prefix_mismatch_behavior: "drop_block" } });
  });

  test("another model's turns are mended: ids, orphans, empty turns, broken arguments, lone surrogates", async () => {
    const { call, requests } = await lab(COMPATIBLE, () => "Fine.");
    const calls = ["x".repeat(80), "functions.Read:1"].map((id) => ({ id, tool: "Read", args: '{"file_' }));
    const results = [calls[1].id, "stray"].map((id) => ({
      id,
      tool: "Read",
      content: partsOf("Text \ud83d 🙂"),
      failed: false,
    }));
    const messages = [user("Hi"), replyOf("old/m"), replyOf("old/m", { calls }), { role: "tool", results }];
    await call("lab/m", { tools: [READ], messages });
    const [, , asked, ...answers] = requests[0].body.messages;
    const ids = asked.tool_calls.map(({ id }) => id);
    expect(String([...new Set(ids)])).toMatch(/^[a-z0-9]{9},[a-z0-9]{9}$/);
    expect(asked.tool_calls[0].function.arguments).toBe("{}");
    expect(answers).toEqual([
      { role: "tool", tool_call_id: ids[0], content: "This call was interrupted." },
      { role: "tool", tool_call_id: ids[1], content: "Text  🙂" },
    ]);
  });
});

describe("local servers' habits", () => {
  const stream = (...deltas) => ({
    events: [
      ...deltas.map((delta) => ({ choices: [{ delta }] })),
      { choices: [{ delta: {}, finish_reason: "stop" }] },
    ],
  });

  test("calls that all have index 0, under the finish reason stop, stay apart", async () => {
    const delta = (id) => ({
      tool_calls: [{ index: 0, id, function: { name: "Read", arguments: `{"file_path":"${id}"}` } }],
    });
    const { call } = await lab(COMPATIBLE, () => stream(delta("a"), delta("b")));
    const { reply } = await call("lab/m", { tools: [READ] });
    expect(reply.calls.map(({ args }) => JSON.parse(args).file_path)).toEqual(["a", "b"]);
  });

  test.each([
    [[{ reasoning_content: "Hmm." }, { content: "Yes." }]],
    [[{ reasoning: "Hmm." }, { content: "Yes." }]],
    [[{ reasoning_text: "Hmm." }, { content: "Yes." }]],
    [["\n<th", "ink>Hmm.</thi", "nk>\n\nYe", "s."].map((content) => ({ content }))],
  ])("reasoning stays out of the text: %j", async (deltas) => {
    const { call } = await lab(COMPATIBLE, () => stream(...deltas));
    let shown = "";
    const { reply } = await call("lab/m", {}, { onText: (text) => (shown += text) });
    expect([reply.text, shown]).toEqual(["Yes.", "Yes."]);
  });

  test.each([
    ["Hmm.\n</think>\n\nYes.", "Yes."],
    ['{"quote":"a </think> b"}', '{"quote":"a </think> b"}'],
  ])("a closing tag alone ends reasoning only on a line of its own: %j", async (text, kept) => {
    const { call } = await lab(COMPATIBLE, () => text);
    expect((await call("lab/m")).reply.text).toBe(kept);
  });
});

describe("cost", () => {
  const usage = { input: 10_000, output: 1000, cached: 6000, written: 2000 };

  test.each([
    ["anthropic/claude-sonnet-4-5", undefined, (2000 * 3 + 6000 * 0.3 + 2000 * 3.75 + 1000 * 15) / 1e6],
    ["openai/gpt-4o", undefined, (4000 * 2.5 + 6000 * 1.25 + 1000 * 10) / 1e6],
    ["google/gemini-2.5-flash", undefined, (4000 * 0.3 + 6000 * 0.03 + 1000 * 2.5) / 1e6],
    ["openai/gpt-4o", { input: 1, output: 2 }, 0.012],
    ["ollama/gpt-4o", undefined, 0],
  ])("%s, with price %j", async (model, price, usd) => {
    const { call } = await builtIn(model.split("/")[0], () => ({ text: "Fine.", usage }));
    expect((await call({ model, price })).usage).toEqual({
      input: 10_000,
      output: 1000,
      cached: 6000,
      usd: expect.closeTo(usd, 9),
    });
  });

  test("usage that is not reported is estimated", async () => {
    const { call } = await lab(COMPATIBLE, () => ({ text: "word ".repeat(100), usage: null }));
    const { input, output } = (await call("lab/m", { messages: [user("word ".repeat(1000))] })).usage;
    expect([Math.round(input / 1000), Math.round(output / 100)]).toEqual([1, 1]);
  });
});
