import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { APPLICATION, drafting, JOB, OUTLINE } from "../drafting/support.ts";
import { served, until } from "../serve/support.ts";
import { folder } from "../support/folder.ts";
import { needs } from "../support/programs.ts";
import { wire } from "../support/wire.ts";
import { faultsOf, visit } from "./browser.ts";

const RUBRIC = "context/score-grant-application-rubric.md";

const button = (page, name) => page.getByRole("button", { name, exact: typeof name === "string" });

/** Opens the console of an empty folder, and chooses a stand-in model in it. */
async function begin(handler, options) {
  const { url, requests } = await wire("openai-compatible", handler, {
    "/v1/models": () => ({ data: [{ id: "m" }] }),
  });
  const root = folder();
  const { page } = await visit((await served(root)).link, options);
  await page.getByLabel("Who provides it").selectOption("Another server");
  await page.getByLabel("Its address").fill(url);
  return { root, page, requests };
}

describe.skipIf(needs("chromium"))("starting in the console", () => {
  test("a person goes from an empty folder to a scored sample, changes the rubric in its form, saves and undoes", async () => {
    const { root, page, requests } = await begin(drafting({ outline: { ...OUTLINE, kind: "read" } }));
    await page.getByLabel("What should it give you?").selectOption("score");
    await page.getByLabel("Describe the job").fill(JOB);
    const dataTransfer = await page.evaluateHandle((text) => {
      const data = new DataTransfer();
      for (const [name, content] of [
        ["garden.txt", text],
        ["empty.txt", ""],
        ["wrong.txt", "Wrong."],
      ])
        data.items.add(new File([content], name));
      return data;
    }, APPLICATION);
    await page.getByText("Drop files here.").dispatchEvent("drop", { dataTransfer });
    await page.getByText("empty.txt: The file is empty.").waitFor();
    await button(page, "Remove wrong.txt").click();
    await page.getByLabel("Its key").fill("a-long-secret");
    await button(page, "Check the connection").click();
    await page.getByText("It answered, and has 1 model.").waitFor();
    expect(await faultsOf(page)).toEqual([]);

    await button(page, "Draft it and test it").click();
    await page.getByText("Fund, total 8").waitFor();
    await page.reload();
    await page.getByText("“We ask for 4,200 euros for soil and tools.”").waitFor();
    expect(await faultsOf(page)).toEqual([]);
    expect(readdirSync(root)).toEqual([".env", ".gitignore", ".pitwall"]);
    expect(requests[0].headers.authorization).toBe("Bearer a-long-secret");

    await button(page, "Accept, and run it on the samples").click();
    await page
      .getByRole("row", { name: /garden\.txt/ })
      .getByText(/^fund$/i)
      .waitFor();
    expect([readdirSync(join(root, "inbox")), readFileSync(join(root, "inbox/garden.txt"), "utf8")]).toEqual([
      ["garden.txt"],
      APPLICATION,
    ]);

    const rubric = () => readFileSync(join(root, RUBRIC), "utf8");
    const drafted = rubric();
    const follow = (name) => page.getByRole("link", { name, exact: true }).first().click();
    for (const name of ["Harness", "Edit", RUBRIC]) await follow(name);
    await page.getByRole("group", { name: "verdict fund" }).getByLabel("Lowest total").fill("9");
    await button(page, "Try it on five results").click();
    await page.getByText("fund → discuss").waitFor();
    expect(rubric()).toBe(drafted);
    await button(page, "Save").click();
    await page.getByText("Saved, and in use").waitFor();
    expect([rubric(), rubric() === drafted]).toEqual([drafted.replace("fund: 8", "fund: 9"), false]);
    await follow("Versions");
    await button(page, `Undo "Edit ${RUBRIC}"`).click();
    await page.getByText(`Undo: Edit ${RUBRIC}`).first().waitFor();
    expect(rubric()).toBe(drafted);
  });

  test("a description outlasts a reload, and a person who stops the drafting gets their form back", async () => {
    const { root, page, requests } = await begin(() => ({ fault: "hang" }));
    const description = page.getByLabel("Describe the job");
    await description.fill(JOB);
    await page.getByLabel("The model's name").fill("m");
    await button(page, "Draft it without a test").click();
    await until(() => expect(requests).toHaveLength(1));
    await page.reload();
    await button(page, "Stop").click();
    await description.fill(`${JOB} And its team.`);
    await page.reload();
    expect([await description.inputValue(), await page.getByLabel("The model's name").inputValue()]).toEqual([
      `${JOB} And its team.`,
      "m",
    ]);
    expect(readdirSync(root)).toEqual([".pitwall"]);
  });

  test("on a phone, a model that cannot draft leads to the nearest example", async () => {
    const phone = { viewport: { width: 375, height: 700 }, colorScheme: "dark" };
    const { root, page } = await begin(() => "I like turtles.", phone);
    await page.getByLabel("Describe the job").fill("Route each complaint by its priority.");
    await page.getByLabel("The model's name").fill("m");
    await button(page, "Draft it without a test").click();
    await page.getByText("This model could not draft the job.").waitFor();
    expect(await faultsOf(page)).toEqual([]);
    await button(page, /Start from the example/).click();
    expect(await page.getByLabel("The model's name").inputValue()).toBe("m");
    await page.getByLabel("Who provides it").selectOption("demo");
    expect(await faultsOf(page)).toEqual([]);
    await button(page, "Copy the example and start").click();
    await page
      .getByRole("row", { name: /billing/i })
      .first()
      .waitFor();
    expect(readFileSync(join(root, "HARNESS.md"), "utf8")).toContain("model: script/demo.yaml");
  });
});
