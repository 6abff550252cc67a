import { expect, test } from "vitest";
import { mocked } from "../support/harness.ts";
import { ENDING, isEnding, lastOf, WRAP_UP } from "../support/talk.ts";
import { receiver, served } from "./support.ts";

async function site(reply, keys, files = {}) {
  const made = await mocked(files, reply, keys);
  const server = await served(made.root);
  const person = async (name) => {
    const api = server.as(await server.tokenFor(name, "run"));
    return {
      api,
      say: async (id, text, more) =>
        (await api("POST", `/conversations/${id}/messages`, { text, ...more })).json,
    };
  };
  return { ...made, ...server, ada: await person("Ada"), bo: await person("Bo") };
}

test("each person's list has their own conversations, the most recent first, a page at a time", async () => {
  const { ada, bo } = await site(() => "Noted.");
  await ada.say("a", "About Acme.");
  await bo.say("b", "Bo's own.");
  await ada.say("c", "About Crane.");
  await ada.say("a", "And their terms?");
  const first = (await ada.api("GET", "/conversations?limit=1")).json;
  expect(first.conversations).toMatchObject([{ id: "a", title: "About Acme.", isWaiting: false }]);
  expect((await ada.api("GET", `/conversations?after=${first.next}`)).json).toMatchObject({
    conversations: [{ id: "c" }],
    next: null,
  });
  expect((await bo.api("GET", "/conversations")).json.conversations).toMatchObject([{ id: "b" }]);
});

test("a message that is sent again with its key is taken once", async () => {
  const { ada, requests } = await site(() => "Noted.");
  const sent = await Promise.all([1, 2, 3].map(() => ada.say("a", "Pay it.", { key: "k1" })));
  const again = await ada.say("a", "Pay it.", { key: "k1", wait: false });
  expect([new Set([...sent, again].map(({ run }) => run)).size, requests.length, again.output]).toEqual([
    1,
    1,
    "Noted.",
  ]);
  expect((await ada.say("a", "Pay it.", { key: "k2" })).run).not.toBe(again.run);
});

test("the role run answers a question about its own message, and no other's, and no approval", async () => {
  const calls = {
    "Ask.": { tool: "AskUser", args: { question: "Which year?" } },
    "Write.": { tool: "Write", args: { file_path: "a.md", content: "A." } },
  };
  const { ada, bo, harness } = await site(
    (request) => (calls[lastOf(request)] ? { calls: [calls[lastOf(request)]] } : `Heard: ${lastOf(request)}`),
    "tools: [AskUser, Write]",
  );
  const [question] = (await ada.say("a", "Ask.")).waiting;
  const [approval] = (await ada.say("a", "Write.")).waiting;
  const answer = ({ api }, id, { id: asked }, more) =>
    api("POST", `/conversations/${id}/answers`, { question: asked, text: "2025.", wait: true, ...more });
  await bo.say("a", "Hello.");
  for (const refused of [
    answer(bo, "a", question),
    answer(ada, "b", question),
    answer(ada, "a", approval, { decline: true }),
  ])
    expect((await refused).status).toBe(403);
  expect((await ada.api("GET", "/conversations")).json.conversations).toMatchObject([{ isWaiting: true }]);
  expect((await answer(ada, "a", question)).json.output).toBe("Heard: 2025.");
  expect(await harness.inbox()).toMatchObject([{ id: approval.id }]);
});

test("an ending that has failed holds up no other message, and its own conversation shows it", async () => {
  const reply = (request) => (isEnding(request) ? { status: 400, message: "No such model." } : "Noted.");
  const { ada, bo, harness, requests } = await site(reply, ENDING, WRAP_UP);
  await ada.say("a", "Hello.");
  expect((await ada.say("a", "Thanks!")).status).toBe("failed");
  await bo.say("b", "Hello.");
  await bo.api("POST", "/conversations/c/end");
  await harness.ask("Hello.", { conversation: "d" });
  expect(requests.filter(isEnding)).toHaveLength(1);
  expect((await ada.api("GET", "/conversations/a")).json.turns).toMatchObject([
    {
      isClosing: true,
      ending: { name: "wrap-up", status: "failed", error: expect.stringContaining("No such model.") },
    },
    { ending: null },
  ]);
  await harness.ask("Hello again.", { conversation: "a" });
  expect(requests.filter(isEnding)).toHaveLength(2);
});

test.each([
  ["an end phrase", (chat) => chat.say("done")],
  ["end", (chat) => chat.end()],
])("a chat delivers the notice of its ending after %s", async (_, end) => {
  const { url, bodies } = await receiver();
  const { harness } = await mocked(
    WRAP_UP,
    () => "Noted.",
    `${ENDING}\nnotify: [{ webhook: "${url}", events: [done] }]`,
  );
  const chat = await harness.chat();
  await chat.say("Hello.");
  await end(chat);
  expect([chat.isEnded, bodies]).toEqual([
    true,
    [{ text: expect.stringContaining("The job wrap-up is done.") }],
  ]);
});
