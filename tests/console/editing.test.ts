import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scoring, screening, served } from "../serve/support.ts";
import { write } from "../support/folder.ts";
import { front, mocked, RESUME, RUBRIC } from "../support/harness.ts";
import { needs } from "../support/programs.ts";
import { faultsOf, visit } from "./browser.ts";

const PATH = "context/rubric.md";

async function editing(files, tab) {
  const { root, harness } = await mocked({ ...screening(), ...files }, scoring);
  const server = await served(root);
  const { page } = await visit(`${server.url}/#token=${await server.tokenFor("Mira", "edit")}`);
  const refused = [];
  page.on(
    "console",
    (message) => /Content Security Policy/.test(message.text()) && refused.push(message.text()),
  );
  page.on("dialog", (dialog) => dialog.accept());
  const click = (role, name) => page.getByRole(role, { name, exact: true }).first().click();
  for (const name of ["Harness", tab]) await click("link", name);
  const seen = (text) => page.getByText(text).first().waitFor();
  const read = (path = PATH) => readFileSync(join(root, path), "utf8");
  return { root, harness, server, page, refused, click, seen, read };
}

describe.skipIf(needs("chromium"))("editing in the console", () => {
  test("a person changes a rubric in its form, tries it, keeps their text when another saves first, saves and undoes", async () => {
    const { root, harness, page, click, seen, read } = await editing(
      { "inbox/weak.txt": `${RESUME}weak` },
      "Edit",
    );
    await harness.run("screen");
    await click("link", PATH);
    const lowest = page.getByRole("group", { name: "verdict maybe" }).getByLabel("Lowest total");
    await lowest.fill("8");
    await seen("both start at 8");
    expect(await page.getByRole("button", { name: "Save" }).isDisabled()).toBe(true);
    await lowest.fill("7");
    await click("button", "Try it on five results");
    await seen("1 of 2 results would change");
    await seen("maybe → pass");
    expect(await faultsOf(page)).toEqual([]);

    const theirs = RUBRIC.replace("none", "nothing");
    write(root, { [PATH]: theirs });
    await seen("+- 1: nothing");
    await page.reload();
    expect(await lowest.inputValue()).toBe("7");
    await click("button", "Keep both changes");
    await click("button", "Save");
    await seen("Saved, and in use");
    expect(read()).toBe(theirs.replace("maybe: 6", "maybe: 7"));

    await click("link", "Versions");
    await click("button", `Undo "Edit ${PATH}"`);
    await seen(`Undo: Edit ${PATH}`);
    expect(read()).toBe(theirs);
    // A change by hand appears without a run or a reload.
    write(root, { [PATH]: RUBRIC.replace("some", "a little") });
    const newest = page.getByRole("listitem").first();
    await newest.getByText("Changed in the files").waitFor();
    await newest.getByRole("button", { name: "Show changes" }).click();
    await seen("+- 3: a little");
    expect(await faultsOf(page)).toEqual([]);
  });

  test("a person adds a field and a schedule, and mends an error that the text editor marks on its line", async () => {
    const job = front("for-each: inbox/*\nfields:\n  total: number # With tax.", "Read it.\n");
    const { page, refused, click, seen, read } = await editing({ "jobs/read.md": job }, "Edit");
    await page.setViewportSize({ width: 390, height: 800 });
    await page.emulateMedia({ colorScheme: "dark" });
    await click("link", "jobs/read.md");
    await click("button", "+ Add a field");
    await page.keyboard.type("due date");
    await page.getByRole("combobox", { name: "Type" }).last().selectOption("Date");
    await page.getByRole("combobox", { name: "Schedule" }).selectOption("Every weekday");
    await page.getByLabel("At", { exact: true }).fill("08:30");
    await seen('"due date" cannot name a field');
    expect(await faultsOf(page)).toEqual([]);

    await click("button", "jobs/read.md, line 5");
    await page.locator(".cm-lintRange-error").first().waitFor();
    expect((await page.locator(".cm-lintRange-error").allTextContents()).join("")).toBe("  due date: date");
    expect(await faultsOf(page)).toEqual([]);
    expect(refused).toEqual([]);
    await page.keyboard.press("Shift+End");
    await page.keyboard.type("  due: date");
    await page.locator(".cm-lintRange-error").first().waitFor({ state: "detached" });
    await click("button", "Save");
    await seen("Saved, and in use");
    expect(read("jobs/read.md")).toBe(job.replace("tax.\n", 'tax.\n  due: date\nschedule: "30 8 * * 1-5"\n'));
  });

  test("a person turns on blind checks in a job's form", async () => {
    const job = front("for-each: inbox/*\nfields:\n  urgent: boolean", "Read it.\n");
    const { page, click, seen, read } = await editing({ "jobs/read.md": job }, "Edit");
    await click("link", "jobs/read.md");
    await page.getByLabel("Have me decide some results").check();
    await page.getByLabel("Share of results to check").selectOption("25%");
    expect(await faultsOf(page)).toEqual([]);
    await click("button", "Save");
    await seen("Saved, and in use");
    expect(read("jobs/read.md")).toBe(
      job.replace("boolean\n", 'boolean\ntrust: { agree: "90%", check: "25%" }\n'),
    );
  });

  test("a person sets a key, and invites and revokes a colleague, who is shown no way to edit", async () => {
    const { server, page, click, seen, read } = await editing({}, "Keys");
    await page.getByLabel("Name").fill("OPENAI_API_KEY");
    await page.getByLabel("Key", { exact: true }).fill("sk-typed-in");
    await click("button", "Set the key");
    await seen("OPENAI_API_KEY is set");
    expect([read(".env"), await page.getByLabel("Key", { exact: true }).inputValue()]).toEqual([
      expect.stringContaining("=sk-typed-in\n"),
      "",
    ]);
    expect(await faultsOf(page)).toEqual([]);

    await click("link", "People");
    await page.getByLabel("Their name").fill("Noor");
    await click("button", "Make their link");
    const { page: theirs } = await visit(await page.getByLabel("The link for Noor").inputValue());
    expect(await faultsOf(page)).toEqual([]);
    await theirs.getByText("Noor, may decide").waitFor();
    await theirs.goto(`${server.url}/#/harness/edit`);
    await theirs.getByText('needs the role "edit"').waitFor();
    await click("button", "Revoke Noor");
    await theirs.getByText("You are signed out").waitFor();
  });
});
