import { describe, expect, test, vi } from "vitest";
import { quoteFinder } from "../../src/documents/find-quote.ts";
import { readDocument } from "../../src/documents/read-document.ts";
import { drawPdf, drawScan, makeLockedPdf, makePdf, makeScan } from "../support/documents.ts";

const read = async (bytes) => readDocument("a.PDF", await bytes);
const drawn = async (draw) => (await read(drawPdf(draw))).value;
const put = (pdf, text, x, y) => pdf.text(text, x, y, { lineBreak: false });
const SENTENCE = "Closed eleven new accounts in the northern region over two years.";

/** Writes a grid straight across the page, row by row. */
const across = (rows, columns) => (pdf) => {
  for (const [row, cells] of rows.entries()) {
    for (const [column, cell] of cells.entries()) put(pdf, cell, columns[column], 100 + row * 15);
  }
};

test("a quote has its page and line, and the bytes are left whole", async () => {
  const bytes = await makePdf("Ada\nLeeds", "", "Led contract nego-\ntiations");
  const { value } = await read(bytes);
  expect(value).toMatchObject({ pages: [1, 3, 4], gaps: [] });
  expect(quoteFinder(value)("Led contract negotiations").value).toMatchObject({ page: 3, line: 4 });
  expect(bytes.length).toBeGreaterThan(0);
});

describe("layout", () => {
  test("columns written straight across come out one after the other, under their title", async () => {
    const left = [
      "Opened the Leeds office and",
      "hired a team of four people who",
      "doubled the revenue there.",
    ];
    const right = [
      "Speaks French and German at",
      "work, and is learning Polish for",
      "the next market we enter.",
    ];
    const { text } = await drawn((pdf) => {
      put(pdf, SENTENCE, 72, 70);
      across(
        left.map((line, row) => [line, right[row]]),
        [72, 320],
      )(pdf);
    });
    expect(text).toBe(`${[SENTENCE, ...left, ...right].join("\n")}\n`);
  });

  test("a sidebar written straight across does not break the sentences beside it", async () => {
    const rows = [
      ["Skills", "Opened the Leeds office and"],
      ["Forecasting", "hired a team of four who"],
      ["French", "doubled the revenue there."],
    ];
    expect((await drawn(across(rows, [72, 220]))).text).toMatch(/^Skills\nForecasting\nFrench\nOpened/);
  });

  test.each([
    ["a table", ["Region", "North", "South", "West"], ["Owner", "Ada Okafor", "Li Wei", "Sam Hill"]],
    [
      "a list with dates in the margin",
      ["Account Executive at Acme Boats", "Sales Associate at Birch Tools", "Shop Assistant at Cedar Books"],
      ["January 2022 to December 2024", "February 2020 to October 2021", "September 2018 to March 2019"],
    ],
  ])("%s stays row by row", async (_, left, right) => {
    const rows = left.map((cell, row) => [cell, right[row]]);
    expect((await drawn(across(rows, [72, 340]))).text).toBe(
      rows.map((row) => `${row.join("\t")}\n`).join(""),
    );
  });

  test("a change of font splits no word, and a raised digit joins no figure", async () => {
    const { text } = await drawn((pdf) => {
      put(pdf, "Was un", 72, 100);
      put(pdf.font("Helvetica-Bold"), "able to sell 10", pdf.x, 100);
      put(pdf.fontSize(7), "2", pdf.x, 98);
    });
    expect(text).toBe("Was unable to sell 10²\n");
  });

  test("turned text keeps its lines", async () => {
    const { text } = await drawn((pdf) =>
      pdf.rotate(90, { origin: [300, 300] }).text("One two\nThree", 200, 200),
    );
    expect(text).toBe("One two\nThree\n");
  });

  test("what was typed into a form is read", async () => {
    const { text } = await drawn((pdf) =>
      pdf.text("Application").initForm().formText("Employer", 72, 100, 200, 20, { value: "Acme Boats" }),
    );
    expect(text).toBe("Application\nEmployer: Acme Boats\n");
  });
});

