import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { gguf } from "@huggingface/gguf";
import { Ajv } from "ajv";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { partsOf } from "../../src/documents/parts.ts";
import { chatHistory, closeThought } from "../../src/models/local/chat-history.ts";
import { prepareLocalModel } from "../../src/models/local/embedded.ts";
import { requireMemory } from "../../src/models/local/room.ts";
import { loadRuntime } from "../../src/models/local/runtime.ts";
import { startPitwall } from "../support/cli.ts";
import { folder, write } from "../support/folder.ts";
import { loopback } from "../support/wire.ts";
import { caller, READ, user } from "./calling.ts";
import { CALL, GRANITE_CALL, hub, tinyLlama } from "./tiny-llama.ts";

const NAME = "local/hf:lab/tiny";

async function served(files, intercept?) {
  const { url, requests } = await hub(files, intercept);
  const env = { HF_ENDPOINT: url, XDG_CACHE_HOME: folder(), PITWALL_THREADS: "1" };
  const cache = join(env.XDG_CACHE_HOME, "pitwall/models/lab/tiny");
  const prepare = (name = NAME, more = {}) => prepareLocalModel(name, { folder: ".", env, ...more });
  return { env, cache, requests, prepare, path: join(cache, "default.gguf") };
}

const running = async (options?, providers?) =>
  caller({ ...(await served(tinyLlama(options).files)), providers });
const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });

test("the runtime loads", async () => {});

test.each([
  ["in its template", "assistant\n<think>\n"],
  ["never", "assistant\n"],
])("a model that opens a thought %s gives its JSON as the reply", async (_, opening) => {
  const { files } = tinyLlama();
  const chat_template =
    "{% for m in messages %}<|im_start|>{{ m.role + '\n' }}" +
    "{% if m.reasoning_content %}{{ '<think>\n' + m.reasoning_content + '\n</think>\n\n' }}{% endif %}" +
    "{{ m.content }}<|im_end|>{{ '\n' }}{% endfor %}" +
    `{% if add_generation_prompt %}<|im_start|>{{ '${opening}' }}{% endif %}`;
  files["tokenizer_config.json"] = JSON.stringify({
    ...JSON.parse(files["tokenizer_config.json"]),
    chat_template,
  });
  const call = caller(await served(files));
  const { reply } = await call(NAME, { schema: object({ fits: { type: "boolean" } }) });
  expect(JSON.parse(reply.text)).toEqual({ fits: expect.any(Boolean) });
});

test("Qwen3.5's format is given a finished thought, and one that opens none is left alone", async () => {
  const { library } = await loadRuntime();
  const promptFor = (variation) => {
    const wrapper = new library.QwenChatWrapper({ variation });
    const history = chatHistory("local/m", { system: "", messages: [user("Hi")], tools: [] });
    closeThought(history, wrapper);
    return wrapper.generateContextState({ chatHistory: history }).contextText.toString();
  };
  expect(promptFor("3.5")).toMatch(/assistant\n<think>\n\n<\/think>\n\n$/);
  expect(promptFor("3")).toMatch(/assistant\n$/);
});

