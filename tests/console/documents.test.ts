import { readFileSync } from "node:fs";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { pagePictures } from "../../src/documents/page-pictures.ts";
import { screening, served } from "../serve/support.ts";
import { drawPdf } from "../support/documents.ts";
import { front, mocked, scorecard, stage } from "../support/harness.ts";
import { eml } from "../support/messages.ts";
import { needs } from "../support/programs.ts";
import { faultsOf, press, visit } from "./browser.ts";

const [CLOSED, STARTED, WON] = [
  "Closed 120% of quota in 2025",
  "Started a referral program",
  "Won 14 new accounts",
];
const PHONE = { width: 375, height: 700 };
const SCRIPT = "localStorage.setItem('ran', 'yes')";

/** A PDF with these words in the middle of a line of its last page, and their box in shares of that page's width. */
async function printed(words, pages, size, [x, y]) {
  let box;
  const bytes = await drawPdf(
    (pdf) => {
      for (let page = 1; page < pages; page++) pdf.text("Nothing of note.", 20, 20).addPage();
      pdf.text(`She has ${words} with brokers.`, x, y, { lineBreak: false });
      const own = [x + pdf.widthOfString("She has "), y - 1.5, pdf.widthOfString(words), 12];
      box = own.map((value) => value / size[0]);
      pdf.addNamedJavaScript("start", SCRIPT);
    },
    { size, margin: 0 },
  );
  return { bytes, box };
}

/** The mark must be in view, on a picture that has loaded, and less than a line's height from where its words were drawn. */
async function expectMark(page, number, box) {
  const [picture, mark] = [
    page.getByAltText(`Page ${number}`, { exact: true }),
    page.locator(".sheet .shown rect"),
  ];
  await picture.evaluate((image) => image.decode());
  const distance = async () => {
    const [sheet, own] = [await picture.boundingBox(), await mark.boundingBox()];
    const found = [own.x - sheet.x, own.y - sheet.y, own.width, own.height];
    return Math.max(...found.map((value, at) => Math.abs(value / sheet.width - box[at]) / box[3]));
  };
  await expect.poll(distance, { timeout: 20_000 }).toBeLessThan(0.75);
  const isInView = (rect) => {
    const { x, y, height } = rect.getBoundingClientRect();
    return document.elementFromPoint(x + 4, y + height / 2)?.closest(".sheet") === rect.closest(".sheet");
  };
  await expect.poll(() => mark.evaluate(isInView), { timeout: 20_000 }).toBe(true);
}

