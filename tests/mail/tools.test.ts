import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import PostalMime from "postal-mime";
import { describe, expect, test } from "vitest";
import { defineTool } from "../../src/index.ts";
import { compose, oneLine, recipientsOf, threadOf } from "../../src/mail/letter.ts";
import { acting, calls, inTurn } from "../support/acting.ts";
import { write } from "../support/folder.ts";
import { front, mocked, stage } from "../support/harness.ts";
import { application, ENV, mailKeys, startProxy, startSmtp } from "../support/mail-servers.ts";

const LETTER = { to: "ada@example.org", subject: "Offer", body: "Dear Ada,\n.\nWelcome." };
const ALLOWED = "permissions: { allow: [Send] }";
const calling = (tool, args, job = "") => ({
  "jobs/j.md": front(`${job}\ntool: ${tool}\nargs: ${JSON.stringify(args)}`),
});

/** The SMTP server is behind a proxy. `cutAfterData` makes it hang up once it has a message. */
async function sending(files, keys = "", { model = () => "Done.", cutAfterData, ...options } = {}) {
  const smtp = await startSmtp({ taken: () => void (cutAfterData?.() && proxy.cut()), ...options });
  const proxy = await startProxy(smtp.port);
  const made = await acting({
    files: { ...ENV, ...files },
    model,
    keys: mailKeys({ smtp: proxy.port }) + keys,
  });
  return { ...made, proxy, received: smtp.received };
}

