import { expect, test } from "vitest";
import { partsOf } from "../../src/documents/parts.ts";
import { folder } from "../support/folder.ts";
import { caller, READ, user } from "./calling.ts";

const SCRIPT = `
- when: [Ada, review]
  replies: [{ json: { findings: [] } }]
- when: Ada "the closer" Okafor
  replies:
    - calls: [{ tool: Read, args: { file_path: notes.md } }]
    - text: Done.
- when: 1042
  replies: [{ text: Ticket. }]
`;

function scripted(source = SCRIPT) {
  const call = caller({ folder: folder({ "replies.yaml": source }), attempts: 3 });
  return (request) => call("script/replies.yaml", request);
}

test("replies go by turn, and the last one repeats", async () => {
  const call = scripted();
  const messages = [user('About Ada "the closer" Okafor')];
  const replies = [];
  for (const _ of [1, 2, 3]) {
    const { reply, usage } = await call({ messages, tools: [READ] });
    expect(usage).toMatchObject({ usd: 0, input: expect.toSatisfy((tokens) => tokens > 10) });
    replies.push(reply);
    messages.push(reply, user("Go on."));
  }
  expect(replies).toMatchObject([
    { calls: [{ tool: "Read", args: '{"file_path":"notes.md"}' }] },
    { text: "Done.", calls: [] },
    { text: "Done." },
  ]);
});

test("a list of texts must all be there, in the system prompt or any message", async () => {
  const results = [{ id: "1", tool: "Read", content: partsOf("Ada"), failed: false }];
  const { reply } = await scripted()({ system: "You review.", messages: [{ role: "tool", results }] });
  expect(reply.text).toBe('{"findings":[]}');
});

test("json becomes a call where Submit is offered", async () => {
  const { reply } = await scripted()({ system: "Ada review", tools: [{ ...READ, name: "Submit" }] });
  expect(reply).toMatchObject({ text: "", calls: [{ tool: "Submit", args: '{"findings":[]}' }] });
});

test("an entry without `when` matches all, in a file with a BOM and CRLF", async () => {
  const { reply } = await scripted("\uFEFF- replies:\r\n    - text: Anything.\r\n")();
  expect(reply.text).toBe("Anything.");
});

test("no match is one miss, and never rests the script", async () => {
  const call = scripted();
  for (let count = 0; count < 12; count++) {
    expect(await call()).toMatchObject({
      misses: [{ error: expect.stringMatching(/^no entry of replies.yaml/) }],
    });
  }
  expect((await call({ system: "Ticket 1042" })).reply.text).toBe("Ticket.");
});
