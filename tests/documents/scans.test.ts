import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import sharp from "sharp";
import { afterEach, describe, expect, test, vi } from "vitest";
import { quoteFinder } from "../../src/documents/find-quote.ts";
import { pagePictures } from "../../src/documents/page-pictures.ts";
import { readDocument } from "../../src/documents/read-document.ts";
import { withCapitalI, withWholeAddresses } from "../../src/documents/recognition/respell.ts";
import { THREADS } from "../../src/documents/recognition/threads.ts";
import { PROJECT, start } from "../support/cli.ts";
import { drawPdf, drawScan, makeDocx, makePdf } from "../support/documents.ts";
import { folder } from "../support/folder.ts";
import { front, mocked } from "../support/harness.ts";

const LINE = "Closed 120% of quota in 2025.";
const HEIC = readFileSync(new URL("saved/photo.heic", import.meta.url));

const read = (name, bytes, options = {}) =>
  readDocument(name, bytes, {
    recognition: {
      languages: ["eng"],
      folder: PROJECT,
      signal: new AbortController().signal,
      onProgress() {},
      ...options,
    },
  });

/** A PNG of a page that is drawn with pdfkit. It needs no font of the machine's. */
async function printed(draw, size, width) {
  const { pictures } = await pagePictures("a.pdf", await drawPdf(draw, { size, margin: 10 }), 1);
  return sharp(pictures[0]).resize(width).png().toBuffer();
}

const SLIP = await printed((pdf) => pdf.text(LINE), [200, 40], 600);
const slip = () => sharp(SLIP);
const plain = (width, height) => sharp({ create: { width, height, channels: 3, background: "#eee" } });
const turned = (angle) => slip().rotate(angle, { background: "white" });
const tiffOf = (...pages) =>
  sharp(pages, { join: { animated: true } })
    .tiff()
    .toBuffer();

afterEach(() => vi.restoreAllMocks());

describe("a picture is read the same", () => {
  test.each([
    ["upright", "a.png", () => slip().toBuffer()],
    ["turned right and skewed", "a.jpg", () => turned(92).jpeg().toBuffer()],
    ["upside down and skewed", "a.webp", () => turned(177).webp().toBuffer()],
    ["turned left", "a.gif", () => turned(270).gif().toBuffer()],
    [
      "mirrored, with EXIF that says so",
      "a.JPEG",
      () => slip().flop().withMetadata({ orientation: 2 }).jpeg().toBuffer(),
    ],
    ["as HEIC, on its side", "a.heic", () => HEIC],
    ["as HEIC under another name", "a.jpg", () => HEIC],
    ["light on dark", "a.png", () => slip().negate().toBuffer()],
    ["faint", "a.png", () => slip().linear(0.3, 140).toBuffer()],
    ["small", "a.png", () => slip().resize(260).toBuffer()],
    ["huge", "a.jpg", () => slip().resize(7000).jpeg().toBuffer()],
    [
      "black on transparent black",
      "a.png",
      async () =>
        plain(600, 120)
          .linear(0, 0)
          .joinChannel(await slip().resize(600, 120).negate().toColourspace("b-w").toBuffer())
          .png()
          .toBuffer(),
    ],
  ])("%s", async (_, name, make) => {
    expect((await read(name, await make())).value).toEqual({
      text: `${LINE}\n`,
      pages: [1],
      gaps: [],
      recognised: [1],
      scans: { 1: expect.objectContaining({ words: LINE.split(" ").map(() => expect.any(Array)) }) },
    });
  });

  test("as a fax, whose pixels are twice as tall as wide", async () => {
    const fax = await slip()
      .resize(600, 60, { fit: "fill" })
      .threshold(170)
      .toColourspace("b-w")
      .tiff({ compression: "ccittfax4", bitdepth: 1, xres: 8, yres: 4 })
      .toBuffer();
    expect((await read("a.tif", fax)).value.text).toBe(`${LINE}\n`);
    const [picture] = (await pagePictures("a.tif", fax, 1)).pictures;
    expect(await sharp(picture).metadata()).toMatchObject({ width: 600, height: 120 });
  });
});

