// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a harness names its variables so
import { expect, test } from "vitest";
import { inspectModel } from "../../src/models/inspect.ts";
import { folder } from "../support/folder.ts";

const providers = {
  lab: { url: "${LAB_URL}" },
  bare: { url: "localhost:8080" },
  groq: { url: "https://api.groq.com/openai/v1" },
};

const inspect = (model, { files, env = {}, price } = {}) =>
  inspectModel({ model, price }, { engines: { providers, retry: {} }, folder: folder(files), env });

test.each([
  ["- when: a\n  replys:\n    - text: b\n", 2, /Unknown key `replys`.*`when` and `replies`/],
  ["- replies:\n    - text: a\n    - text: b\n      json: 1\n", 3, /one of `text`, `json` or `calls`/],
  ["- replies:\n    - calls:\n        - tool: Read\n          arg: {}\n", 4, /Unknown key `arg`/],
  ["- replies: [{ text: a }]\n  when: { a: b }\n", 2, /`when` must be text/],
  ["- replies: []\n", 1, /must hold a reply/],
  ["- when: a\n  replies: b: c\n", 2, /YAML/],
  ["", 1, /must be a list of entries/],
  [undefined, undefined, /does not exist/],
])("the script %j is an error at line %s", async (source, line, message) => {
  const { problems } = await inspect("script/s.yaml", {
    files: source === undefined ? {} : { "s.yaml": source },
  });
  expect(problems).toContainEqual({
    severity: "error",
    file: "s.yaml",
    line,
    message: expect.stringMatching(message),
  });
});

test.each([
  ["anthropic/m", "warning", /ANTHROPIC_API_KEY is not set. Set it/],
  ["lab/m", "warning", /LAB_URL is not set/],
  ["bare/m", "warning", /starts with http/],
  ["local/m.gguf", "warning", /m.gguf does not exist/],
  ["local/hf:owner", "error", /not a model's address/],
])("%s is a %s", async (model, severity, message) => {
  expect((await inspect(model)).problems).toEqual([{ severity, message: expect.stringMatching(message) }]);
});

test.each([
  ["anthropic/claude-sonnet-5-5", true],
  ["anthropic/unheard-of", false],
  ["groq/llama-3.3-70b-versatile", true],
  ["lab/gpt-4o", false],
  ["ollama/qwen3:4b", true],
  ["local/hf:owner/repository", true],
])("%s is in order; priced: %s", async (model, priced) => {
  const env = { ANTHROPIC_API_KEY: "k", LAB_URL: "http://127.0.0.1:1" };
  expect(await inspect(model, { env })).toEqual({ problems: [], priced });
  expect((await inspect(model, { env, price: { input: 1, output: 1 } })).priced).toBe(true);
});