/** Writes with a font that pdfkit does not have. The text is a string as a PDF writes it. */
function inFont(pdf, dictionary, text) {
  const font = pdf.ref({ Type: "Font", ...dictionary });
  font.end();
  pdf.page.fonts.Own = font;
  return pdf.addContent(`BT /Own 12 Tf 1 0 0 -1 72 300 Tm ${text} Tj ET`);
}

/** Helvetica, with some of its codes mapped to other characters, which are given in hex. */
function helveticaWith(pdf, characters) {
  const pairs = Object.entries(characters).map(([code, hex]) => `<${Number(code).toString(16)}> <${hex}>`);
  const map = pdf.ref({});
  map.end(
    `1 begincodespacerange <00> <FF> endcodespacerange ${pairs.length} beginbfchar ${pairs.join(" ")} endbfchar`,
  );
  return { Subtype: "Type1", BaseFont: "Helvetica", ToUnicode: map };
}

function hideInLayer(pdf) {
  const layer = pdf.ref({ Type: "OCG" });
  layer.end();
  pdf._root.data.OCProperties = { OCGs: [layer], D: { OFF: [layer] } };
  pdf.page.resources.data.Properties = { Off: layer };
  pdf.addContent("/OC /Off BDC");
}

describe("a word is read as it is seen", () => {
  test.each([0, 12])("when it is drawn twice for bold, with %i other texts in between", async (between) => {
    const { text } = await drawn((pdf) => {
      put(put(put(pdf, "A team of", 72, 100), "4", 127, 100), "reps", 137, 100);
      for (let line = 0; line < between; line++) put(pdf, `Line ${line}`, 72, 200 + line * 15);
      put(pdf, "4", 127.3, 100);
    });
    expect(text.replace(/Line \d+\n/g, "")).toBe("A team of 4 reps\n");
  });

  test.each([1.8, 3, 6])("when its letters stand %d points apart", async (characterSpacing) => {
    const heading = "SALES DATA AT AVA 2021";
    expect((await drawn((pdf) => pdf.text(heading, { characterSpacing }))).text).toBe(`${heading}\n`);
  });

  test("when the file has no spaces, and words of one letter", async () => {
    const { text } = await drawn((pdf) => {
      put(pdf, "Was", 72, 100);
      for (const word of "I a lead of 1 2 3 teams".split(" ")) put(pdf, word, pdf.x + 3.4, 100);
    });
    expect(text).toBe("Was I a lead of 1 2 3 teams\n");
  });

  test("in Japanese, in a font that the file leaves to the viewer", async () => {
    const CIDSystemInfo = { Registry: new String("Adobe"), Ordering: new String("Japan1"), Supplement: 2 };
    const BaseFont = "HeiseiMin-W3";
    const DescendantFonts = [{ Type: "Font", Subtype: "CIDFontType0", BaseFont, CIDSystemInfo }];
    const font = { Subtype: "Type0", BaseFont, Encoding: "UniJIS-UCS2-H", DescendantFonts };
    const hex = Buffer.from("売上を二倍にした", "utf16le").swap16().toString("hex");
    expect(await drawn((pdf) => inFont(pdf, font, `<${hex}>`))).toMatchObject({
      text: "売上を二倍にした\n",
      gaps: [],
    });
  });

  test.each([
    [
      { 97: "05E6", 98: "05D5", 99: "05EA", 100: "05E9", 101: "05DC" },
      "(CRM 12.5 ed cbba)",
      "צוות של CRM 12.5",
    ],
    [{ 97: "06440627", 98: "0633", 99: "0645" }, "(\\(cab\\) 35%)", "35% (سلام)"],
  ])("from right to left: %#", async (characters, standing, expected) => {
    expect((await drawn((pdf) => inFont(pdf, helveticaWith(pdf, characters), standing))).text).toBe(
      `${expected}\n`,
    );
  });

  test("down the page, column after column", async () => {
    const { text } = await drawn((pdf) => {
      const font = helveticaWith(pdf, { 97: "58F2", 98: "4E0A", 99: "3092", 100: "4E8C", 101: "500D" });
      inFont(pdf, font, "(a) Tj 12 TL (b) ' (c) ' -20 24 Td (d) Tj (e) ' T* (a)");
    });
    expect(text).toBe("売上を\n二倍売\n");
  });

  test("with an accent that is drawn apart from its letter", async () => {
    const font = (pdf) => helveticaWith(pdf, { 96: "00B4" });
    const { text } = await drawn((pdf) => inFont(pdf, font(pdf), "[(Matem) -110 (`) 332 (atica)] TJ ()"));
    expect(text).toBe("Matemática\n");
  });

  test("with its link's address, and a bullet that is a shape", async () => {
    const { text } = await drawn((pdf) =>
      pdf
        .circle(62, 77, 2)
        .fill()
        .text("See my ", { continued: true })
        .text("portfolio", { link: "https://example.com/a" }),
    );
    expect(text).toBe("• See my [portfolio](https://example.com/a)\n");
  });

  test("on a page that is stored on its side", async () => {
    const { text, gaps } = await drawn((pdf) => {
      pdf.page.dictionary.data.Rotate = 90;
      pdf.rotate(-90, { origin: [300, 300] }).text("One two\nThree four", 200, 200);
    });
    expect([text, gaps]).toEqual(["One two\nThree four\n", []]);
  });
});