test("a table keeps its rows, with its lone figures and its light heading, and columns are not interleaved", async () => {
  const rows = [
    ["Description", "Quantity", "Amount"],
    ["Copier paper", "4", "86.00"],
    ["Toner cartridge", "1", "64.00"],
    ["Total", "5", "150.00"],
  ];
  const left = ["Discovery calls", "Territory planning", "Contract law", "Public speaking"];
  const right = [
    "Won back a regional distributor.",
    "Closed 120% of quota in 2025.",
    "Started a referral program.",
    "Trained three new colleagues.",
  ];
  const page = await printed(
    (pdf) => {
      pdf.fontSize(10).rect(10, 10, 480, 20).fill("navy");
      for (const [row, cells] of rows.entries())
        for (const [column, cell] of cells.entries()) {
          const [x, y] = [10 + column * 160, 10 + row * 20];
          pdf
            .rect(x, y, 160, 20)
            .stroke()
            .fillColor(row === 0 ? "white" : "black")
            .text(cell, x + 5, y + 6);
        }
      pdf.text(
        "The table above and the two columns below are all on one page, as in many a report.",
        10,
        105,
      );
      pdf.text(left.join("\n"), 10, 130).text(right.join("\n"), 200, 136);
    },
    [500, 210],
    1400,
  );
  const { value } = await read("a.png", await sharp(page).rotate(1.5, { background: "white" }).toBuffer());
  const lines = value.text.trim().split("\n");
  expect(lines.slice(0, 4)).toEqual(rows.map((cells) => cells.join("\t")));
  expect(lines.slice(5)).toEqual([...left, ...right]);
});

test("in a mixed PDF only the scanned pages are recognised, and a blank one is a gap", async () => {
  const pdf = await drawPdf(
    (pdf) =>
      drawScan(
        pdf.text("Started a referral program.").addPage().image(SLIP, 40, 40, { width: 200 }).addPage(),
      ),
    { size: [400, 300] },
  );
  const progress = [];
  const { value } = await read("a.pdf", pdf, { onProgress: (...counts) => progress.push(counts.join("/")) });
  expect([value.recognised, value.gaps]).toEqual([[2], [expect.stringMatching(/^Page 3 is blank/)]]);
  expect(progress).toEqual(["0/2", "1/2", "2/2"]);
  const find = quoteFinder(value);
  expect(find(LINE).value).toMatchObject({ page: 2, recognised: true });
  expect(find("Started a referral program").value).not.toHaveProperty("recognised");
});

test("a scan under a long stamp is recognised, and a background under as much text is no gap", async () => {
  const stamp = "Envelope ID 4F2A-77C1-90BB. Signed electronically and filed on 4 January 2027.";
  const grey = await sharp({ create: { width: 8, height: 8, channels: 3, background: "#ddd" } })
    .png()
    .toBuffer();
  const stamped = (picture, options) =>
    drawPdf((pdf) => pdf.image(picture, 0, 0, options).fontSize(6).text(stamp, 5, 2), {
      size: [300, 75],
      margin: 0,
    });
  const wide = await sharp(SLIP).resize(1200, 300, { fit: "contain", background: "white" }).toBuffer();
  const scan = (await read("a.pdf", await stamped(wide, { width: 300 }))).value;
  expect([quoteFinder(scan)(LINE).ok, scan.gaps]).toEqual([true, []]);
  const flyer = (await read("a.pdf", await stamped(grey, { width: 300, height: 75 }))).value;
  expect([flyer.text.trim(), flyer.gaps]).toEqual([stamp, []]);
});