describe("Send", () => {
  test("asks even in a tool stage, shows all that will leave, and asks again if an attachment changes", async () => {
    const files = { ...calling("Send", { ...LETTER, attach: "offer ü.txt" }), "offer ü.txt": "50,000" };
    const { harness, root, received } = await sending(files);
    const [asked] = (await harness.run()).waiting;
    expect(asked.text.replace(/hash \w+/, "hash")).toContain(
      `Send\nFrom: hiring@example.com\nTo: ada@example.org\nSubject: Offer\nAttached: offer ü.txt (6 bytes, hash)\n\n${LETTER.body}`,
    );
    write(root, { "offer ü.txt": "90,000" });
    const [again] = (await harness.approve(asked.id)).waiting;
    expect([again.text, received]).toEqual([expect.stringContaining("lapsed"), []]);
    expect((await harness.approve(again.id)).status).toBe("done");
    expect(received).toMatchObject([
      { recipients: [LETTER.to], subject: "Offer", secure: true, attachments: [{ filename: "offer ü.txt" }] },
    ]);
    expect(received[0].text.trim()).toBe(LETTER.body);
    expect(Buffer.from(received[0].attachments[0].content).toString()).toBe("90,000");
  });

  test("answers to Reply-To, and asks before it answers an automatic reply, whatever the rules allow", async () => {
    const files = {
      ...calling("Send", { body: "Thanks." }, "for-each: inbox/*"),
      "inbox/a.eml": application(1, { "Reply-To": "Ada <ada@example.net>" }),
      "inbox/b.eml": application(2, { "Auto-Submitted": "auto-replied" }),
    };
    const { harness, received } = await sending(files, ALLOWED);
    expect((await harness.run()).items.map(({ status }) => status)).toEqual(["done", "waiting"]);
    expect(received).toMatchObject([{ recipients: ["ada@example.net"] }]);
  });

  test("answers the item's sender in its thread, and that message's headers add nothing", async () => {
    const message = application(1, {
      Subject: "=?utf-8?Q?RE:_Hi=0D=0ABcc:_x@example.net?=",
      References: "<first@example.org>",
    });
    const files = { ...calling("Send", { body: "Thanks." }, "for-each: inbox/*"), "inbox/a.eml": message };
    const { harness, received } = await sending(files, ALLOWED);
    await harness.run();
    expect(received).toMatchObject([
      {
        recipients: ["a1@example.org"],
        subject: "Re: Hi Bcc: x@example.net",
        inReplyTo: "<m1@example.org>",
        references: "<first@example.org> <m1@example.org>",
      },
    ]);
    expect(received[0].source.toString()).toContain("Auto-Submitted: auto-replied");
  });

  test("attaches only what Read could read", async () => {
    const paths = [".env", "docs/secret.txt", "docs/link", "other.txt", "docs/none.txt", "docs/guarded.txt"];
    const { harness, root, received, told } = await sending(
      { "docs/secret.txt": "a", "docs/guarded.txt": "b", "other.txt": "c" },
      `tools: [Send]\nbind: { Read: { root: docs } }\npermissions: { allow: [Send], deny: [Read(docs/secret.txt)], ask: [Read(docs/guarded.txt)] }`,
      { model: inTurn(calls(...paths.map((attach) => ["Send", { ...LETTER, attach }])), "Done.") },
    );
    symlinkSync("../other.txt", join(root, "docs/link"));
    const [asked] = (await harness.ask("Go.")).waiting;
    expect(asked.text).toContain("Attached: docs/guarded.txt");
    await harness.reject(asked.id);
    expect(told()).toEqual(
      ["protected", "forbids", "outside docs", "There is no", "There is no", "rejected"].map((part) =>
        expect.stringContaining(part),
      ),
    );
    expect(received).toEqual([]);
  });

  test("names the recipients that the server rejects, and fails if that is all of them", async () => {
    const to = [
      ["ada@example.org", "nobody@example.org"],
      "nobody@example.org",
      "a@example.org, b@example.org",
    ];
    const model = inTurn(calls(...to.map((each) => ["Send", { ...LETTER, to: each }])), "Done.");
    const { harness, told, received } = await sending({}, `tools: [Send]\n${ALLOWED}`, { model });
    await harness.ask("Go.");
    expect(told()).toEqual([
      expect.stringMatching(
        /^Sent to 1 of 2 recipients. The server rejected nobody@example.org \(550 No such user/,
      ),
      expect.stringMatching(/Nothing was sent. .* rejected nobody@example.org \(550/),
      expect.stringContaining("is not one address"),
    ]);
    expect(received.map(({ recipients }) => recipients)).toEqual([["ada@example.org"]]);
  });

  test("a connection that is cut before the message is tried again, and a refusal is a plain failure", async () => {
    const taken = () => Object.assign(new Error("Looks like spam"), { responseCode: 554 });
    const { harness, proxy, received } = await sending(calling("Send", LETTER), ALLOWED, {
      ...{ taken, hideSTARTTLS: true, allowInsecureAuth: true },
    });
    proxy.hear = (said) => said.includes("RCPT") && proxy.connections === 1 && proxy.cut();
    const { error, run } = await harness.run();
    expect(error).toMatch(/Nothing was sent. .* refused the message \(554 Looks like spam/);
    expect([proxy.connections, received.length]).toEqual([2, 1]);
    expect((await harness.resume(run)).waiting).toEqual([]);
  });

  test("a connection that is lost after the message leaves the outcome unknown, and only a person can repeat it", async () => {
    let cuts = 1;
    const { harness, received } = await sending(calling("Send", LETTER), ALLOWED, {
      cutAfterData: () => cuts-- > 0,
    });
    const { status, error, run } = await harness.run();
    expect([status, error]).toEqual(["blocked", expect.stringContaining("unknown whether it took effect")]);
    const [asked] = (await harness.resume(run)).waiting;
    expect([asked.text, received.length]).toEqual([expect.stringContaining("may have arrived"), 1]);
    expect([(await harness.approve(asked.id)).status, received.length]).toEqual(["done", 2]);
  });

  test("an agent that repeats a call whose outcome is unknown is stopped by an approval", async () => {
    const model = inTurn(calls(["Send", LETTER]), calls(["Send", { ...LETTER, body: "Again." }]), "Done.");
    const { harness, received, told } = await sending({}, `tools: [Send]\n${ALLOWED}`, {
      model,
      cutAfterData: () => true,
    });
    const [asked] = (await harness.ask("Go.")).waiting;
    expect(told()).toEqual([expect.stringContaining("outcome is unknown")]);
    expect([(await harness.reject(asked.id)).status, received.length]).toEqual(["done", 1]);
  });

  test("a stage that is done again does not send its message again", async () => {
    const { harness, received } = await sending(
      calling("Send", LETTER, "checks: [{ matches: never }]"),
      ALLOWED,
    );
    const { run } = await harness.run();
    expect([(await harness.resume(run)).status, received.length]).toEqual(["blocked", 1]);
  });
});

describe("Draft, with no mailbox", () => {
  test("needs no rule, waits for the file that it attaches, and makes one file that opens as a draft", async () => {
    const draft = ["Draft", { ...LETTER, attach: ["a.txt"] }];
    const model = inTurn(calls(["Write", { file_path: "a.txt", content: "A" }], draft, draft), "Done.");
    const { harness, root } = await acting({
      model,
      keys: "tools: [Write, Draft]\npermissions: { allow: [Write] }",
    });
    await harness.ask("Go.");
    const names = readdirSync(join(root, "drafts"));
    expect(names).toEqual([expect.stringMatching(/^ada@example.org-\w{8}\.eml$/)]);
    const source = readFileSync(join(root, "drafts", names[0]), "utf8");
    expect(source).toMatch(/^X-Unsent: 1\r$/m);
    expect(await PostalMime.parse(source)).toMatchObject({
      subject: "Offer",
      attachments: [{ filename: "a.txt" }],
    });
  });

  test("obeys a rule against writing there", async () => {
    const { harness } = await mocked(
      calling("Draft", LETTER),
      () => "",
      "permissions: { deny: [Edit(drafts/**)] }",
    );
    expect((await harness.run()).error).toContain("deny: Edit(drafts/**)");
  });
});

test("an agent that lists no tools has neither", async () => {
  const { harness, requests } = await sending({});
  await harness.ask("Go.");
  const offered = requests[0].body.tools.map((tool) => tool.function.name);
  expect([offered.includes("Read"), offered.includes("Send"), offered.includes("Draft")]).toEqual([
    true,
    false,
    false,
  ]);
});

test("a harness's own tool or agent of such a name takes its place", async () => {
  const files = {
    ...calling("Send", { text: "Hello" }),
    "agents/Draft.md": front("description: Drafts.\ntools: []", "Be DRAFTER."),
  };
  const model = ({ text, turn }) =>
    text.includes("DRAFTER") ? "Drafted." : turn === 0 ? calls(["Draft", { prompt: "Go." }]) : "Done.";
  const own = defineTool({ name: "Send", description: "Posts.", run: ({ text }) => `Posted ${text}.` });
  const { harness, requests } = await acting({ files, model, keys: "tools: [Draft]", tools: [own] });
  expect((await harness.check()).problems).toEqual([]);
  expect((await harness.run()).output).toBe("Posted Hello.");
  await harness.ask("Go.");
  expect(requests.at(-1).text).toContain("Drafted.");
});

test("an eval sees what would be drafted and sent, and reaches no server", async () => {
  const job = front(
    "description: Answers.",
    stage("write", "attempts: 1", "Write.") +
      ["Draft", "Send"]
        .map((tool) =>
          stage(
            tool.toLowerCase(),
            `tool: ${tool}\nargs: { to: a@example.org, subject: Hi, body: "{{ stages.write }}" }`,
          ),
        )
        .join(""),
  );
  const expecting = (body) =>
    front(`answers: [approve]\nexpect: { draft.body: ${body}, send.body: ${body} }`);
  const proxy = await startProxy((await startSmtp()).port);
  const { harness } = await mocked(
    { "jobs/j.md": job, "evals/j/right.md": expecting("Welcome."), "evals/j/wrong.md": expecting("Sorry.") },
    () => "Welcome.",
    `tools: []\n${mailKeys({ imap: proxy.port, smtp: proxy.port })}`,
  );
  const { output } = await harness.eval("j", { repeats: 1 });
  expect([output.cases.map(({ passed }) => passed), proxy.connections]).toEqual([[1, 0], 0]);
});

test("no text adds a header or a recipient", async () => {
  const pieces = [
    "a@example.org",
    "Bcc: x@example.net",
    "=?utf-8?Q?=0D=0A?=",
    "Ada",
    ...'\r\n\0\u2028,;:<>"()\\ %é',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((parts) => parts.join(""));
  const to = fc
    .tuple(text, fc.constantFrom("<b@example.org>", "b@example.org", ""))
    .map((parts) => parts.join(""));
  const HEADERS = "from to subject in-reply-to references message-id date mime-version content-type".split(
    " ",
  );
  let composed = 0;
  await fc.assert(
    fc.asyncProperty(to, text, text, text, async (written, subject, id, name) => {
      const recipients = await (async () => recipientsOf([written]))().catch(() => ["c@example.org"]);
      if (recipients[0] !== "c@example.org") composed++;
      const thread = threadOf({ id: `<${id}>`, references: [id, `<${name}>`] });
      const attachments = [{ name: oneLine(name) || "a", bytes: Buffer.from("A") }];
      const letter = { to: recipients, subject: oneLine(subject), body: subject, attachments, thread };
      const parsed = await PostalMime.parse(await compose(letter, "<a@example.com>", {}));
      expect(parsed.headers.filter(({ key }) => !HEADERS.includes(key))).toEqual([]);
      expect([parsed.to.length, parsed.to[0].address, parsed.attachments.length]).toEqual([
        1,
        recipients[0],
        1,
      ]);
      expect(parsed.subject ?? "").toBe(letter.subject);
    }),
    { seed: 14, numRuns: 300 },
  );
  expect(composed).toBeGreaterThan(20);
});