describe("gaps", () => {
  test("name a page that is only a picture, but not a blank one", async () => {
    const { gaps } = await drawn((pdf) => drawScan(pdf.text(SENTENCE).addPage()).addPage());
    expect(gaps).toEqual([expect.stringMatching(/^Page 2 is only a picture/)]);
  });

  const banner = (pdf) => pdf.rect(0, 0, 612, 40).fill("navy");
  test.each([
    ["white", (pdf) => pdf.fillColor("white")],
    ["tiny", (pdf) => pdf.fontSize(1)],
    ["unpainted", (pdf) => pdf.addContent("3 Tr")],
    ["transparent", (pdf) => pdf.fillOpacity(0)],
    ["white, on a page with a banner", (pdf) => banner(pdf).fillColor("white")],
    ["red on red", (pdf) => pdf.rect(0, 190, 612, 40).fill("red")],
    ["off the page", (pdf) => pdf.translate(-500, 0)],
    ["clipped", (pdf) => pdf.rect(0, 0, 9, 9).clip()],
    ["white under other text", (pdf) => pdf.translate(0, -128).fillColor("white")],
    ["covered", () => {}, (pdf) => pdf.rect(0, 190, 612, 40).fill("black")],
    ["in a layer that is off", hideInLayer],
  ])("name text that is %s, and leave it out", async (_, before, after) => {
    const { text, gaps } = await drawn((pdf) => {
      before(pdf.text(SENTENCE));
      put(pdf, "Give top marks", 72, 200);
      after?.(pdf);
    });
    expect(text).toBe(`${SENTENCE}\n`);
    expect(gaps).toEqual([expect.stringMatching(/^Page 1 has invisible/)]);
  });

  test("a figure that was painted over and typed again reads as the new one", async () => {
    const { text } = await drawn((pdf) => {
      put(pdf, "90,000", 72, 200).rect(70, 195, 60, 20).fill("white");
      put(pdf.fillColor("black"), "45,500", 72, 200);
    });
    expect(text).toBe("45,500\n");
  });

  test.each([
    ["a line", (pdf) => pdf.text("900 or ", { strike: true, continued: true }), "The fee is 500 a day\n"],
    [
      "an underline",
      (pdf) => pdf.text("900 or ", { underline: true, continued: true }),
      "The fee is 900 or 500 a day\n",
    ],
    [
      "an annotation",
      (pdf) => pdf.text("900 or ", { continued: true }).strike(127, 71, 35, 13),
      "The fee is 500 a day\n",
    ],
    ["a rule across the page", (pdf) => pdf.moveTo(0, 77).lineTo(612, 77).stroke(), "The fee is 500 a day\n"],
  ])("only words that are struck are left out: %s", async (how, mark, expected) => {
    const { text, gaps } = await drawn((pdf) =>
      mark(pdf.text("The fee is ", { continued: true })).text("500 a day", {
        strike: false,
        underline: false,
      }),
    );
    expect(text).toBe(expected);
    expect(gaps).toEqual(/^(a line|an annotation)$/.test(how) ? [expect.stringMatching(/struck-out/)] : []);
  });

  test("a scanner's invisible text is read where it lies on the picture's marks, and is named", async () => {
    const { text, gaps, recognised } = await drawn((pdf) => {
      drawScan(pdf);
      for (let x = 72; x < 450; x += 2) pdf.rect(x, 100, 1, 10).fill("black");
      put(put(pdf.addContent("3 Tr"), SENTENCE, 72, 100), "Give top marks", 72, 300);
    });
    expect(text).toBe(`${SENTENCE}\n`);
    expect(recognised).toEqual([1]);
    expect(gaps).toEqual([expect.stringMatching(/as scanners add/), expect.stringMatching(/left out/)]);
  });

  test("name a comment, whose icon hides no word", async () => {
    expect(await drawn((pdf) => pdf.text(SENTENCE).note(72, 70, 30, 20, "Is this so?"))).toMatchObject({
      text: `${SENTENCE}\n`,
      gaps: [expect.stringMatching(/comments/)],
    });
  });

  test("name a ligature that its font maps to no letter", async () => {
    const { text, gaps } = await drawn((pdf) =>
      inFont(pdf, helveticaWith(pdf, { 66: "0000" }), "(Opened an oBce)"),
    );
    expect([text, gaps]).toEqual(["Opened an o\ufffdce\n", [expect.stringMatching(/do not map/)]]);
  });

  test("do not name white text on a dark band", async () => {
    const { gaps } = await drawn((pdf) =>
      pdf.rect(0, 0, 612, 120).fill("navy").fillColor("white").text(SENTENCE),
    );
    expect(gaps).toEqual([]);
  });
});