test("a page whose font maps to no letters is recognised from how it looks", async () => {
  const pdf = await drawPdf(
    (pdf) => {
      const map = pdf.ref({});
      map.end("1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <21> <7e> <e021> endbfrange");
      pdf.page.fonts.Odd = pdf.ref({ Type: "Font", Subtype: "Type1", BaseFont: "Helvetica", ToUnicode: map });
      pdf.page.fonts.Odd.end();
      pdf.addContent(`1 0 0 -1 0 300 cm BT /Odd 12 Tf 40 200 Td (${LINE}) Tj ET`);
    },
    { size: [400, 300] },
  );
  expect((await readDocument("a.pdf", pdf)).problem).toMatch(/meaningless symbols/);
  expect((await read("a.pdf", pdf)).value).toMatchObject({ text: `${LINE}\n`, gaps: [], recognised: [1] });
});

const noise = () => {
  let seed = 1;
  const next = () => {
    seed = (seed * 48271) % 2147483647;
    return seed % 256;
  };
  return sharp(Uint8Array.from({ length: 3600 }, next), {
    raw: { width: 60, height: 60, channels: 1 },
  }).resize(400);
};

test.each([
  ["a blank page", "a.png", () => plain(600, 800).png().toBuffer(), /No text was recognised.*blank/],
  ["one pixel", "a.gif", () => plain(1, 1).gif().toBuffer(), /blank/],
  ["noise", "a.png", () => noise().png().toBuffer(), /no text can be made out/],
  ["a blurred page", "a.png", () => slip().blur(6).toBuffer(), /No text was recognised/],
  [
    "a blank scan with a scanner's stamp",
    "a.pdf",
    () => drawPdf((pdf) => drawScan(pdf).text("Scanned with PocketScan")),
    /blank/,
  ],
  ["half a file", "a.png", () => SLIP.subarray(0, SLIP.length / 2), /damaged/],
  ["half a HEIC file", "a.heic", () => HEIC.subarray(0, HEIC.length / 2), /damaged/],
  [
    "a drawing under a picture's name",
    "a.png",
    () => Buffer.from('<svg width="9" height="9"/>'),
    /not really a picture/,
  ],
  [
    "a picture with too many pixels",
    "a.jpg",
    async () => {
      const jpeg = await plain(8, 8).jpeg().toBuffer();
      // The frame's header has the height and the width.
      jpeg.writeUInt32BE(20_000 * 0x10001, jpeg.indexOf("ffc0", 0, "hex") + 5);
      return jpeg;
    },
    /20000 by 20000 pixels.*120 megapixels/,
  ],
])("%s is refused with its cause", async (_, name, make, problem) => {
  expect((await read(name, await make())).problem).toMatch(problem);
});

describe("pages take turns", () => {
  const pages = THREADS * 4;
  const long = () => tiffOf(...Array(pages).fill(SLIP));

  test("so a long scan does not hold up a short one", async () => {
    let [done, short] = [0, undefined];
    const onProgress = (count) => {
      done = count;
      short ??= read("short.png", SLIP).then(() => done);
    };
    const { value } = await read("long.tif", await long(), { onProgress });
    expect(await short).toBeLessThan(pages - THREADS);
    expect([value.text, value.recognised.length]).toEqual([`${LINE}\n`.repeat(pages), pages]);
  });

  test("and a crashed thread costs one page", async () => {
    const tiff = await tiffOf(SLIP, SLIP);
    vi.spyOn(Worker.prototype, "postMessage").mockImplementationOnce(function () {
      void this.terminate();
    });
    const { value } = await read("a.tif", tiff);
    expect([value.text.trim(), value.gaps]).toEqual([
      LINE,
      [expect.stringMatching(/^Page \d could not be recognised/)],
    ]);
  });

  test("and a signal stops the page at work and those that wait, but no other file", async () => {
    const [stop, reason, onProgress] = [new AbortController(), new Error("Cancelled."), vi.fn()];
    const tiff = await long();
    vi.spyOn(Worker.prototype, "postMessage").mockImplementationOnce(() =>
      setImmediate(() => stop.abort(reason)),
    );
    const stopped = [1, 2].map(() =>
      read("a.tif", tiff, { signal: stop.signal, onProgress }).catch((error) => error),
    );
    expect(await Promise.all(stopped)).toEqual([reason, reason]);
    expect(onProgress.mock.calls.filter(([done]) => done > 0)).toEqual([]);
    expect((await read("a.png", SLIP)).value.text).toBe(`${LINE}\n`);
  });
});

