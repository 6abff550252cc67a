// The ways in which servers of the chat-completions format differ.
import { expect, test } from "vitest";
import { folder } from "../support/folder.ts";
import { briefing, open } from "../support/harness.ts";
import { loopback } from "../support/wire.ts";
import { caller, lab } from "./calling.ts";

const chunk = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });
const call = (index, id, name, args, more) =>
  chunk({ tool_calls: [{ index, id, function: { name, arguments: args }, ...more }] });
const [A, B] = ['{"pattern":"a"}', '{"pattern":"b"}'];

/** The first reply is these chunks, cut into pieces of a few bytes. Gives each request's body. */
async function played(chunks, turns = 1) {
  const bodies = [];
  const url = await loopback(async (request, response) => {
    const turn = bodies.push(JSON.parse(Buffer.concat(await request.toArray())));
    const own = turn <= turns ? [...chunks(turn), chunk({}, "stop")] : [chunk({ content: "Doné ✓" }, "stop")];
    const bytes = Buffer.from(
      `: keep-alive\r\n\r\n${own.map((each) => `data: ${JSON.stringify(each)}\r\n\r\n`).join("")}`,
    );
    for (let at = 0; at < bytes.length; at += 7)
      await new Promise((resolve) => response.write(bytes.subarray(at, at + 7), resolve));
    response.end();
  });
  const harness = await open(folder({ "HARNESS.md": briefing(url, "tools: [Glob]") }));
  expect((await harness.ask("Go.")).output).toBe("Doné ✓");
  return bodies;
}

test.each([
  [
    "in pieces, side by side",
    [
      call(0, "x", "Glob", ""),
      call(1, "y", "Glob", B.slice(0, 5)),
      call(0, null, null, A),
      call(1, null, null, B.slice(5)),
    ],
  ],
  ["with no index", [call(undefined, "x", "Glob", A), call(undefined, "y", "Glob", B)]],
  ["with the same index", [call(0, "x", "Glob", A), call(0, "y", "Glob", B)]],
  ["with the same id", [call(0, "x", "Glob", A), call(1, "x", "Glob", B)]],
  ["with neither", [call(undefined, undefined, "Glob", A), call(undefined, undefined, "Glob", B)]],
  [
    "with a late or a repeated name",
    [
      call(0, "x", null, "{"),
      call(0, "x", "Glob", A.slice(1)),
      call(1, "y", "Glob", "{"),
      call(1, "", "Glob", B.slice(1)),
    ],
  ],
])("two calls that come %s are two calls", async (_, chunks) => {
  const [, { messages }] = await played(() => chunks);
  const [{ tool_calls }, ...results] = messages.slice(-3);
  expect(tool_calls.map((each) => each.function)).toEqual(
    [A, B].map((args) => ({ name: "Glob", arguments: args })),
  );
  expect(results.map(({ tool_call_id }) => tool_call_id)).toEqual([
    ...new Set(tool_calls.map(({ id }) => id)),
  ]);
});

test("reasoning in a list, and a call's signature, go back as they came", async () => {
  const extra_content = { google: { thought_signature: "signed" } };
  const content = [
    { type: "thinking", thinking: [{ type: "text", text: "Hm." }] },
    { type: "text", text: "Looking." },
  ];
  const [, { messages }] = await played(() => [
    chunk({ content }),
    call(0, "x", "Glob", A, { extra_content }),
  ]);
  expect(messages.at(-2)).toMatchObject({
    content: "Looking.",
    reasoning_content: "Hm.",
    tool_calls: [{ extra_content }],
  });
});

test("reasoning goes back under the name that it came by", async () => {
  const [, { messages }] = await played(() => [chunk({ reasoning: "Hm." }), call(0, "x", "Glob", A)]);
  expect(messages.at(-2)).toEqual({
    role: "assistant",
    content: null,
    reasoning: "Hm.",
    tool_calls: expect.anything(),
  });
});

test("details of reasoning go back joined, each block with its signature", async () => {
  const [type, sealed] = ["reasoning.text", { type: "reasoning.encrypted", id: "x", data: "sealed" }];
  const details = [
    { type, text: "One" },
    { type, text: " more" },
    { type, signature: "s" },
    { type, text: "Two" },
    sealed,
    sealed,
  ];
  const [, { messages }] = await played(() => [
    ...details.map((detail) => chunk({ reasoning_details: [detail] })),
    call(0, "x", "Glob", A),
  ]);
  expect(messages.at(-2).reasoning_details).toEqual([
    { type, text: "One more", signature: "s" },
    { type, text: "Two" },
    sealed,
    sealed,
  ]);
});

const wrapped = {
  message: "Provider returned error",
  metadata: { raw: '{"error":{"message":"The prompt is too long"}}' },
};
const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 40 };

test.each([
  [
    "a vendor's error within a router's",
    { status: 400, body: JSON.stringify({ error: wrapped }) },
    { kind: "too-long" },
  ],
  [
    "a reply that the server broke off",
    { events: [chunk({ content: "Ha" }, "insufficient_system_resource")] },
    { kind: "unavailable" },
  ],
  [
    "a reply that filled the window",
    { events: [chunk({ content: "Ha" }, "model_length")] },
    { finish: "cut" },
  ],
  [
    "reasoning that is only in the total",
    { events: [{ ...chunk({ content: "Yes." }, "stop"), usage }] },
    { usage: { output: 30 } },
  ],
])("%s is seen", async (_, answer, result) => {
  const { call } = await lab("openai-compatible", () => answer);
  expect(await call("lab/m")).toMatchObject(result);
});

test("each request begins with all of the one before it, so that a provider's cache holds", async () => {
  const bodies = await played((turn) => [call(0, `c${turn}`, "Glob", `{"pattern":"${turn}"}`)], 4);
  for (const [turn, { messages, ...rest }] of bodies.slice(0, -1).entries()) {
    const next = bodies[turn + 1];
    expect({ ...next, messages: next.messages.slice(0, messages.length) }).toEqual({ messages, ...rest });
  }
});

test("the probabilities are those of the answer, and not of a draft in the thought before it", async () => {
  // Ollama and llama.cpp give the tokens of a thought, but not the tag that ends it.
  const written = (field, token, odds = { [token]: 1 }) => {
    const top_logprobs = Object.entries(odds).map(([token, share]) => ({ token, logprob: Math.log(share) }));
    const logprobs = { content: [{ token, logprob: 0, top_logprobs }] };
    return { choices: [{ delta: { [field]: token }, logprobs }] };
  };
  const scored = (field, level, odds) => [
    written(field, '{"score":'),
    written(field, level, odds),
    written(field, "}"),
  ];
  const chunks = [
    ...scored("reasoning", "1", { 1: 0.99, 2: 0.01 }),
    written("reasoning", " Or is it more? "),
    ...scored("content", "2", { 1: 0.4, 2: 0.6 }),
    chunk({}, "stop"),
  ];
  const url = await loopback((_, response) =>
    response.end(chunks.map((each) => `data: ${JSON.stringify(each)}\n\n`).join("")),
  );
  const { weighed } = await caller({ providers: { lab: { url } } })("lab/m", {
    schema: { type: "object" },
    weighs: { score: { path: ["score"], options: ["1", "2"] } },
  });
  expect(weighed).toEqual({ score: { 1: 0.4, 2: 0.6 } });
});