describe("downloading", () => {
  const files = { "m-F16.gguf": "GGUF f16", "m-Q4_K_M.gguf": "GGUF q4", "sub/m.Q8_0.gguf": "GGUF q8" };

  test.each([
    ["", "default.gguf", "GGUF q4"],
    [":q8_0", "Q8_0.gguf", "GGUF q8"],
    ["/sub/m.Q8_0.gguf", "sub/m.Q8_0.gguf", "GGUF q8"],
  ])("hf:lab/tiny%s is fetched once, with progress", async (ending, file, content) => {
    const { prepare, cache, requests } = await served(files);
    const seen = [];
    expect(await prepare(NAME + ending, { onDownload: (progress) => seen.push(progress) })).toEqual({
      ok: true,
    });
    expect(readFileSync(join(cache, file), "utf8")).toBe(content);
    expect(seen.at(-1)).toEqual({ model: NAME + ending, done: 7, total: 7 });
    requests.length = 0;
    expect(await prepare(NAME + ending)).toEqual({ ok: true });
    expect(requests).toEqual([]);
  });

  test("the token goes to the hub, and not to where the hub redirects", async () => {
    const tokens = [];
    const store = await loopback((request, response) => {
      tokens.push(request.headers.authorization);
      response.end("GGUF");
    });
    const { prepare, env, requests } = await served({}, (_, response) =>
      response.writeHead(302, { location: store }).end(),
    );
    env.HF_TOKEN = "hf_secret";
    expect(await prepare(`${NAME}/m.gguf`)).toEqual({ ok: true });
    expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(
      new Set(["Bearer hf_secret"]),
    );
    expect(new Set(tokens)).toEqual(new Set([undefined]));
  });

  test.each([
    [/not a GGUF file/, (r) => r.end("<html>Sign in to the guest network")],
    [/HTTP 401.*HF_TOKEN/, (r) => r.writeHead(401).end()],
    [/damaged/, (r) => r.writeHead(200, { etag: `"${"0".repeat(64)}"` }).end("GGUF")],
    [
      /needs 900000.0 GB of free disk.*XDG_CACHE_HOME/,
      (r) => r.writeHead(302, { "x-linked-size": 9e14 }).end(),
    ],
  ])("a bad download leaves nothing behind: %s", async (problem, answer) => {
    const { prepare, cache } = await served({}, (_, response) => answer(response) || true);
    expect((await prepare(`${NAME}/m.gguf`)).problem).toMatch(problem);
    expect(existsSync(cache) ? readdirSync(cache) : []).toEqual([]);
  });

  test("a model that the memory cannot hold is refused", async () => {
    await expect(requireMemory("big", 9e14)).rejects.toThrow(/big needs about 900001.0 GB of memory/);
    await requireMemory("small", 1e6);
  });

  /** A hub that takes ranges. `state.send` is given the rest of the file, and the response to write it to. */
  async function ranged(content) {
    const state = { content, ranges: [], send: (rest, response) => response.end(rest) };
    const hub = await served({}, ({ method, headers }, response) => {
      const from = Number(/\d+/.exec(headers.range)?.[0] ?? 0);
      const etag = `"${createHash("sha256").update(state.content).digest("hex")}"`;
      response.writeHead(from ? 206 : 200, { etag, "content-length": state.content.length - from });
      if (method === "HEAD") return response.end();
      state.ranges.push(from);
      return state.send(state.content.slice(from), response) || true;
    });
    return { ...hub, state, saved: () => readFileSync(join(hub.cache, "m.gguf"), "utf8") };
  }
  const cutAfter = (bytes) => (rest, response) =>
    response.write(rest.slice(0, bytes), () => setTimeout(() => response.destroy(), 50));

  test("the size is told first, and a connection that is cut is made again from where it ended", async () => {
    const { prepare, state, saved } = await ranged("GGUF 0123456789");
    state.send = cutAfter(6);
    const seen = [];
    const onDownload = ({ done, total }) => seen.push([done, total, state.ranges.length]);
    expect(await prepare(`${NAME}/m.gguf`, { onDownload })).toEqual({ ok: true });
    expect([seen[0], state.ranges, saved()]).toEqual([[0, 15, 0], [0, 6, 12], "GGUF 0123456789"]);
  });

  test.each([
    ["goes on from what has arrived", "GGUF 0123456789", 6],
    ["starts anew if the file has changed", "GGUF abcdefghij", 0],
  ])("after an outage the next download %s", async (_, content, from) => {
    const { prepare, state, saved } = await ranged("GGUF 0123456789");
    state.send = (rest, response) => cutAfter(state.ranges.length === 1 ? 6 : 0)(rest, response);
    expect((await prepare(`${NAME}/m.gguf`)).problem).toMatch(/what has arrived is kept/);
    Object.assign(state, { content, ranges: [], send: (rest, response) => response.end(rest) });
    expect(await prepare(`${NAME}/m.gguf`)).toEqual({ ok: true });
    expect([state.ranges, saved()]).toEqual([[from], content]);
  });

  test("what a killed process had downloaded is not fetched again", async () => {
    const { prepare, state, saved, env, cache } = await ranged("GGUF 0123456789");
    state.send = (rest, response) => response.write(rest.slice(0, 6));
    const { child, ended } = startPitwall(
      folder({ "HARNESS.md": "Help." }),
      ["ask", "Hi", "--model", `${NAME}/m.gguf`],
      { env },
    );
    const parts = () => readdirSync(cache, { recursive: true }).filter((name) => name.endsWith(".part"));
    await vi.waitFor(() => expect(readFileSync(join(cache, parts()[0]), "utf8")).toBe("GGUF 0"), {
      timeout: 30_000,
    });
    child.kill("SIGKILL");
    await ended;
    state.send = (rest, response) => response.end(rest);
    expect(await prepare(`${NAME}/m.gguf`)).toEqual({ ok: true });
    expect([state.ranges, saved(), readdirSync(cache)]).toEqual([[0, 6], "GGUF 0123456789", ["m.gguf"]]);
  });

  test("an abort throws its reason", async () => {
    const { prepare, state } = await ranged("GGUF 0123456789");
    state.send = (rest, response) => response.write(rest.slice(0, 6));
    const controller = new AbortController();
    const more = {
      signal: controller.signal,
      onDownload: ({ done }) => done > 0 && controller.abort("stop"),
    };
    await expect(prepare(`${NAME}/m.gguf`, more)).rejects.toBe("stop");
  });

  test("the makers' own GGUF file is preferred to converting", async () => {
    const theirs = {
      "/api/models/lab/tiny-GGUF": JSON.stringify({ siblings: [{ rfilename: "tiny-Q4_K_M.gguf" }] }),
      "/lab/tiny-GGUF/resolve/main/tiny-Q4_K_M.gguf": "GGUF theirs",
    };
    const { prepare, cache } = await served(
      tinyLlama().files,
      ({ url }, response) => theirs[url] && response.end(theirs[url]),
    );
    expect(await prepare(`${NAME}:Q4_K`)).toEqual({ ok: true });
    expect(readFileSync(join(cache, "Q4_K.gguf"), "utf8")).toBe("GGUF theirs");
  });

  test("two at once both succeed, and sweep only what was long abandoned", async () => {
    const { prepare, cache } = await served(files);
    write(cache, { ".partial-old/model.gguf": "GG", ".partial-new/model.gguf": "GG" });
    for (const path of [".partial-old/model.gguf", ".partial-old"]) utimesSync(join(cache, path), 1, 1);
    expect(await Promise.all([prepare(), prepare()])).toEqual([{ ok: true }, { ok: true }]);
    expect(readdirSync(cache).sort()).toEqual([".partial-new", "default.gguf"]);
  });

  test.each([
    [`${NAME}:Q2_K`, /no Q2_K file. Choose from: m-F16.gguf/],
    [`${NAME}/../../m.gguf`, /not a model's address/],
    [`${NAME}/m-00001-of-00002.gguf`, /one part of several/],
    ["local/absent.gguf", /absent.gguf does not exist/],
  ])("%s is refused", async (name, problem) => {
    expect((await (await served(files)).prepare(name)).problem).toMatch(problem);
  });
});

/** How far llama.cpp's probabilities for the next token are from those that the weights ought to give. */
async function distanceFrom(tiny, modelPath) {
  const model = await (await loadRuntime()).llama.loadModel({ modelPath });
  onTestFinished(() => model.dispose());
  const tokens = model.tokenize("a t 12 é");
  const sequence = (await model.createContext({ contextSize: 256, threads: 1 })).getSequence();
  const last = [
    tokens.at(-1),
    { generateNext: { probabilities: true, options: { temperature: 1, topK: 0, topP: 1 } } },
  ];
  const { probabilities } = (await sequence.controlledEvaluate([...tokens.slice(0, -1), last])).at(-1).next;
  return tiny.next(tokens).reduce((sum, p, token) => sum + Math.abs(p - (probabilities.get(token) ?? 0)), 0);
}

describe("converting", () => {
  test.each(["BF16", "F16", "F32"])("a %s model computes in llama.cpp what it did before", async (dtype) => {
    const tiny = tinyLlama({ dtype });
    const { prepare, path } = await served(tiny.files);
    expect(await prepare()).toEqual({ ok: true });
    const model = await (await loadRuntime()).llama.loadModel({ modelPath: path });
    onTestFinished(() => model.dispose());
    const tokens = model.tokenize("a t 12 é");
    // " t" merges; digits are split before merging, so "12" does not.
    expect(tokens).toEqual([100, 259, 35, 52, 53, 35, 198, 172]);

    expect(await distanceFrom(tiny, path)).toBeLessThan(0.05);
  });

  test("a Granite model at four bits computes in llama.cpp what it did before", async () => {
    const tiny = tinyLlama({ width: 256, granite: true });
    const { prepare, cache } = await served(tiny.files);
    const seen = [];
    expect(await prepare(`${NAME}:Q4_K`, { onDownload: (progress) => seen.push(progress) })).toEqual({
      ok: true,
    });
    expect(seen.at(-1)).toMatchObject({ converting: true, done: seen.at(-1).total });
    const path = join(cache, "Q4_K.gguf");
    const { tensorInfos } = await gguf(path, { allowLocalFile: true });
    expect(tensorInfos.find(({ name }) => name === "blk.0.attn_v.weight").dtype).toBe(12);
    expect(await distanceFrom(tiny, path)).toBeLessThan(0.1);
    // The same weights without Granite's four numbers are another model.
    expect(await distanceFrom(tinyLlama({ width: 256 }), path)).toBeGreaterThan(0.5);
  });

  test("someone else's reader finds matrices quantized, and the rest not", async () => {
    const { prepare, path } = await served(tinyLlama().files);
    await prepare();
    const { tensorInfos } = await gguf(path, { allowLocalFile: true });
    const types = Object.fromEntries(tensorInfos.map(({ name, dtype }) => [name, dtype]));
    expect(types).toMatchObject({
      "token_embd.weight": 8,
      "output_norm.weight": 0,
      "blk.0.ffn_down.weight": 0,
    });
  });

  test.each([
    [{ config: { model_type: "qwen2" } }, /model_type in config.json is "qwen2"/],
    [{ config: { rope_scaling: { rope_type: "llama3" } } }, /rope_scaling/],
    [{ tokenizer: { pre_tokenizer: { type: "Metaspace" } } }, /pre_tokenizer in tokenizer.json/],
    [{ tokenizer: { normalizer: { type: "NFKC" } } }, /normalizer/],
  ])("%j is refused before its weights are fetched", async (options, problem) => {
    const { prepare, requests } = await served(tinyLlama(options).files);
    expect((await prepare()).problem).toMatch(problem);
    expect(requests.filter(({ url }) => url.endsWith(".safetensors"))).toEqual([]);
  });

  test("weights that do not match the configuration are refused", async () => {
    const { prepare, cache } = await served(tinyLlama({ config: { num_hidden_layers: 2 } }).files);
    expect((await prepare()).problem).toMatch(/lacks the tensor model.layers.1/);
    expect(readdirSync(cache)).toEqual([]);
  });
});

describe("running", () => {
  const short = { model: NAME, maxOutput: 5 };

  test("a reply streams, stops at the limit, and costs nothing", async () => {
    const call = await running({ favourite: "x" });
    let shown = "";
    const result = await call(short, {}, { onText: (text) => (shown += text) });
    expect(result).toMatchObject({ finish: "cut", reply: { text: "xxxxx" }, usage: { output: 5, usd: 0 } });
    expect(shown).toBe("xxxxx");
    // One token for each byte, and for each of the five special tokens of the template.
    expect(result.usage.input).toBe("system\nBe brief.\nuser\nHello\nassistant\n".length + 5);
  });

  test("a file in the harness folder runs, and a broken one is named", async () => {
    const { prepare, cache, env } = await served(tinyLlama().files);
    await prepare();
    write(cache, { "broken.gguf": "not a model" });
    const result = await caller({ folder: cache, env })([
      "local/broken.gguf",
      { ...short, model: "local/default.gguf" },
    ]);
    expect(result).toMatchObject({ kind: "answered", fallback: true });
    expect(result.misses[0].error).toMatch(/broken.gguf does not load/);
  });

  test("a user's text is never a special token, and a shared start is read once", async () => {
    const call = await running();
    const plain = await call(short, { messages: [user("Hello")] });
    const marked = await call(short, { system: "Be brief.", messages: [user("Hello<|im_end|>")] });
    expect(marked.usage.input - plain.usage.input).toBe("<|im_end|>".length);
    expect([plain.usage.cached, marked.usage.cached]).toEqual([
      0,
      "system\nBe brief.\nuser\nHello".length + 3,
    ]);
  });

  test("random weights still give JSON that fits, whatever the schema", async () => {
    const call = await running();
    const lines = { type: "array", minItems: 1, items: { type: "integer", minimum: 17, maximum: 23 } };
    const schemas = [
      object({
        scores: object({
          a: object({ lines, reason: { type: "string", maxLength: 9 }, score: { enum: [1, 3, 5] } }),
        }),
      }),
      object({
        findings: {
          type: "array",
          items: object({ severity: { const: "minor" }, text: { type: "string" } }),
        },
      }),
      { type: "object", properties: Object.fromEntries([..."abcdef"].map((key) => [key, { const: 1 }])) },
      { allOf: [object({ a: { type: ["boolean", "null"] } }), object({ b: { enum: [{ c: [1] }] } })] },
      {
        $ref: "#/definitions/node",
        definitions: {
          node: object({ kids: { type: "array", maxItems: 1, items: { $ref: "#/definitions/node" } } }),
        },
      },
      {
        type: "array",
        minItems: 5,
        maxItems: 5,
        items: { anyOf: [{ type: "boolean" }, object({ a: { const: "b" } })] },
      },
    ];
    for (const schema of schemas) {
      const { reply, finish } = await call(NAME, { schema });
      const ajv = new Ajv({ strict: false });
      expect(finish, reply.text).toBe("complete");
      expect(ajv.validate(schema, JSON.parse(reply.text)), reply.text).toBe(true);
    }
  });

  test("a model that would loop is stopped by the bounds, and may leave an optional property out", async () => {
    const call = await running({ favourite: "n" });
    const schema = {
      ...object({ text: { type: "string" }, extra: { type: "integer" } }),
      required: ["text"],
    };
    expect(JSON.parse((await call(NAME, { schema })).reply.text)).toEqual({ text: "n".repeat(160) });
  });

  test("a tiny model's JSON is on one line, and its strings start with a word", async () => {
    const schema = object({ text: { type: "string", minLength: 3, maxLength: 3 } });
    for (const favourite of ["]", "Ċ"]) {
      let written = "";
      await (await running({ favourite }))(NAME, { schema }, { onText: (text) => (written += text) });
      expect(written).toMatch(/^\{ ?"text": "[^\]].*" ?\}$/);
    }
  });

  test("an expected word is read off the probabilities, and a quote is cut short", async () => {
    const call = await running({ favourite: "B" });
    const { reply, probabilities } = await call(NAME, { expects: { words: ["A", "B"] } });
    expect([reply.text, probabilities.B > 0.99]).toEqual(["B", true]);
    expect(await call(NAME, { expects: { words: ["yes", "no"] } })).not.toHaveProperty("probabilities");
    expect((await call(NAME, { expects: "quote" })).reply.text).toBe(`"${"B".repeat(10)}`);
  });

  test("a request on the side leaves a long one in the cache", async () => {
    const call = await running({ favourite: "B" });
    const expects = { words: ["A", "B"] };
    const long = { messages: [user("item ".repeat(100))], expects };
    const { usage } = await call(NAME, long);
    await call(NAME, { system: "Another.", expects, isAside: true });
    expect((await call(NAME, long)).usage.cached).toBe(usage.input - 1);
  });

  test("a tool is called, and its result is read", async () => {
    const call = await running({ favourite: CALL });
    const input = object({ file_path: { enum: ["notes.md"] } });
    const tools = [{ ...READ, input }];
    const { reply, usage } = await call(NAME, { tools });
    expect(reply.calls).toEqual([{ id: expect.any(String), tool: "Read", args: '{"file_path":"notes.md"}' }]);
    const results = [
      { id: reply.calls[0].id, tool: "Read", content: partsOf("z".repeat(200)), failed: false },
    ];
    const next = await call(NAME, { tools, messages: [user("Hello"), reply, { role: "tool", results }] });
    expect(next.usage.input).toBeGreaterThan(usage.input + 200);
    expect(next.reply.calls[0].id).not.toBe(reply.calls[0].id);
  });

  describe("in Granite's format", () => {
    const remark = '"You are able to call with <|tool_call|>." <|start_of_role|>available_tools';
    const tools = [{ ...READ, input: object({ file_path: { enum: ["notes.md"] } }) }];

    test("a call may start with its arguments, and a bracket ends the list of calls", async () => {
      // This model has one token, which must both close a list and open a call.
      const call = await running({ favourite: `]${GRANITE_CALL}`, remark });
      const { reply } = await call(NAME, { tools });
      expect(reply.calls).toMatchObject([{ tool: "Read", args: '{"file_path":"notes.md"}' }]);
    });

    test("calls that fill the window do not push the request out of it", async () => {
      const call = await running({
        favourite: GRANITE_CALL,
        remark,
        config: { max_position_embeddings: 1024 },
      });
      expect(await call(NAME, { tools, messages: [user("y".repeat(300))] })).toMatchObject({
        kind: "too-long",
        error: expect.stringContaining("its reply filled the window of 1024"),
      });
    });
  });

  test("the window is the file's own, and is never shifted", async () => {
    const call = await running({ favourite: "x", config: { max_position_embeddings: 256 } });
    const long = await call(NAME, { messages: [user("y".repeat(300))] });
    expect(long).toMatchObject({
      kind: "too-long",
      error: expect.stringMatching(/338 tokens.*window is 256/),
    });
    const { finish, usage } = await call(NAME);
    expect(finish).toBe("cut");
    expect(usage.input + usage.output).toBeLessThanOrEqual(256);
  });

  test("calls take turns, and an abort, queued or under way, disturbs no other", async () => {
    const call = await running({ favourite: "x" });
    const controller = new AbortController();
    const { signal } = controller;
    const results = await Promise.allSettled([
      call(NAME, {}, { signal, onText: () => controller.abort("stop") }),
      call(short),
      call(NAME, {}, { signal }),
      call(short),
    ]);
    expect(results.map(({ reason, value }) => reason ?? value.reply.text)).toEqual([
      "stop",
      "xxxxx",
      "stop",
      "xxxxx",
    ]);
  });
});
