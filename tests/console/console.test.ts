import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scoring, screening, serveCommand, served } from "../serve/support.ts";
import { pitwall } from "../support/cli.ts";
import { write } from "../support/folder.ts";
import { front, mocked, RESUME, RUBRIC, scorecard } from "../support/harness.ts";
import { writing } from "../support/pipeline.ts";
import { needs } from "../support/programs.ts";
import { loopback } from "../support/wire.ts";
import { faultsOf, press, tabTo, visit } from "./browser.ts";

const RULE = "Count a quota only where its size is given.";
const { "inbox/ada.txt": _ada, ...EMPTY } = { ...screening(), "inbox/.keep": "" };
const seen = (page, text) => page.getByText(text).first().waitFor();

describe.skipIf(needs("chromium"))("the console", () => {
  test("by keyboard, a person watches a dropped resume run, follows a quote, disagrees and accepts the proposal", async () => {
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    const { root, harness } = await mocked(EMPTY, async ({ system }) => {
      await held;
      if (system.includes("A person disagrees"))
        return { json: { cause: "Any figure counts.", rule: RULE, should: { "screen.verdict": "maybe" } } };
      return { json: system.includes(RULE) ? scorecard([], 1) : scorecard() };
    });
    const { url } = await serveCommand(root);
    const { page } = await visit(
      (await pitwall(root, "token", "add", "Mira", "--role", "decide", "--json")).json.link,
    );
    await seen(page, "No results yet");
    expect(page.url()).toBe(`${url}/#/`);

    const text = `${"A line before.\n".repeat(80)}${RESUME.replace("of quota", "of\n  quota")}`;
    const dataTransfer = await page.evaluateHandle((content) => {
      const data = new DataTransfer();
      data.items.add(new File([content], "Ada Okafor.txt"));
      return data;
    }, text);
    await page.getByRole("form", { name: "Run this job" }).dispatchEvent("drop", { dataTransfer });
    const row = page.getByRole("row", { name: /Ada Okafor.txt/ });
    await row.getByText("running").waitFor();
    release();
    await row.getByText("done").waitFor();

    await press(page, "link", "Ada Okafor.txt");
    await press(page, "button", /Closed 120%/);
    const mark = page.locator("mark.shown");
    expect(await mark.textContent()).toBe("Closed 120% of\n  quota in 2025");
    await expect.poll(async () => (await mark.boundingBox()).y).toBeLessThan(800);

    await tabTo(page, page.getByLabel("Note"));
    await page.keyboard.type("No size is given.");
    await press(page, "button", "Maybe");
    await seen(page, /by Mira on .*No size is given/);
    await press(page, "button", "I disagree");
    await tabTo(page, page.getByLabel(/What should the verdict be/));
    await page.keyboard.type("Maybe: a quota needs a size.");
    await press(page, "button", "Propose a rule");
    await page.getByRole("link", { name: "Inbox 1" }).click();
    await page.getByRole("heading", { name: "Inbox" }).waitFor();
    await seen(page, "shortlist → maybe");
    expect(await page.locator(".diff .added").allTextContents()).toContain(`+- ${RULE}\n`);
    expect(existsSync(join(root, "knowledge"))).toBe(false);
    await press(page, "button", "Accept");
    await seen(page, "Nothing waits for you");
    expect(readFileSync(join(root, "knowledge/jobs/screen.md"), "utf8")).toContain(RULE);

    await page.getByRole("link", { name: "Screen" }).click();
    await press(page, "button", "Score them again");
    await row.getByText("Timeline").waitFor();
    await expect
      .poll(async () => (await harness.results()).results, { timeout: 20_000 })
      .toMatchObject([{ verdict: "maybe", outdated: false, decision: { by: "Mira" } }]);
  });

  test("a person approves a paused tool call in the chat, and a reader cannot", async () => {
    const { root, harness } = await mocked(
      {},
      ({ turn }) => (turn === 0 ? writing("draft.md", "Dear Ada,\n") : "It is written."),
      "tools: [Write]",
    );
    const { link, url, tokenFor } = await served(root);
    const { page } = await visit(link);
    await page.getByLabel("Message").fill("Write a draft.");
    await page.keyboard.press("Enter");
    await seen(page, "+Dear Ada,");

    const reader = (await visit(`${url}/#/inbox`)).page;
    await reader.getByLabel("Link or token").fill(await tokenFor("Reader", "read"));
    await reader.keyboard.press("Enter");
    await seen(reader, "+Dear Ada,");
    expect([
      await reader.getByRole("button", { name: "Approve" }).count(),
      existsSync(join(root, "draft.md")),
    ]).toEqual([0, false]);

    await page.getByRole("button", { name: "Approve" }).click();
    await seen(page, "It is written.");
    await seen(reader, "Nothing waits for you");
    expect(readFileSync(join(root, "draft.md"), "utf8")).toBe("Dear Ada,\n");
    await pitwall(root, "token", "revoke", "Reader");
    await reader.getByRole("heading", { name: "Sign in" }).waitFor();
    expect(await harness.inbox()).toEqual([]);
  });

  test("markup in a resume, a file's name or a reply stays text, and loads nothing", async () => {
    const markup = '<img src="loaded.png"><script>document.title = "run"</script> ![x](loaded.png)';
    const name = "<img src=loaded.png>.txt";
    const files = { ...EMPTY, [`inbox/${name}`]: `${RESUME}${markup}` };
    const { root, harness } = await mocked(files, ({ schema }) =>
      schema ? { json: scorecard(undefined, 5, markup) } : markup,
    );
    const [{ run }] = (await harness.run()).items;
    const { link, url } = await served(root);
    const { page, asked } = await visit(link);
    await seen(page, name);
    await page.goto(`${url}/#/results/${run}`);
    await seen(page, markup);
    // A document's text is set with the words of its links, and without their addresses.
    await seen(page.getByRole("region", { name: "Source" }), markup.replace("[x](loaded.png)", "x"));
    expect(await page.locator("main img, main script").count()).toBe(0);
    await page.goto(`${url}/#/chat`);
    await page.getByLabel("Message").fill("Hello.");
    await page.keyboard.press("Enter");
    await seen(page, markup.replace("![x](loaded.png)", "[picture: x]"));
    expect([
      await page.locator("main img, main script").count(),
      asked.filter((each) => each.includes("loaded.png")),
    ]).toEqual([0, []]);
  });

  test("a chat stays with its person, whichever way the next one signs in, and in every tab", async () => {
    const { root } = await mocked({}, () => "Noted.");
    const { url, tokenFor } = await served(root);
    const linkFor = async (name) => `${url}/#token=${await tokenFor(name, "run")}`;
    const { page } = await visit(await linkFor("Ada"));
    const say = async (tab, text) => {
      await tab.getByLabel("Message").fill(text);
      await tab.keyboard.press("Enter");
      await seen(tab, "Noted.");
    };
    await say(page, "Ada's secret.");
    await page.goto(await linkFor("Ada"));
    await page.reload();
    await seen(page, "Ada's secret.");

    const other = await page.context().newPage();
    await other.goto(`${url}/#/runs`);
    await seen(other, "Ada, may run");
    await page.getByRole("button", { name: "Sign out" }).click();
    await other.getByRole("heading", { name: "Sign in" }).waitFor();
    await other.waitForURL(`${url}/#/`);
    expect(await page.evaluate(() => Object.keys(localStorage))).toEqual([]);

    await page.goto(await linkFor("Bo"));
    for (const tab of [page, other]) await seen(tab, "Ask the harness");
    for (const tab of [page, other]) await say(tab, "Bo's secret.");
    await page.goto(await linkFor("Cy"));
    for (const tab of [page, other]) {
      await seen(tab, "Cy, may run");
      await seen(tab, "Ask the harness");
    }
  });

  test("a page of another site cannot act through the browser of someone who is signed in", async () => {
    const { root, harness } = await mocked({ "jobs/gate.md": front("approval: Ship it?") }, () => "");
    const [{ id }] = (await harness.run()).waiting;
    const { link, url } = await served(root);
    const { page } = await visit(link);
    await seen(page, "Inbox");
    const target = `${url}/api/inbox/${id}/approve`;
    const other = await page.context().newPage();
    await other.goto(
      await loopback((_, response) =>
        response
          .writeHead(200, { "content-type": "text/html" })
          .end(`<iframe src="${url}/#/inbox"></iframe><form method="post" action="${target}"></form>`),
      ),
    );
    expect(await other.frames()[1].getByRole("button").filter({ hasText: "Approve" }).count()).toBe(0);
    const [refused] = await Promise.all([
      other.waitForResponse(target),
      other.evaluate(() => document.forms[0].submit()),
    ]);
    expect([refused.status(), (await harness.inbox()).length]).toEqual([403, 1]);
  });

  test.each([
    ["a desk, light", { colorScheme: "light" }],
    ["a phone, dark", { colorScheme: "dark", viewport: { width: 375, height: 740 } }],
  ])(
    "axe finds no serious fault on any page, empty or full, at %s",
    async (_, options) => {
      const files = {
        ...EMPTY,
        "jobs/gate.md": front("approval: Ship it?\ninputs: { urgent: { type: boolean, default: false } }"),
      };
      const { root, harness } = await mocked(files, scoring);
      const { link, url } = await served(root);
      const { page } = await visit(url, options);
      await seen(page, "Link or token");
      expect(await faultsOf(page)).toEqual([]);
      await page.goto(link);
      await page.getByRole("navigation", { name: "Main" }).waitFor();
      async function look(pages) {
        for (const [hash, text] of Object.entries(pages)) {
          await page.goto(`${url}/#/${hash}`);
          await page.locator("main").getByText(text).first().waitFor();
          expect(await faultsOf(page), hash).toEqual([]);
        }
      }
      await look({
        inbox: "Nothing waits",
        "jobs/screen": "No results",
        "jobs/screen/trends": "No trend",
        runs: "Nothing has run",
        chat: "Ask the harness",
      });
      write(root, { "inbox/ada.txt": RESUME, "inbox/scan.png": "?" });
      const { run, items } = await harness.run("screen");
      await harness.run("gate");
      write(root, { "context/rubric.md": RUBRIC.replace("some", "a little") });
      await look({
        inbox: "Ship it?",
        "jobs/screen": "older rubric",
        "jobs/screen/trends": "Mean total",
        "jobs/gate": "Urgent",
        [`results/${items[0].run}`]: "Figures.",
        runs: "blocked",
        [`runs/${run}`]: "scan.png",
        [`runs/${items[0].run}`]: "Checked by code",
        harness: "Versions",
      });
    },
    120_000,
  );
});
