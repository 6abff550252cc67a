// Each test prints its quote in red, and all else in black. The picture of the page then shows whether the marks are right.
import fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { pageHeights, pagePictures, shownPage } from "../../src/documents/page-pictures.ts";
import { placeWords } from "../../src/documents/places/place-words.ts";
import { PAGE_WIDTH, spotsOfPassage } from "../../src/documents/places/spots.ts";
import { wordsOnPage } from "../../src/documents/places/words-on-page.ts";
import { readDocument } from "../../src/documents/read-document.ts";
import { spanOfQuote } from "../../src/documents/shown-text.ts";
import { PROJECT } from "../support/cli.ts";
import { drawPdf } from "../support/documents.ts";

const QUOTE = "Closed 120% of quota in 2025";
const SMALL = { size: [320, 200], margin: 10 };
const recognition = {
  languages: ["eng"],
  folder: PROJECT,
  signal: new AbortController().signal,
  onProgress() {},
};

/** Words between stars are red. */
function line(pdf, text, x, y, options = {}) {
  let left = x;
  for (const [index, part] of text.split("*").entries()) {
    pdf.fillColor(index % 2 ? "#c00000" : "black").text(part, left, y, { lineBreak: false, ...options });
    left += pdf.widthOfString(part);
  }
  return pdf;
}

const twoLines = (pdf) =>
  line(line(pdf, "She led the team and *Closed 120% of*", 20, 30), "*quota in 2025* for the firm.", 20, 48);

function isInside([px, py], [x, y, width, height, angle]) {
  const [sin, cos] = [Math.sin((angle * Math.PI) / 180), Math.cos((angle * Math.PI) / 180)];
  const [along, down] = [(px - x) * cos + (py - y) * sin, (py - y) * cos - (px - x) * sin];
  const slack = height * 0.1;
  return along > -slack && along < width + slack && down > -slack && down < height + slack;
}

/** For each page: how many marks it has, and the shares of its red ink and of its black ink that lie under them. */
async function marksOn(name, bytes, quote = QUOTE) {
  const { value: document } = await readDocument(name, bytes, { recognition });
  const { from, to } = spanOfQuote(document.text, 0, { text: quote });
  const found = [];
  for (const [index, height] of (await pageHeights(name, bytes, document.scans)).entries()) {
    const start = document.text
      .split("\n", document.pages[index] - 1)
      .reduce((sum, each) => sum + each.length + 1, 0);
    const spots = spotsOfPassage(await wordsOnPage(name, bytes, document, index), from - start, to - start);
    const picture = sharp(await shownPage(name, bytes, document.scans, index)).resize(800);
    const { data, info } = await picture.raw().toBuffer({ resolveWithObject: true });
    const scale = PAGE_WIDTH / info.width;
    expect((info.height * scale) / height).toBeCloseTo(1, 1);
    const ink = { red: [0, 0], black: [0, 0] };
    for (let at = 0; at < data.length / 3; at++) {
      if (data[at * 3 + 1] > 90) continue;
      const counts = ink[data[at * 3] - data[at * 3 + 1] > 50 ? "red" : "black"];
      const point = [(at % info.width) * scale, Math.floor(at / info.width) * scale];
      counts[0] += Number(spots.some((spot) => isInside(point, spot)));
      counts[1]++;
    }
    const share = ([under, all]) => Math.round((under / (all || 1)) * 50) / 50;
    found.push({ marks: spots.length, red: share(ink.red), black: share(ink.black) });
  }
  return found;
}

const right = (marks) => ({ marks, red: 1, black: 0 });

