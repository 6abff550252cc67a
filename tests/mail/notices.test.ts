import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setClock } from "../serve/support.ts";
import { startPitwall } from "../support/cli.ts";
import { front, inbox, mocked, open } from "../support/harness.ts";
import { ENV, mailKeys, startProxy, startSmtp } from "../support/mail-servers.ts";

async function notifying(to, taken) {
  const smtp = await startSmtp({ taken });
  const proxy = await startProxy(smtp.port);
  const files = {
    ...{ ...ENV, ...inbox(2), "context/report.md": "Read: {{ items | size }}" },
    "jobs/j.md": front(
      "for-each: inbox/*\nreport: { template: context/report.md, to: reports/today.md }",
      "Go.",
    ),
  };
  const keys = `tools: []\n${mailKeys({ smtp: proxy.port })}notify: [{ events: [done], mail: [${to}] }]`;
  const { root } = await mocked(files, () => "Fine.", keys);
  const told = [];
  const harness = await open(root, { onEvent: ({ type, text }) => type === "notice" && told.push(text) });
  return { root, harness, told, proxy, received: smtp.received };
}

test("a notice has the report attached, and a recipient whom the server rejects is named", async () => {
  const { root, harness, received, told } = await notifying("team@example.com, nobody@example.com");
  await harness.run();
  expect(received).toMatchObject([
    {
      recipients: ["team@example.com"],
      subject: expect.stringContaining("The job j is done. Items: 2 done."),
      attachments: [{ filename: "today.md" }],
    },
  ]);
  expect(Buffer.from(received[0].attachments[0].content)).toEqual(
    readFileSync(join(root, "reports/today.md")),
  );
  expect(told).toEqual([expect.stringContaining("was rejected for nobody@example.com (550")]);
});

test("a notice that the server puts off is sent again", async () => {
  const replies = [Object.assign(new Error("Try later"), { responseCode: 451 })];
  const { harness, received, told } = await notifying("team@example.com", () => replies.shift());
  await harness.run();
  expect([received.length, told]).toEqual([2, []]);
});

test.each(["the connection is cut", "the process is killed"])(
  "if %s just after the server took a notice, it is not sent again, and the user is told",
  async (fault) => {
    let strike = () => proxy.cut();
    const { root, harness, received, told, proxy } = await notifying("team@example.com", () => strike());
    if (fault.includes("killed")) {
      const { child, ended } = startPitwall(root, ["run"]);
      strike = () => child.kill("SIGKILL") && ended.then(() => {});
      await ended;
    } else {
      await harness.run();
    }
    for (const _ of [1, 2]) {
      setClock(Date.now() + 3_600_000);
      await harness.runDue();
    }
    expect([received.length, told]).toEqual([1, [expect.stringContaining("is not sent again")]]);
  },
);
