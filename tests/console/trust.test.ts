import { describe, expect, test } from "vitest";
import { served } from "../serve/support.ts";
import { write } from "../support/folder.ts";
import { needs } from "../support/programs.ts";
import { decideAll, items, job, planned, RUBRIC, scored, screening } from "../trust/support.ts";
import { faultsOf, visit } from "./browser.ts";

/** The model's reason, and the total that the weight below gives its score. */
const SECRET = /secret reason|14002|14,002/;
const link = (page, name) => page.getByRole("link", { name }).first();
const seen = (page, text) => page.getByText(text).first().waitFor();

describe.skipIf(needs("chromium"))("trust in the console", () => {
  test("a person does a blind check, finds its verdict on no page before that, and then sees the agreement change", async () => {
    const { root, harness } = await screening(
      1,
      {
        "context/rubric.md": RUBRIC.replace("verdicts:", "weights: { fit: 7001 }\nverdicts:"),
        "jobs/screen.md": job("{ check: 100% }", "report: report.html"),
      },
      () => scored(2, { 2: 0.75, 0: 0.25 }, "A secret reason."),
    );
    const {
      run,
      items: [item],
    } = await harness.run();
    const { page } = await visit((await served(root)).link);
    const everywhere = [
      ...["inbox", "jobs/screen", "jobs/screen/trends", "jobs/screen/agreement", "runs", "harness"],
      ...[`results/${item.run}`, `compare/${item.run}/${item.run}`, `runs/${item.run}`, `runs/${run}/report`],
    ];
    /** Returns the pages for which the server has sent the secret, whether or not they show it. */
    async function leaksIn(places) {
      const found = [];
      for (const place of places) {
        const bodies = [];
        const read = (response) =>
          response.url().endsWith("/events") || bodies.push(response.text().catch(() => ""));
        page.on("response", read);
        await page.evaluate((hash) => location.assign(hash), `#/${place}`);
        await page.reload();
        await page.getByRole("heading", { level: 1 }).waitFor();
        for (let known = -1; known < bodies.length; await page.waitForTimeout(200)) known = bodies.length;
        page.off("response", read);
        if (SECRET.test([await page.content(), ...(await Promise.all(bodies))].join())) found.push(place);
      }
      return found;
    }
    expect(await leaksIn(everywhere)).toEqual([]);

    await link(page, "Screen").click();
    await link(page, "Agreement").click();
    await link(page, "Do the blind checks").click();
    await link(page, "Read it and decide").click();
    await seen(page, "This is the letter of applicant 0");
    expect([await page.locator("mark").count(), await faultsOf(page)]).toEqual([0, []]);
    await page.getByRole("button", { name: "Pass" }).click();
    await seen(page, "The blind decision was “pass”, and the model said “call”.");
    await seen(page, "The model was lab/m. Its confidence is 75%.");
    await link(page, "See the agreement").click();
    await seen(page, "Of 1 that you decided blind, it matched 0.");
    const telling = ["jobs/screen", `runs/${item.run}`];
    expect(await leaksIn(telling)).toEqual(telling);
  });

  test("the chart shows what is sure, and leads to the results that are not", async () => {
    const made = await screening(80, { "jobs/screen.md": job("{ agree: 80%, check: 0% }") }, planned);
    await made.harness.run();
    await decideAll(made, [0, 80]);
    write(made.root, { ...items(80, 81), "jobs/screen.md": job("{ agree: 80%, check: 100% }") });
    await made.harness.run();
    const { page } = await visit((await served(made.root)).link);
    await link(page, "Agreement").click();
    await seen(page, "Of 80 that you decided blind, it matched 70.");
    await seen(page, "The shaded part is sure.");
    expect(await faultsOf(page)).toEqual([]);
    await link(page, "Read those that are not sure").click();
    const { results } = await made.harness.results("screen", { sure: false });
    expect(results.length).toBeGreaterThan(0);
    await expect
      .poll(async () => (await page.locator("tbody th a").allTextContents()).sort())
      .toEqual(results.map(({ name }) => name).sort());
  });
});
