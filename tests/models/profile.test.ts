import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { CURRENT_MODELS, retirementOf } from "../../src/models/catalogue.ts";
import { inspectModel } from "../../src/models/inspect.ts";
import { openModels } from "../../src/models/models.ts";
import { PROJECT } from "../support/cli.ts";
import { wire } from "../support/wire.ts";
import { caller } from "./calling.ts";

const PROVIDERS = { here: { url: "http://localhost:1/v1" }, there: { url: "https://models.example/v1" } };
const settingOf = (providers) => ({
  engines: { providers, retry: { attempts: 1, rest: 60 } },
  folder: ".",
  env: { HOME: "/nowhere" },
});
const profileOf = async (choice, providers = PROVIDERS) =>
  (await openModels(settingOf(providers)).profiles([choice]))[0];

test.each([
  [
    "local/hf:ibm-granite/granite-3.3-2b-instruct:Q4_K",
    { size: "small", isLocal: true, probabilities: true },
  ],
  ["local/hf:HuggingFaceTB/SmolLM2-135M-Instruct", { size: "tiny", sampling: { copiesItself: true } }],
  ["local/model.gguf", { size: "small", dialect: "in-process" }],
  ["here/qwen3-30b-a3b", { size: "large", isLocal: true }],
  ["here/mixtral-8x7b", { size: "large" }],
  ["here/qwen-turbo-1m", { size: "large" }],
  ["there/llama-3.1-8b", { size: "small", isLocal: false }],
  [
    "anthropic/claude-haiku-5-5",
    { size: "large", pictures: true, probabilities: false, dialect: "anthropic" },
  ],
  ["script/2b.yaml", { size: "large", isLocal: false }],
])("the profile of %s", async (model, expected) => {
  expect(await profileOf({ model })).toMatchObject(expected);
});

test("an alias may say what the name does not", async () => {
  expect(await profileOf({ model: "here/m", parameters: 4e9, window: 2000 })).toMatchObject({
    size: "small",
    window: 2000,
  });
});

test("Ollama is asked what its model is, and the name decides if it does not say", async () => {
  const show = () => ({ details: { parameter_size: "4.3B" }, capabilities: ["completion", "vision"] });
  const [telling, mute] = [
    await wire("openai-compatible", () => "", { "/api/show": show }),
    await wire("openai-compatible", () => ""),
  ];
  expect(await profileOf({ model: "ollama/gemma" }, { ollama: { url: telling.url } })).toMatchObject({
    size: "small",
    pictures: true,
    window: 4096,
  });
  expect(await profileOf({ model: "ollama/qwen3:0.6b" }, { ollama: { url: mute.url } })).toMatchObject({
    size: "tiny",
    pictures: false,
  });
});

test.each([
  ["gpt-oss:20b-cloud", { isLocal: false, window: 128_000 }],
  ["glm-5:cloud", { isLocal: false, window: 128_000 }],
  ["word-cloud:4b", { isLocal: true, window: 4096 }],
])("Ollama's %s is known by its name to run in the cloud or not", async (name, expected) => {
  const { url } = await wire("openai-compatible", () => "", { "/api/show": () => ({ details: {} }) });
  expect(await profileOf({ model: `ollama/${name}` }, { ollama: { url } })).toMatchObject(expected);
});

test("a server at the address that it listens on, 0.0.0.0, is on this machine", async () => {
  const providers = { lab: { url: "http://0.0.0.0:1/v1" } };
  expect(await profileOf({ model: "lab/qwen3-4b" }, providers)).toMatchObject({ isLocal: true });
});

test("calls to Ollama take turns, and the wait is no silence", async () => {
  const { url } = await wire("openai-compatible", async () => {
    most = Math.max(most, ++atWork);
    await new Promise((resolve) => setTimeout(resolve, 400));
    atWork--;
    return "Done.";
  });
  let [atWork, most] = [0, 0];
  const call = caller({ providers: { ollama: { url, timeout: 2 } } });
  const controller = new AbortController();
  const calls = [1, 2, 3, 4, 5, 6, 7].map((n) =>
    call("ollama/m", {}, { owner: `run ${n}`, ...(n === 2 && { signal: controller.signal }) }),
  );
  controller.abort("stop");
  const ends = (await Promise.allSettled(calls)).map(({ value, reason }) => reason ?? value.kind);
  expect([ends, most]).toEqual([["answered", "stop", ...Array(5).fill("answered")], 1]);
});

test.each([
  [
    "anthropic",
    "claude-sonnet-4-5-20250929",
    "/v1/models",
    { data: [{ id: "claude-haiku-9" }, { id: "claude-sonnet-9" }] },
    "claude-sonnet-9",
  ],
  [
    "openai",
    "gpt-5-mini",
    "/v1/models",
    { data: [{ id: "gpt-9-mini" }, { id: "gpt-6-mini", shutdown_date: "2027-01-01" }, { id: "gpt-5-tts" }] },
    "gpt-9-mini",
  ],
  [
    "google",
    "gemini-2.5-flash",
    "/v1beta/models",
    { models: [{ name: "models/gemini-9-flash", supportedGenerationMethods: ["generateContent"] }] },
    "gemini-9-flash",
  ],
])("%s refuses %s, and its own list gives the nearest", async (api, name, path, list, nearest) => {
  const keys = [];
  const listing = ({ headers }) =>
    keys.push(headers["x-api-key"] ?? headers["x-goog-api-key"] ?? headers.authorization) && list;
  const { url } = await wire(api, () => ({ status: 404, message: "Not found" }), { [path]: listing });
  const { error } = await caller({ providers: { [api]: { url, key: "sesame-1234" } } })(`${api}/${name}`);
  expect(error).toContain(`${api}/${name} has been retired. The nearest that exist: ${api}/${nearest}`);
  expect(keys).toEqual([expect.stringContaining("sesame-1234")]);
});

test("check knows a retired name without asking anyone, and says when one is about to go", async () => {
  const { problems } = await inspectModel({ model: "anthropic/claude-sonnet-4-5" }, settingOf({}));
  expect(problems[0].message).toMatch(
    /has been retired. The nearest that exist: anthropic\/claude-sonnet-5-5/,
  );
  expect(retirementOf("anthropic/claude-opus-4-5", new Date("2027-01-01"))).toMatch(
    /will be retired on 2027-01-22/,
  );
  expect(retirementOf("openai/gpt-4-0613", new Date("2027-01-01"))).toMatch(/has been retired/);
});

test("no retired name is offered, or stands outside src/models and the tests", () => {
  const pattern = "(claude|gpt|gemini)-[0-9a-z.-]*[0-9a-z]";
  const found = execFileSync(
    "git",
    ["grep", "-ohE", pattern, "--", ".", ":!src/models", ":!tests", ":!*.json"],
    { cwd: PROJECT },
  );
  const names = [...found.toString().split("\n"), ...Object.values(CURRENT_MODELS).flat()];
  expect(
    names.filter((name) =>
      Object.keys(CURRENT_MODELS).some((provider) => retirementOf(`${provider}/${name}`)),
    ),
  ).toEqual([]);
});