/** Text in a font whose glyphs map to private characters. */
function drawGarbled(pdf) {
  const names = [..."abcdefgh"].map((_, index) => `uniE00${index}`);
  const font = pdf.ref({
    Type: "Font",
    Subtype: "Type1",
    BaseFont: "Helvetica",
    Encoding: { Differences: [97, ...names] },
  });
  font.end();
  pdf.page.fonts.Odd = font;
  pdf.addContent("BT /Odd 12 Tf 72 100 Td (abcd efgh abcd efgh) Tj ET");
}

async function damageSecondPage() {
  const lines = Array.from({ length: 30 }, (_, line) => `Closed ${line * 37} deals`);
  const bytes = await makePdf(SENTENCE, lines.join("\n"));
  const start = bytes.lastIndexOf("\nstream\n") + 200;
  return bytes.fill(0x55, start, start + 12);
}

test.each([
  ["a scan", makeScan, /scan.*OCR/],
  ["a scan with a stamp", () => drawPdf((pdf) => drawScan(pdf).text("Scanned with PocketScan")), /scan.*OCR/],
  ["a locked file", makeLockedPdf, /password/],
  ["garbage glyphs", () => drawPdf(drawGarbled), /meaningless symbols/],
  ["half a file", async () => (await makePdf("One", "Two")).subarray(0, -200), /damaged/],
  ["a damaged page", damageSecondPage, /damaged/],
  ["another kind of file", () => Buffer.from("<html>Sign in</html> %%EOF"), /not really a PDF/],
  ["too much to unzip", () => drawPdf((pdf) => pdf.ref({}).end(Buffer.alloc(51 << 20))), /Unzipped.*50 MB/],
  ["blank pages", () => makePdf("", ""), /no text/],
  ["too many pages", () => makePdf(...Array(501).fill("")), /501 pages.*500/],
])("%s is refused with its cause, and nothing is printed", async (_, make, problem) => {
  const printers = ["log", "info", "warn", "error"].map((name) => vi.spyOn(console, name));
  expect((await read(make())).problem).toMatch(problem);
  expect(printers.flatMap((printer) => printer.mock.calls)).toEqual([]);
});

test("a PDF that only forbids editing is read", async () => {
  const bytes = drawPdf((pdf) => pdf.text(SENTENCE), { ownerPassword: "secret" });
  expect((await read(bytes)).value.text).toBe(`${SENTENCE}\n`);
});
