// The pages for runs, the inbox and chat.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { spend } from "../../web/words.ts";
import { scoring, screening, served, setClock } from "../serve/support.ts";
import { write } from "../support/folder.ts";
import { front, inbox, mocked, stage } from "../support/harness.ts";
import { needs } from "../support/programs.ts";
import { ENDING, isEnding, lastOf } from "../support/talk.ts";
import { faultsOf, visit } from "./browser.ts";

const PHONE = { colorScheme: "dark", viewport: { width: 375, height: 740 } };
const seen = (page, text) => page.getByText(text).first().waitFor();
const button = (within, name) => within.getByRole("button", { name, exact: true });
const look = async (page) => expect(await faultsOf(page)).toEqual([]);

async function say(page, text) {
  await page.getByLabel("Message").fill(text);
  // A click waits until the last reply has ended.
  await button(page, "Send").click();
  await page.locator(".bubble.mine", { hasText: text }).waitFor();
}

test("a cost names the models that it leaves out", () => {
  expect(spend({ input: 100, output: 20, usd: 0.5 }, ["lab/m"])).toBe(
    "120 tokens, $0.50 without lab/m (price not known)",
  );
});

describe.skipIf(needs("chromium"))("runs, the inbox and chat", { timeout: 120_000 }, () => {
  test("cards say what they are about and what each button does, and keep what was typed", async () => {
    const stages =
      stage("plan", "attempts: 1", "Plan.") +
      stage("answer", 'writes: "{{ run.id }}.md"', "Answer.") +
      stage("approve", "approval: Send this answer?\nreads: [answer]");
    const { root, harness } = await mocked(
      { "jobs/research.md": front("inputs: { question: text }", stages) },
      (_, number) => `## Finding ${number}\n\nIt is **safe** at low doses.`,
    );
    const runs = [];
    for (const question of ["Is TX-101 toxic?", "Is TX-102 stable?", "Who makes TX-103?"])
      runs.push(await harness.run("research", { input: { question } }));
    const { url, link } = await served(root);
    const { page } = await visit(link);
    await page.getByRole("link", { name: "Inbox" }).click();
    const [toxic, stable, maker] = [/TX-101/, /TX-102/, /TX-103/].map((hasText) =>
      page.getByRole("article").filter({ hasText }),
    );
    await toxic.getByRole("heading", { name: "Finding 1" }).waitFor();
    await button(toxic, "Show the exact text").click();
    await seen(toxic, "It is **safe**");

    await stable.getByRole("textbox").fill("Check the second stu");
    await harness.approve(runs[1].waiting[0].id, { by: "Mira" });
    await seen(stable, "Mira approved this first");
    expect(await stable.getByRole("textbox").inputValue()).toBe("Check the second stu");
    await look(page);
    await button(stable, "Dismiss").click();
    await stable.waitFor({ state: "detached" });

    const warnings = [];
    page.on("dialog", (dialog) => (warnings.push(dialog.message()) > 1 ? dialog.accept() : dialog.dismiss()));
    await button(maker, "Reject and cancel").click();
    expect([warnings, (await harness.show(runs[2].run)).status]).toEqual([
      [expect.stringContaining("for good")],
      "waiting",
    ]);
    await button(maker, "Reject and cancel").click();
    await seen(page, "You rejected and cancelled “Send this answer?”. Research: Who makes TX-103?");

    await page.goto(`${url}/#/runs/${runs[0].run}`);
    await page.getByRole("heading", { name: "Research: Is TX-101 toxic?", level: 1 }).waitFor();
    await toxic.getByLabel("If you reject it").selectOption("answer");
    await button(toxic, "Send back to answer").click();
    await seen(toxic, "Finding 6");
    write(root, { [`${runs[0].run}.md`]: "It is **unsafe**.\n" });
    await button(toxic, "Approve").click();
    await seen(toxic, /had changed since it was shown, so that approval lapsed/);
    await seen(page, "Your last answer does not cover what it asks now.");
    expect(await page.getByText("You approved").count()).toBe(0);
    await look(page);
    await button(toxic, "Approve").click();
    await page
      .locator("section", { hasText: /^Result/ })
      .locator("strong", { hasText: "unsafe" })
      .waitFor();
    await seen(page, /rejected “Send this answer\?”, and sent it back to answer/);
    await seen(page, "price not known");
    await look(page);

    await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Research" }).click();
    const row = page.getByRole("row", { name: /Is TX-101 toxic\?/ });
    await row.getByRole("cell", { name: "It is unsafe." }).waitFor();
  });

  test("a card shows scores and a new file in words, and no receipt stands above the next approval", async () => {
    const stages =
      stage("score", "rubric: context/rubric.md", "Score it.") +
      stage("check", "approval: Is it right?") +
      stage("letter", "writes: letter.md", "Write a letter.");
    const { root, harness } = await mocked(
      { ...screening(), "jobs/screen.md": front("for-each: inbox/*", stages) },
      (request, number) => (request.schema ? scoring(request) : `Letter ${number}.`),
      "tools: []\npermissions: { ask: [Edit(letter.md)] }",
    );
    await harness.run();
    const { url, tokenFor } = await served(root);
    const { page } = await visit(`${url}/#token=${await tokenFor("Mira", "decide")}`, PHONE);
    await page.getByRole("link", { name: "Inbox" }).click();
    const card = page.getByRole("article");
    await seen(card, "Shortlist, 10 in all");
    expect(await card.innerText()).not.toContain('"scores"');
    await look(page);
    await button(card, "Approve").click();
    await seen(card, "New file: letter.md");
    await seen(page, "Your last answer does not cover what it asks now.");
    expect(await page.getByText("You approved").count()).toBe(0);
    await button(card, "Reject").click();
    await seen(card, "+Letter 2.");
    await card.getByRole("link", { name: /ada\.txt/ }).click();
    await seen(page, "Sent back by Mira");
  });

  test("a job's page has its report, its next time and why it cannot start, and a run's page keeps up", async () => {
    const keys =
      'for-each: inbox/*\nschedule: "0 9 * * *"\ntimezone: UTC\nreport: report.md\ntables: { orders: { rows: orders.csv, key: po } }';
    const files = { ...inbox(2), "orders.csv": "po\n1\n", "jobs/sort.md": front(keys, "Sort it.") };
    let answer = { status: 400, message: "The model is down." };
    const { root, harness } = await mocked(files, ({ text }) =>
      text.includes("number 0") ? "Sorted." : answer,
    );
    setClock("2040-01-04T08:00:00Z");
    const { items } = await harness.run();
    const { url, tokenFor } = await served(root);
    const { page } = await visit(`${url}/#token=${await tokenFor("Ada", "run")}`, {
      ...PHONE,
      locale: "en-GB",
      timezoneId: "UTC",
    });
    await seen(page, "Next run: 4 Jan 2040, 09:00");
    await page.getByRole("link", { name: "report.md" }).click();
    const report = page.locator(".markdown");
    await seen(report, "The model is down.");
    await seen(page.getByRole("region", { name: "Totals for each stage" }), "120 tokens");
    await look(page);

    let release;
    answer = new Promise((resolve) => {
      release = resolve;
    });
    await button(page, "Try again from where it stopped").click();
    const item = await page.context().newPage();
    await item.goto(`${url}/#/runs/${items[1].run}`);
    await item.locator(".line", { hasText: /Model.*in progress/ }).waitFor();
    await look(item);
    await item.close();
    setClock("2040-01-04T08:00:10Z");
    release("Sorted at last.");
    await report.getByText("The model is down.").first().waitFor({ state: "detached" });
    await seen(report, "1.txt");

    await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Sort" }).click();
    setClock("2040-01-04T09:00:30Z");
    await seen(page, "nothing was new");
    await seen(page, "Next run: 5 Jan 2040, 09:00");
    rmSync(join(root, "orders.csv"));
    setClock("2040-01-05T09:00:30Z");
    await seen(page, /Sort is due, and cannot start.*orders\.csv/s);
    await seen(page, "A run is due now.");
    await look(page);
    await page.getByRole("link", { name: "Runs", exact: true }).click();
    await seen(page, "Sort: inbox/0.txt and 1 more");
    expect(await page.getByText("Sort: nothing new").count()).toBe(0);
    await page.getByLabel("Show runs that found no new item").check();
    await seen(page, "Sort: nothing new");
    await look(page);
  });

  test("a conversation can be found again and stopped, and outlasts a cut, a crash and its own ending", async () => {
    let isSlow = true;
    const calls = {
      "Find the study.": { tool: "AskUser", args: { question: "Which year?" } },
      "Write a draft.": { tool: "Write", args: { file_path: "draft.md", content: "Dear Ada,\n" } },
    };
    const { root, harness, requests } = await mocked(
      { "jobs/wrap-up.md": "Write the log." },
      (request) => {
        if (isEnding(request)) return "Logged.";
        const said = lastOf(request);
        if (isSlow && said.startsWith("Think")) return { fault: "hang" };
        return calls[said] ? { calls: [calls[said]] } : `Heard: **${said}**`;
      },
      ENDING.replace("[]", "[AskUser, Write]"),
    );
    const server = await served(root);
    const { page } = await visit(`${server.url}/#token=${await server.tokenFor("Ada", "run")}`);
    const heard = (text) => page.locator(".bubble strong", { hasText: text }).waitFor();
    const message = page.getByLabel("Message");
    await message.fill("Half a thou");
    await page.getByRole("link", { name: "Runs" }).click();
    await page.getByRole("link", { name: "Chat" }).click();
    expect(await message.inputValue()).toBe("Half a thou");

    // The message arrives, and the answer to it and all else from the server is lost.
    await page.route("**/api/conversations/**", async (route) => {
      if (route.request().method() === "POST") await route.fetch();
      await route.abort();
    });
    await message.fill("Pay Acme.");
    await button(page, "Send").click();
    await seen(page, "Your message is kept.");
    await page.unrouteAll({ behavior: "wait" });
    await message.press("Enter");
    await expect.poll(() => message.inputValue(), { timeout: 30_000 }).toBe("");
    await heard("Pay Acme.");
    expect(requests).toHaveLength(1);

    await say(page, "Find the study.");
    await page.getByLabel("Your answer").fill("2025.");
    await button(page, "Answer").click();
    await heard("2025.");
    await say(page, "Think hard.");
    await button(page, "Stop this reply").click();
    await seen(page, "Ada cancelled it.");
    await say(page, "Think again.");
    await server.close();
    await served(root, { port: Number(new URL(server.url).port) });
    await seen(page, "This was cut off");
    isSlow = false;
    await button(page, "Try again").click();
    await heard("Think again.");

    await say(page, "Write a draft.");
    await say(page, "Thanks!");
    await seen(page, "Its job wrap-up is done.");
    await seen(page, "+Dear Ada,");
    await look(page);
    const address = page.url();
    await button(page, "New conversation").click();
    await seen(page, "Ask the harness");
    await page.getByRole("link", { name: /Pay Acme.*waiting/ }).click();
    await seen(page, "+Dear Ada,");
    expect([page.url(), address]).toEqual([address, expect.stringMatching(/#\/chat\/console-\d+$/)]);

    const [{ id, run }] = await harness.inbox();
    await page.goto(`${server.url}/#/runs/${run}`);
    await harness.approve(id, { by: "Mira" });
    await seen(page, "Mira approved “Write draft.md”");
    await page.getByRole("heading", { name: "Reply" }).waitFor();
  });

  test("a proposal stays in the chat, and a request for changes shows its failure or the new proposal", async () => {
    const proposal = (content) => ({
      reason: "Keep a note.",
      changes: [{ file_path: "knowledge/acme.md", content }],
    });
    const revisions = [
      { status: 400, message: "The model is down." },
      { json: proposal("Acme pays in 60 days.\n") },
    ];
    const { root } = await mocked(
      {},
      (request) => {
        if (request.system.includes("You revise")) return revisions.shift();
        const calls = [{ tool: "Propose", args: proposal("Acme pays in 30 days.\n") }];
        return lastOf(request) === "Remember it." ? { calls } : "Noted.";
      },
      "tools: [Propose]",
    );
    const { page } = await visit((await served(root)).link, PHONE);
    await say(page, "Remember it.");
    await say(page, "Something else.");
    for (const outcome of [/No new proposal came of it.*The model is down/s, "+Acme pays in 60 days."]) {
      await page.getByLabel("A note, or what should be different").fill("It is 60 days.");
      await button(page, "Ask for changes").click();
      await seen(page, outcome);
      await look(page);
    }
    expect(await page.getByRole("article").count()).toBe(1);
  });
});
