import { readdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { receiver, rounds, setClock } from "../serve/support.ts";
import { PROJECT, start } from "../support/cli.ts";
import { front, mocked, numberOf, open } from "../support/harness.ts";
import {
  application,
  ENV,
  mailKeys,
  needsDovecot,
  startDovecot,
  startProxy,
  startSmtp,
} from "../support/mail-servers.ts";

const BODY = "BODY.PEEK[]";

describe.skipIf(needsDovecot())("a mailbox as a source", () => {
  let dovecot;
  beforeAll(async () => {
    dovecot = await startDovecot();
    return dovecot.stop;
  });
  afterAll(() => vi.useRealTimers());

  /** `taken` gives the number of each item that the model has seen. */
  async function watching(messages, { source = "mailbox: INBOX", job = "", keys = "", smtp, model } = {}) {
    const [account, proxy] = [await dovecot.account(), await startProxy(dovecot.port)];
    const deliver = (message, ...more) => account.client.append("INBOX", message, ...more);
    for (const message of messages) await deliver(message);
    const files = { ...ENV, "jobs/j.md": front(`for-each: { ${source} }\n${job}`, "Read it.") };
    const settings = `tools: []\n${mailKeys({ user: account.user, imap: proxy.port, smtp })}${keys}`;
    const made = await mocked(files, model ?? (() => "Read."), settings);
    return { ...made, ...account, proxy, deliver, taken: () => made.requests.map(numberOf) };
  }
  const count = (text, part) => text.split(part).length - 1;

  test("each message is taken once, and nothing in the mailbox changes, not even \\Recent", async () => {
    const { harness, messages, deliver, proxy, taken, root } = await watching([application(1)]);
    await deliver(application(2), ["\\Flagged"]);
    const before = await messages("INBOX");
    expect(before.map(({ flags }) => flags)).toEqual([["\\Recent"], ["\\Flagged", "\\Recent"]]);
    const { status, items } = await harness.run();
    expect([status, items[0].key]).toEqual(["done", expect.stringMatching(/^INBOX\/a1@example.org \w{8}$/)]);
    expect(await messages("INBOX")).toEqual(before);

    proxy.said = "";
    expect((await (await open(root)).run()).items).toEqual([]);
    expect([taken(), proxy.said.includes("EXAMINE"), proxy.said.includes(BODY)]).toEqual([
      [1, 2],
      true,
      false,
    ]);
  });

  test("a message that is moved out and back, or into a mailbox made anew, is not taken again", async () => {
    const { harness, client, taken } = await watching([], { source: "mailbox: Jobs" });
    const bare = (number) => application(1, { "Message-ID": null }, `Item number ${number}.`);
    await client.mailboxCreate("Jobs");
    for (const message of [application(1), bare(2), bare(3)]) await client.append("Jobs", message);
    await harness.run();
    for (const [from, to] of [
      ["Jobs", "INBOX"],
      ["INBOX", "Jobs"],
    ]) {
      await client.mailboxOpen(from);
      await client.messageMove("1:*", to);
      expect((await harness.run()).items).toEqual([]);
    }
    await client.mailboxDelete("Jobs");
    await client.mailboxCreate("Jobs");
    for (const message of [application(4), bare(3), application(1), application(5)])
      await client.append("Jobs", message);
    await harness.run();
    expect(taken()).toEqual([1, 2, 3, 4, 5]);
  });

  test("when the mailbox is numbered anew between listing and fetching, a gone message is left and the others are found", async () => {
    const made = await watching([], {
      source: "mailbox: Jobs",
      async model(request) {
        if (numberOf(request) !== 1) return "Read.";
        await made.client.mailboxDelete("Jobs");
        await made.client.mailboxCreate("Jobs");
        for (const number of [4, 3]) await made.client.append("Jobs", application(number));
        return "Read.";
      },
    });
    await made.client.mailboxCreate("Jobs");
    for (const number of [1, 2, 3, 4]) await made.client.append("Jobs", application(number));
    const { status, items } = await made.harness.run();
    expect([status, made.taken()]).toEqual(["done", [1, 3, 4]]);
    expect(items.map(({ key }) => key.slice(5, 7))).toEqual(["a1", "a3", "a4"]);
    await made.client.append("Jobs", application(2));
    await made.harness.run();
    expect(made.taken()).toEqual([1, 3, 4, 2]);
  });

  test("a message that is expunged just before its fetch blocks nothing", async () => {
    const { harness, client, proxy, taken } = await watching([application(1), application(2)]);
    proxy.hear = async (said) => {
      if (!said.includes(BODY)) return;
      proxy.hear = () => {};
      await client.mailboxOpen("INBOX");
      await client.messageDelete("1");
    };
    const { status, items } = await harness.run();
    expect([status, items.length, taken()]).toEqual(["done", 1, [2]]);
  });

  test("messages that share a Message-ID are two items unless they are copies, and a doubtful copy is named", async () => {
    const id = { "Message-ID": "<form@example.org>", From: "form@example.org" };
    const { root, taken } = await watching([
      application(1, id),
      application(1, id),
      application(2, { ...id, Date: "Tue, 05 Jan 2027 09:00:00 +0000" }),
      application(3, { ...id, From: "other@example.org" }),
      application(44, id),
    ]);
    const notices = [];
    await (await open(root, { onEvent: ({ text, type }) => type === "notice" && notices.push(text) })).run();
    expect(taken()).toEqual([1, 2, 3]);
    expect(notices).toEqual([
      expect.stringMatching(/only the first is taken: INBOX\/form@example.org \w+\.$/),
    ]);
  });

  test("since is the day of arrival in the job's time zone, and subject is matched decoded", async () => {
    const source = "mailbox: INBOX, since: 2020-01-04, subject: /bewerbung für/i";
    const { harness, deliver, taken } = await watching([], { source, job: "timezone: Asia/Tokyo" });
    const Subject = "=?iso-8859-1?Q?Bewerbung_f=FCr_Sales?=";
    await deliver(application(1, { Subject }), [], new Date("2020-01-03T14:59:00Z"));
    await deliver(application(2, { Subject }), [], new Date("2020-01-03T15:01:00Z"));
    await deliver(application(3));
    await harness.run();
    expect(taken()).toEqual([2]);
  });

  test("a message over the limit is blocked without being downloaded", async () => {
    const { harness, maildir, proxy, messages } = await watching([]);
    await messages("INBOX");
    const file = join(maildir, "new", `1.large,S=${51 * 2 ** 20},W=${51 * 2 ** 20}`);
    writeFileSync(file, application(1));
    truncateSync(file, 51 * 2 ** 20);
    const [item] = (await harness.run()).items;
    expect([item.status, item.error]).toEqual(["blocked", expect.stringContaining("the limit is 50 MB")]);
    expect([proxy.said.includes(BODY), readdirSync(join(maildir, "new")).length]).toEqual([false, 1]);
  });

  test("a misspelt mailbox lists those that exist", async () => {
    const { harness } = await watching([], { source: "mailbox: Unsnet" });
    const { status, error } = await harness.run();
    expect([status, error]).toEqual([
      "failed",
      'There is no mailbox "Unsnet". Did you mean "Unsent"? The account has: INBOX, Unsent.',
    ]);
  });

  test("a fetch that is cut is tried again, and one that keeps failing leaves its message new for the watch", async () => {
    setClock(Date.now());
    const { root, proxy, taken, harness } = await watching(
      [1, 2, 3].map((n) => application(n)),
      { job: "watch: true" },
    );
    let fetches = 0;
    proxy.hear = (said) => said.includes(BODY) && ++fetches !== 2 && proxy.cut();
    const { turn } = rounds(root);
    await turn();
    expect([taken(), fetches]).toEqual([[1], 6]);
    expect(await harness.runs()).toMatchObject([
      { status: "failed", error: expect.stringContaining("broke off") },
    ]);
    proxy.hear = () => {};
    setClock(Date.now() + 10_000);
    await turn();
    expect([taken(), (await harness.runs()).map(({ status }) => status)]).toEqual([[1, 2, 3], ["done"]]);
  });

  test("an idle watch signs in once, and sends one command every five seconds", async () => {
    setClock(Date.now());
    const { root, proxy, deliver, taken } = await watching([application(1)], { job: "watch: true" });
    const { turn } = rounds(root);
    await turn();
    proxy.said = "";
    for (let second = 1; second <= 14; second++) {
      setClock(Date.now() + 1000);
      await turn();
    }
    expect(proxy.said.replace(/^\w+ /gm, "")).toBe("EXAMINE INBOX\r\n".repeat(2));
    await deliver(application(2));
    setClock(Date.now() + 1000);
    await turn();
    expect([taken(), proxy.connections, count(proxy.said, BODY)]).toEqual([[1, 2], 1, 1]);
  });

  test("a server that hangs holds up neither the rounds nor the closing", async () => {
    const { root, proxy } = await watching([], { job: "watch: true" });
    proxy.hear = () => new Promise(() => {});
    const { round, idle, runtime, notices } = rounds(root);
    await round();
    await vi.waitFor(() => expect(proxy.said).not.toBe(""));
    await round();
    await runtime.close();
    await idle();
    expect([proxy.connections, notices]).toEqual([1, []]);
  });

  test("a watch that cannot look does so ever less often, and people are told once", async () => {
    setClock(Date.now());
    const { url, bodies } = await receiver();
    const options = { source: "mailbox: Gone", job: "watch: true", keys: `notify: [{ webhook: "${url}" }]` };
    const { root, proxy, harness } = await watching([], options);
    const { turn, notices } = rounds(root);
    for (let step = 0; step < 40; step++) {
      await turn();
      setClock(Date.now() + 5000);
    }
    expect([count(proxy.said, "EXAMINE"), await harness.runs()]).toEqual([5, []]);
    expect(notices).toEqual([
      expect.stringContaining('The job j could not start. There is no mailbox "Gone"'),
    ]);
    expect(bodies).toEqual([{ text: expect.stringContaining("could not start") }]);
  });

  test("Pitwall's own notices and replies, and automatic answers to a notice, start no further run", async () => {
    const smtp = await startSmtp({ taken: ({ source }) => made.deliver(source).then(() => {}) });
    const made = await watching([], {
      smtp: smtp.port,
      job: "watch: true\ntool: Send\nargs: { body: Thanks. }",
      keys: "permissions: { allow: [Send] }\nnotify: [{ events: [done], mail: hiring@example.com }]",
    });
    await made.deliver(application(1, { From: made.user }));
    expect((await made.harness.runDue({ new: true })).runs).toMatchObject([{ status: "done" }]);
    const [, notice] = smtp.received;
    await made.deliver(application(2, { "Auto-Submitted": "auto-replied", "In-Reply-To": notice.messageId }));
    await made.deliver(application(3, { "Content-Type": "multipart/report; boundary=b" }, notice.source));
    expect((await made.harness.runDue()).runs).toEqual([]);
    expect([smtp.received.length, (await made.messages("INBOX")).length]).toEqual([2, 5]);
  });

  test("a program that never closes its harness still ends at once", async () => {
    const { root } = await watching([application(1)]);
    const program = `const { openHarness } = await import("${PROJECT}dist/library/index.js");
      console.log((await (await openHarness(".")).run()).status);
      setTimeout(() => console.log("Still here."), 15_000).unref();`;
    const { stdout } = await start(process.execPath, ["--input-type=module", "-e", program], { cwd: root })
      .ended;
    expect(stdout).toBe("done\n");
  });
});