describe.skipIf(needs("chromium"))("the console", () => {
  test("follows a quote onto a PDF's second page, onto a scan and into an attachment, and runs no file's script", async () => {
    const resume = await printed(CLOSED, 2, [595, 842], [200, 700]);
    const letter = await printed(STARTED, 1, [300, 80], [20, 40]);
    const [photo] = (await pagePictures("a.pdf", letter.bytes, 1)).pictures;
    const attachments = Object.entries({
      "letter.jpg": await sharp(photo).resize(900).rotate(90).toBuffer(),
      "page.html": `<h1>Results</h1><p onclick="${SCRIPT}">${WON} in a year.</p><script>${SCRIPT}</script><p>&lt;img src=x onerror="${SCRIPT}"&gt;</p>`,
      "chart.svg": `<svg xmlns="http://www.w3.org/2000/svg" onload="${SCRIPT}"><text>Sales</text></svg>`,
      "long.pdf": (await printed("no more to say", 30, [595, 842], [20, 20])).bytes,
      "cv.pdf": resume.bytes,
    }).map(([filename, content]) => ({ filename, content }));
    const { "inbox/ada.txt": _, ...job } = screening();
    const { root, harness } = await mocked({ ...job, "inbox/ada.eml": await eml({ attachments }) }, () => ({
      json: scorecard([CLOSED, WON]),
    }));
    const [{ run }] = (await harness.run("screen")).items;
    const { url, token } = await served(root);
    const { page, asked } = await visit(`${url}/#token=${token}`);
    await page.goto(`${url}/#/results/${run}`);
    const selected = () => page.getByRole("tab", { selected: true }).getAttribute("title");

    await press(page, "button", new RegExp(CLOSED));
    await expectMark(page, 2, resume.box);
    expect(await faultsOf(page)).toEqual([]);
    await page.getByRole("button", { name: "Enlarge" }).click();
    await expectMark(page, 2, resume.box);
    await page.getByRole("button", { name: "Plain text" }).click();
    expect(await page.locator("mark.shown").textContent()).toBe(CLOSED);

    await page.getByRole("button", { name: STARTED }).click();
    await expect.poll(selected).toBe("letter.jpg");
    await expectMark(page, 1, letter.box);

    await page.getByRole("button", { name: WON }).click();
    await expect.poll(selected).toBe("page.html");
    await page.locator("mark.shown").click();
    expect(await page.locator("mark.shown").textContent()).toBe(WON);
    await page.getByText("<img src=x").waitFor();
    await page.getByRole("tab", { selected: true }).press("ArrowRight");
    await expect.poll(selected).toBe("chart.svg");
    const [saved] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Download" }).click(),
    ]);
    expect([saved.suggestedFilename(), readFileSync(await saved.path(), "utf8")]).toEqual([
      "chart.svg",
      attachments[2].content,
    ]);
    expect(await page.evaluate(() => localStorage.getItem("ran"))).toBe(null);
    expect(await page.locator(".source :is(iframe, object, embed, script)").count()).toBe(0);

    await page.getByRole("tab", { name: "long.pdf" }).click();
    await page.getByAltText("Page 1", { exact: true }).waitFor();
    await page.getByText("Page 30").scrollIntoViewIfNeeded();
    await page.getByAltText("Page 30").waitFor();
    expect(asked.filter((each) => /documents\/5\/pages\/\d+$/.test(each)).length).toBeLessThan(6);

    await page.setViewportSize(PHONE);
    await page.emulateMedia({ colorScheme: "dark" });
    const quote = page.getByRole("button", { name: CLOSED });
    await quote.click();
    await expectMark(page, 2, resume.box);
    expect(await faultsOf(page)).toEqual([]);
    await page.getByRole("button", { name: "Back to the result" }).click();
    const [own, source] = [
      await quote.boundingBox(),
      await page.getByRole("region", { name: "Source" }).boundingBox(),
    ];
    expect([own.y > 0, own.y < PHONE.height, source.y > own.y + own.height]).toEqual([true, true, true]);
  });

  test("sets an answer's Markdown with no HTML and nothing from outside, and leads a citation to its passage", async () => {
    const study = await printed(CLOSED, 2, [595, 842], [100, 600]);
    const answer = `## Findings\n\n- **Yes.** The study is clear on this point, and says so in the very words that follow here: ["${CLOSED}"](the study.pdf)\n- And ["${WON}"](notes.md)\n\n| Year | Share |\n|---|--:|\n| 2025 | 120% |`;
    const output = `{{ stages.answer }}\n\n<img src=x onerror="${SCRIPT}"> ![A chart](https://pictures.example/a.png)\n[Run](javascript:alert(1)) [Home](#token=pw_x) [More](https://example.com/a) ["${STARTED}"](payroll.txt)`;
    const job = front(
      `output: ${JSON.stringify(output)}`,
      stage("answer", "checks:\n  - quotes: studies", "Answer."),
    );
    const notes = `# Notes\n\n| Year | Result |\n|---|---|\n| 2025 | ${WON} |\n`;
    const files = { "jobs/ask.md": job, "studies/the study.pdf": study.bytes, "studies/notes.md": notes };
    const { root, harness } = await mocked(files, () => answer);
    const { run } = await harness.run("ask");
    const { url, token } = await served(root);
    const { page } = await visit(`${url}/#token=${token}`);
    await page.goto(`${url}/#/runs/${run}`);

    const set = page.locator(".markdown").first();
    await set.getByRole("heading", { name: "Findings" }).waitFor();
    expect(await set.locator("li strong, td").allTextContents()).toEqual(["Yes.", "2025", "120%"]);
    expect(await set.textContent()).toContain("[picture: A chart]");
    expect(await set.locator("img").count()).toBe(0);
    expect(
      await set.locator("a:not(.citation)").evaluateAll((links) => links.map(({ href, rel }) => [href, rel])),
    ).toEqual([["https://example.com/a", "noopener noreferrer"]]);
    expect(await faultsOf(page)).toEqual([]);

    // The result's own page sets the answer as its run's page does.
    await page.getByRole("link", { name: "See the result" }).click();
    await page.getByRole("link", { name: "How it was made" }).waitFor();
    await set.getByRole("heading", { name: "Findings" }).waitFor();
    await press(page, "link", new RegExp(CLOSED));
    await expectMark(page, 2, study.box);
    expect(await faultsOf(page)).toEqual([]);
    await page.keyboard.press("Escape");
    await press(page, "link", new RegExp(WON));
    expect(await page.getByRole("dialog").locator("td mark.shown").textContent()).toBe(WON);
    await page.getByRole("button", { name: "Close" }).click();
    await set.getByRole("link", { name: STARTED }).click();
    await page
      .getByRole("dialog")
      .getByText("no record that code found these words in payroll.txt")
      .waitFor();
  });
});
