import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { byKey, invoice, invoices, resumes, tickets } from "../results/support.ts";
import { served } from "../serve/support.ts";
import { folder, write } from "../support/folder.ts";
import { front, mocked, open, RESUME, RUBRIC, scorecard } from "../support/harness.ts";
import { needs } from "../support/programs.ts";
import { faultsOf, visit } from "./browser.ts";

const PHONE = { colorScheme: "dark", viewport: { width: 375, height: 740 } };
const poll = (read) => expect.poll(read, { timeout: 20_000 });
const rowsOf = (page) => poll(() => page.locator("tbody th a").allTextContents());
const button = (page, name) => page.getByRole("button", { name, exact: true });
const titled = (page, name) => page.getByRole("heading", { name, level: 1 }).waitFor();
const seen = (page, text) => page.getByText(text).first().waitFor();

async function opened(made, options) {
  await made.harness.run();
  const server = await served(made.root);
  return { ...made, ...server, ...(await visit(server.link, options)) };
}

async function drop(page, target, files) {
  const dataTransfer = await page.evaluateHandle((all) => {
    const data = new DataTransfer();
    for (const [name, text] of Object.entries(all)) data.items.add(new File([text], name));
    return data;
  }, files);
  await page.locator(target).dispatchEvent("drop", { dataTransfer });
}