describe("languages", () => {
  const DATA = "node_modules/@tesseract.js-data/deu/4.0.0_best_int/deu.traineddata.gz";
  const INSTALL = /npm install @tesseract\.js-data\/deu$/;

  test("one that is not installed is reported by check, and when a scan needs it", async () => {
    const { harness, root } = await mocked({}, () => "", "languages: [eng, deu]");
    expect((await harness.check()).problems).toMatchObject([
      { file: "HARNESS.md", message: expect.stringMatching(INSTALL) },
    ]);
    expect((await read("a.png", SLIP, { languages: ["deu"], folder: root })).problem).toMatch(INSTALL);
  });

  test("data is found in the harness folder, and is refused if it is damaged", async () => {
    const english = createRequire(import.meta.url).resolve(
      "@tesseract.js-data/eng/4.0.0_best_int/eng.traineddata.gz",
    );
    const readWith = (data) =>
      read("a.png", SLIP, { languages: ["deu", "eng"], folder: folder({ [DATA]: data }) });
    expect((await readWith(readFileSync(english))).value.text).toBe(`${LINE}\n`);
    expect((await readWith("Half of it.")).problem).toMatch(/damaged.*deu/);
  });
});

test.each([
  ["Built an Al tool and an APl, and | like it", "Built an AI tool and an API, and I like it"],
  ["Al Jazeera | ada@example.com | 2 l of oil | GlobalUI, HtmlUI, Alí"],
])("a stroke is an I only where the words around it say so: %s", (text, mended = text) => {
  expect(withCapitalI(text)).toBe(mended);
});

test("a space before a dot is taken out of an e-mail address, and out of nothing else", () => {
  expect(withWholeAddresses("ada .okafor@example .com knows C# and .NET")).toBe(
    "ada.okafor@example.com knows C# and .NET",
  );
});

test("pictures of pages are upright JPEGs of a model's size, and other files have none", async () => {
  const sizesOf = async (...input) => {
    const { pictures, pages } = await pagePictures(...input);
    const all = await Promise.all(pictures.map((picture) => sharp(picture).metadata()));
    return [pages, ...all.map(({ format, width, height }) => `${format} ${width}x${height}`)];
  };
  expect(await sizesOf("a.pdf", await makePdf("1", "2", "3"), 2)).toEqual([
    3,
    ...Array(2).fill(expect.stringMatching(/^jpeg 11\d\dx1500$/)),
  ]);
  const photo = await plain(4000, 2000).withMetadata({ orientation: 6 }).jpeg().toBuffer();
  expect(await sizesOf("a.jpg", photo, 5)).toEqual([1, "jpeg 750x1500"]);
  expect(await sizesOf("a.heic", HEIC, 5)).toEqual([1, "jpeg 70x520"]);
  for (const [name, bytes] of [
    ["a.docx", await makeDocx("1")],
    ["a.pdf", SLIP],
    ["a.png", SLIP.subarray(0, 300)],
  ])
    expect(await sizesOf(name, bytes, 5)).toEqual([0]);
});

test("the built library recognises a picture, prints nothing, and lets the process end", async () => {
  const keep =
    "## keep\n```yaml\ntool: Write\nargs: { file_path: read.txt, content: '{{ item.text }}' }\n```";
  const root = folder({
    "HARNESS.md": "You read.",
    "jobs/read.md": front("for-each: in/*", keep),
    "in/a.heic": HEIC,
  });
  const program = `
    const harness = await (await import("pitwall")).openHarness(${JSON.stringify(root)});
    await harness.run("read");
    await harness.close();
    setTimeout(() => console.log("Still running."), 10_000).unref();`;
  const ended = await start(process.execPath, ["--input-type=module", "-e", program], { cwd: PROJECT }).ended;
  expect([ended.stdout, ended.stderr]).toEqual(["", ""]);
  expect(readFileSync(join(root, "read.txt"), "utf8")).toContain(LINE);
});
