import { describe, expect, onTestFinished, test } from "vitest";
import { startPitwall } from "../support/cli.ts";
import { front, mocked, numberOf, stage } from "../support/harness.ts";
import {
  application,
  ENV,
  mailKeys,
  needsDovecot,
  startDovecot,
  startProxy,
  startSmtp,
} from "../support/mail-servers.ts";

const COUNT = 200;
/** Each message gets a draft, and every tenth also an answer. */
const JOB = front(
  "for-each: { mailbox: INBOX }\nwatch: true\nconcurrency: 4",
  stage("read", "attempts: 1", "Read it.") +
    stage("draft", 'tool: Draft\nargs: { body: "{{ stages.read }}" }') +
    stage("send", 'tool: Send\nargs: { body: "{{ stages.read }}" }\nwhen: item.mail.from contains "0@"'),
);

describe.skipIf(needsDovecot())("while the process is killed and the connection is cut", () => {
  test("each of 200 messages is one item with one draft, the mailbox is unchanged, and no mail goes twice", async () => {
    const dovecot = await startDovecot();
    onTestFinished(dovecot.stop);
    const { user, client, messages } = await dovecot.account();

    // Each fault strikes when an event has happened so many times, so all of them strike on a machine of any speed.
    const faults = {
      list: { 1: "cut", 3: "kill" },
      fetch: { 10: "cut", 25: "kill", 90: "cut", 150: "cut" },
      append: { 15: "cut", 60: "kill", 120: "cut" },
      appended: { 40: "cut", 100: "kill", 170: "cut" },
      model: { 130: "kill" },
      recipient: { 3: "cut" },
      taken: { 6: "kill", 12: "cut" },
    };
    const [seen, struck] = [{}, []];
    let running;
    async function happened(event, proxy) {
      seen[event] = (seen[event] ?? 0) + 1;
      const fault = faults[event][seen[event]];
      if (fault) struck.push(fault);
      if (fault === "cut") proxy.cut();
      if (fault === "kill" && running.child.kill("SIGKILL")) await running.ended;
    }
    const smtp = await startSmtp({
      ...{ hideSTARTTLS: true, allowInsecureAuth: true },
      taken: ({ inReplyTo }) => inReplyTo && happened("taken", toSmtp),
    });
    const [toImap, toSmtp] = [await startProxy(dovecot.port), await startProxy(smtp.port)];
    toSmtp.hear = (said) => said.includes("RCPT TO:<a") && happened("recipient", toSmtp);
    toImap.hear = async (said) => {
      if (said.includes("HEADER.FIELDS")) await happened("list", toImap);
      if (said.includes("BODY.PEEK[]")) await happened("fetch", toImap);
      if (said.includes(" APPEND ")) await happened("append", toImap);
    };
    // The server has stored the draft, and Pitwall never hears of it.
    toImap.hearReply = (said) => said.includes("APPENDUID") && happened("appended", toImap);
    const keys = `tools: []\n${mailKeys({ user, imap: toImap.port, smtp: toSmtp.port })}permissions: { allow: [Send] }
notify: [{ events: [done, blocked], mail: team@example.com }]`;
    const model = (request) => happened("model").then(() => `Answer ${numberOf(request)}.`);
    const { root, harness } = await mocked({ ...ENV, "jobs/j.md": JOB }, model, keys);

    const numbers = Array.from({ length: COUNT }, (_, n) => n + 1);
    const flagsOf = (n) => [[], ["\\Seen"], ["\\Flagged"]][n % 3];
    const arrive = async (batch) => {
      for (const n of batch) await client.append("INBOX", application(n), flagsOf(n));
    };
    const coming = [...numbers];
    await arrive(coming.splice(0, 20));
    for (let isQuiet = false, starts = 0; !isQuiet; ) {
      expect(++starts).toBeLessThan(25);
      const batch = coming.splice(0, 30);
      running = startPitwall(root, ["run", "--due", "--new", "--json"]);
      const [{ json }] = await Promise.all([running.ended, arrive(batch)]);
      isQuiet = batch.length === 0 && json?.runs?.length === 0;
    }
    expect(struck.sort()).toEqual(Object.values(faults).flatMap(Object.values).sort());

    const runs = await Promise.all((await harness.runs({ limit: 100 })).map(({ run }) => harness.show(run)));
    const items = [...new Map(runs.flatMap((run) => run.items).map((item) => [item.run, item])).values()];
    const numberIn = (text) => Number(/\d+/.exec(text)[0]);
    const sorted = (list) => list.sort((a, b) => a - b);
    expect(sorted(items.map(({ key }) => numberIn(key)))).toEqual(numbers);

    expect((await messages("INBOX")).map(({ uid, source, flags }) => ({ uid, source, flags }))).toEqual(
      numbers.map((n) => ({ uid: n, source: application(n), flags: [...flagsOf(n), "\\Recent"].sort() })),
    );

    const drafts = await messages("Unsent");
    expect(sorted(drafts.map(({ text }) => numberIn(text)))).toEqual(numbers);
    for (const draft of drafts) {
      const n = numberIn(draft.text);
      const id = `<m${n}@example.org>`;
      expect(draft).toMatchObject({ inReplyTo: id, references: id, subject: `Re: Application ${n}` });
      expect([draft.to[0].address, draft.flags.includes("\\Draft")]).toEqual([`a${n}@example.org`, true]);
    }

    // An answer that a fault interrupted is in doubt, and blocks its item. Every other answer went exactly once.
    const answered = smtp.received.flatMap(({ inReplyTo }) => (inReplyTo ? numberIn(inReplyTo) : []));
    const inDoubt = items.filter(({ status }) => status !== "done");
    for (const { error } of inDoubt) expect(error).toContain("unknown whether it took effect");
    expect(inDoubt.length).toBeGreaterThanOrEqual(2);
    expect(answered).toEqual([...new Set(answered)]);
    expect(sorted([...new Set([...answered, ...inDoubt.map(({ key }) => numberIn(key))])])).toEqual(
      numbers.filter((n) => n % 10 === 0),
    );
    const notices = smtp.received.filter(({ inReplyTo }) => !inReplyTo).map(({ messageId }) => messageId);
    expect([notices.length > 0, notices]).toEqual([true, [...new Set(notices)]]);
  }, 240_000);
});