describe.skipIf(needs("chromium"))("working through results", () => {
  test("the table opens ranked and keeps its view, in whose order the keys go through it and decide", async () => {
    const { page, root, harness } = await opened(await resumes("", { "inbox/d-cy.txt": `${RESUME}Bob. Cy` }));
    await rowsOf(page).toEqual(["b-ada.txt", "d-cy.txt", "a-bob.txt", "c-empty.pdf"]);
    await button(page, "Item").click();
    await page.keyboard.press("/");
    await page.keyboard.type("okafor ada");
    await rowsOf(page).toEqual(["a-bob.txt", "b-ada.txt", "d-cy.txt"]);
    await page.getByRole("combobox", { name: "Decision" }).selectOption("not yet");
    await page.reload();
    await rowsOf(page).toEqual(["a-bob.txt", "b-ada.txt", "d-cy.txt"]);

    async function step(key, name) {
      await page.locator(".stepper button:enabled").first().waitFor();
      await page.keyboard.press(key);
      await titled(page, name);
    }
    for (const key of ["j", "Enter"]) await page.keyboard.press(key);
    await titled(page, "a-bob.txt");
    await step("j", "b-ada.txt");
    await page.keyboard.press("3");
    await seen(page, /Pass, by/);
    await step("n", "d-cy.txt");
    await step("k", "a-bob.txt");
    await button(page, "Maybe").dblclick();
    await seen(page, /Maybe, by/);
    await button(page, "Shortlist").click();
    await seen(page, /Shortlist, by/);
    expect([
      await page.getByRole("alert").count(),
      (await byKey(harness, "timesDecided"))["inbox/a-bob.txt"],
    ]).toEqual([0, 2]);
    await page.goBack();
    await rowsOf(page).toEqual(["d-cy.txt"]);

    await button(page, "Clear the filters").click();
    const verdict = page.getByRole("combobox", { name: "Verdict" });
    await verdict.selectOption("shortlist");
    write(root, { "context/rubric.md": RUBRIC.replace("shortlist", "invite") });
    await poll(() => verdict.locator("option").allTextContents()).toContain("invite");
    expect(await verdict.inputValue()).toBe("shortlist");
  });

  test("a person compares two, decides on both, corrects a score and has one scored again", async () => {
    const { page, harness, requests } = await opened(await resumes());
    await harness.decide("screen", "a-bob", "pass", { by: "Noor" });
    await seen(page, "Noor");
    const choose = async () => {
      for (const name of ["a-bob.txt", "b-ada.txt"]) await page.getByLabel(`Choose ${name}`).check();
    };
    await choose();
    await page.getByRole("link", { name: "Compare side by side" }).click();
    const sides = page.getByRole("heading", { name: "Ownership" });
    await poll(() => sides.count()).toBe(2);
    expect((await sides.first().boundingBox()).y).toBe((await sides.last().boundingBox()).y);
    // A colleague's decision is not shown as the person's own.
    expect([
      await page.getByText("Your decision").count(),
      await page.locator("[aria-pressed=true]").count(),
    ]).toEqual([1, 0]);
    expect(await faultsOf(page)).toEqual([]);

    await page.goBack();
    await choose();
    await seen(page, "This replaces 1 decision.");
    expect(await faultsOf(page)).toEqual([]);
    await button(page, "Maybe (2)").click();
    await seen(page, "Recorded “maybe” for 2 results.");

    await page.getByRole("link", { name: "a-bob.txt" }).click();
    await button(page, "Correct Proof of results").click();
    await page.getByLabel("Your value for Proof of results").selectOption("5");
    await button(page, "Save").click();
    await seen(page, "With the corrections it has 10 in all, which is “shortlist”.");
    const before = page.url();
    await button(page, "Score again").click();
    await page.waitForURL((url) => url.href !== before);
    await seen(page, "Corrected to 5");
    expect(requests).toHaveLength(3);
  });

  test("tickets show their subjects and whole ids, and a priority is sorted, filtered and corrected", async () => {
    const { page } = await opened(await tickets());
    await button(page, "Priority").click();
    await rowsOf(page).toEqual(["2026/17", "2026/3", "2025/17"]);
    expect(await page.locator("tbody tr").first().innerText()).toMatch(/The board is blank.*Nothing loads/s);
    await page.getByLabel("Add a filter").selectOption("Priority");
    await page.getByRole("combobox", { name: "Priority" }).selectOption("low");
    await rowsOf(page).toEqual(["2025/17"]);
    await page.getByRole("link", { name: "2025/17" }).click();
    await button(page, "Correct Priority").click();
    await page.getByLabel("Your value for Priority").selectOption("urgent");
    await button(page, "Save").click();
    await seen(page, "Corrected to urgent");
    await page.keyboard.press("u");
    await page.getByRole("combobox", { name: "Priority" }).selectOption("urgent");
    await poll(() => page.locator("tbody td").allInnerTexts()).toContain("urgent low");
    await page.getByRole("link", { name: "Last run" }).click();
    await page.getByRole("region", { name: "3 items" }).waitFor();
    await rowsOf(page).toEqual(expect.arrayContaining(["2025/17", "2026/17"]));
  });

  test("a later page of the table outlasts a reload and Back", async () => {
    const rows = Array.from({ length: 52 }, (_, at) => `${100 + at}\n`).join("");
    const files = {
      "jobs/sort.md": front("for-each: { rows: in.csv, key: id }", "Sort it."),
      "in.csv": `id\n${rows}`,
    };
    const { page } = await opened(await mocked(files, () => "Sorted."));
    await button(page, "Item").click();
    await rowsOf(page).toEqual(expect.arrayContaining(["100", "149"]));
    await button(page, "Next").click();
    await rowsOf(page).toEqual(["150", "151"]);
    await page.reload();
    await page.getByRole("link", { name: "151" }).click();
    await titled(page, "151");
    await page.goBack();
    await rowsOf(page).toEqual(["150", "151"]);
    await seen(page, "Page 2");
  });

  test("on a phone, a field leads to its place and back, and nothing covers or pushes out a decision", async () => {
    const text = `${"A line before.\n".repeat(60)}${invoice("A-1")}`;
    const { page } = await opened(
      await invoices({ "in/a-rather-long-name-for-an-invoice.txt": text }),
      PHONE,
    );
    const isInView = async (locator) => {
      const { x, y, width, height } = await locator.boundingBox();
      return x >= 0 && x + width <= 375 && y >= 0 && Math.floor(y + height) <= 740;
    };
    const decision = page.getByRole("combobox", { name: "Decision" });
    await button(page, "Filters").waitFor();
    expect(await decision.isVisible()).toBe(false);
    await button(page, "Filters").click();
    await decision.selectOption("not yet");
    await button(page, "Filters").click();
    // A filter that is on is never put away.
    await poll(() => page.locator(".filters select:visible").count()).toBe(1);
    await button(page, "Decision").scrollIntoViewIfNeeded();
    expect([
      await page.locator(".results").evaluate((own) => own.scrollWidth - own.clientWidth),
      await faultsOf(page),
    ]).toEqual([0, []]);
    await page.locator("tbody th a").click();
    const quote = button(page, "“Total 12.50”");
    await quote.click();
    await poll(() => page.locator("mark.shown").allTextContents()).toEqual(["Total 12.50"]);
    await poll(() => isInView(page.locator("mark.shown"))).toBe(true);
    const [fields, source] = [
      await page.locator(".scores").boundingBox(),
      await page.locator(".source").boundingBox(),
    ];
    expect(source.y).toBeGreaterThanOrEqual(fields.y + fields.height);
    await page.locator(".source-back").click();
    expect(await isInView(quote)).toBe(true);
    await button(page, "Correct Lines 1, amount").click();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type("13.5\n");
    await seen(page, "Corrected to 13.5");
    expect(await faultsOf(page)).toEqual([]);
  });

  test("files dropped on the table or during an upload are run, a copy is named, and an unreadable one is removed", async () => {
    // The console opens on the job that takes the files, and not on one that follows it.
    const made = await resumes("", { "jobs/reply.md": front("for-each: { results: screen }", "Reply.") });
    const { page, root } = await opened(made);
    await seen(page, "b-ada.txt");
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    await page.route("**/files/first.txt", (route) => held.then(() => route.continue()));
    await drop(page, "tbody", { "first.txt": `${RESUME}One.` });
    await seen(page, "Saving first.txt");
    await drop(page, "h1", { "second.txt": `${RESUME}Two.`, "twin.txt": RESUME });
    release();
    await seen(page, "twin.txt is a copy of b-ada.txt, so it adds no result. The others are being run.");
    await rowsOf(page).toEqual(expect.arrayContaining(["first.txt", "second.txt"]));
    await page.getByRole("link", { name: "c-empty.pdf" }).click();
    await button(page, "Remove the file").waitFor();
    await drop(page, "h1", { "third.txt": `${RESUME}Three.` });
    await seen(page, "Nothing was added.");
    await button(page, "Remove the file").click();
    await rowsOf(page).toHaveLength(4);
    expect(existsSync(join(root, "inbox/.removed/c-empty.pdf"))).toBe(true);
  });

  test("a scripted demo says what it cannot do, and a result that waits leads to its request", async () => {
    const root = folder({
      "HARNESS.md": front("model: script/demo.yaml"),
      "demo.yaml": JSON.stringify([{ when: "Okafor", replies: [{ json: scorecard() }] }]),
      "jobs/screen.md": front("for-each: inbox/*\nrubric: context/rubric.md", "Score it."),
      "jobs/gate.md": front("approval: Ship it?"),
      "context/rubric.md": RUBRIC,
      "inbox/ada.txt": RESUME,
      "inbox/new.txt": "Someone else.",
    });
    const harness = await open(root);
    const [[ada, other], gate] = [(await harness.run("screen")).items, await harness.run("gate")];
    expect(other.error).toContain("choose a real model");
    const { link, url } = await served(root);
    const { page } = await visit(link);
    await page.getByRole("navigation", { name: "Main" }).waitFor();
    await page.goto(`${url}/#/results/${ada.run}`);
    await button(page, "I disagree").click();
    await seen(page, "This is a scripted demo, which has only prepared replies.");
    await page.goto(`${url}/#/results/${gate.run}`);
    await seen(page, "This waits for a person");
    expect(await page.locator("[name=verdict]").count()).toBe(0);
    await page.getByRole("link", { name: "See what it asks" }).click();
    await seen(page, "Ship it?");
  });
});