describe("a quote is marked on its own words in a PDF", () => {
  test.each([
    ["over two lines", 2, twoLines],
    [
      "on a page that is turned and cropped",
      2,
      (pdf) => Object.assign(twoLines(pdf).page.dictionary.data, { Rotate: 90, CropBox: [12, 60, 300, 190] }),
    ],
    ["in slanted text", 1, (pdf) => line(pdf.rotate(20), `She *${QUOTE}* alone.`, 40, 20)],
    [
      "after the same words in white, a link and bullets, which change the text",
      1,
      (pdf) => {
        pdf.fillColor("white").text(QUOTE, 20, 10).fillColor("black");
        pdf.text("My page", 20, 30, { link: "https://example.com/Closed/120/of/quota" });
        pdf.list(["One thing", "Another thing"], 20, 50);
        line(pdf, `She *${QUOTE}* alone.`, 20, 100);
      },
    ],
    [
      "in one of two columns that were written straight across",
      2,
      (pdf) => {
        const left = [
          "She came to the firm in spring and",
          "led the team that *Closed 120% of*",
          "*quota in 2025* with no help at all,",
          "which nobody had done before.",
        ];
        for (const [index, text] of left.entries())
          line(
            line(pdf.fontSize(9), text, 10, 20 + index * 13),
            "of quota and of other matters too",
            175,
            20 + index * 13,
          );
      },
    ],
  ])("%s", async (_, marks, draw) => {
    expect(await marksOn("a.pdf", await drawPdf(draw, SMALL))).toEqual([right(marks)]);
  });

  test("over a page break, where the pages differ in size", async () => {
    const pdf = await drawPdf((pdf) => {
      line(pdf, "She led the team and *Closed 120% of*", 20, 170).addPage({ size: [200, 300] });
      line(pdf, "*quota in 2025* for the firm.", 20, 20);
    }, SMALL);
    expect(await marksOn("a.pdf", pdf)).toEqual([right(1), right(1)]);
  });

  test("on the field of a form, which is drawn with what was typed into it", async () => {
    const pdf = await drawPdf((pdf) => {
      line(pdf.font("Helvetica").initForm(), "Results", 20, 30).formText("Results", 80, 100, 160, 20, {
        value: QUOTE,
      });
    }, SMALL);
    const { value } = await readDocument("a.pdf", pdf);
    const from = value.text.indexOf(QUOTE);
    const spots = spotsOfPassage(await wordsOnPage("a.pdf", pdf, value, 0), from, from + QUOTE.length);
    expect(spots).toEqual([[500, 625, 1000, 125, 0]]);
    const page = sharp(await shownPage("a.pdf", pdf, undefined, 0)).resize(PAGE_WIDTH);
    const field = await page
      .extract({ left: 520, top: 640, width: 900, height: 95 })
      .greyscale()
      .raw()
      .toBuffer();
    expect(field.filter((grey) => grey < 90).length).toBeGreaterThan(2000);
  });
});

describe("a quote is marked on its own words in a scan", async () => {
  const page = (await pagePictures("a.pdf", await drawPdf(twoLines, { size: [260, 90], margin: 5 }), 1))
    .pictures[0];
  const turned = (angle) => sharp(page).resize(800).rotate(angle, { background: "white" }).png().toBuffer();

  test.each([4, 94, 177])("that is turned by %d degrees, and is shown upright", async (angle) => {
    expect(await marksOn("a.png", await turned(angle))).toEqual([right(2)]);
  });

  test("on its side in a PDF, and so is a quote from the stamp that the PDF adds", async () => {
    const picture = await turned(270);
    const scan = (stamp) =>
      drawPdf((pdf) => line(pdf.image(picture, 0, 0, { width: 100 }), stamp, 5, 300), {
        size: [100, 320],
        margin: 0,
      });
    expect(await marksOn("a.pdf", await scan("Filed in court"))).toEqual([right(2)]);
    const [{ marks, red, black }] = await marksOn("a.pdf", await scan("Filed in court"), "Filed in court");
    expect([marks, red, black > 0.15 && black < 0.4]).toEqual([1, 0, true]);
  });
});

test("a figure is found where it stands alone in its line", () => {
  const text = "15 boxes of 1,5.00 at 5.5 or 5 each\n5";
  expect(spanOfQuote(text, 0, { text: "5" }).from).toBe(text.indexOf("5 each"));
  expect(spanOfQuote("EUR5\n5", 0, { text: "5" }).from).toBe(3);
});

test("each word gets the place of its own letters, whatever bullets and links the text adds", () => {
  const word = fc.record({
    text: fc.stringMatching(/^[a-z]{2,6}$/),
    form: fc.constantFrom("_", "• _", "[_](https://a.example/bc)"),
  });
  fc.assert(
    fc.property(fc.array(word, { minLength: 1, maxLength: 40 }), (words) => {
      const text = words.map((each) => each.form.replace("_", each.text)).join(" ");
      const placed = placeWords(
        text,
        words.map(({ text }, index) => ({ text, spot: [index * 10, 0, 8, 5, 0] })),
      );
      expect(placed.map(([from, to, x]) => [/[a-z]+/.exec(text.slice(from, to))[0], x])).toEqual(
        words.map(({ text }, index) => [text, index * 10]),
      );
    }),
    { seed: 1, numRuns: 200 },
  );
  expect(placeWords("Another text altogether", [{ text: QUOTE, spot: [0, 0, 8, 5, 0] }])).toEqual([]);
});
