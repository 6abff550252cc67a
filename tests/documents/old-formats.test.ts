import { readFileSync } from "node:fs";
import fc from "fast-check";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { quoteFinder } from "../../src/documents/find-quote.ts";
import { HIDDEN_GAP, PICTURE_GAP, STRUCK_GAP } from "../../src/documents/formats/notation.ts";
import { readDocument } from "../../src/documents/read-document.ts";
import { makeLockedOfficeFile, officeFile, relationships } from "../support/documents.ts";

const saved = (name) => readFileSync(new URL(`saved/${name}`, import.meta.url));
const read = async (name, bytes = saved(name)) => {
  const result = await readDocument(name, Buffer.from(bytes));
  return result.value ?? result;
};
const rtf = (body) => String.raw`{\rtf1\ansi ${body}}`;
const odt = (text, styles = "") =>
  zipSync({
    "content.xml": strToU8(
      `<document-content><automatic-styles>${styles}</automatic-styles><body><text>${text}</text></body></document-content>`,
    ),
  });
const edited = (name, part, edit) => {
  const parts = unzipSync(saved(name));
  return zipSync({ ...parts, [part]: strToU8(edit(strFromU8(parts[part]))) });
};
/** The saved .doc, changed by a function that is also told where Word's own stream starts. */
const patchedDoc = (patch) => {
  const file = saved("resume.doc");
  patch(file, file.indexOf(Buffer.from("eca5", "hex")));
  return file;
};

const RESUME = `Zoë Wiśniewska, Łódź

Account executive
See [my portfolio](https://example.com/zoe) for “Ελλάδα”, Київ and 東京.
• Closed €1.2M in new business[^1]
• Led a team of four people
• Opened a shop of 300 m²
Speaks Polish.

Year\tRegion\tQuota
2024\t\t112%
All years\t\t108%
Education
1. Master of Economics
a) Thesis on pricing
2. Bachelor of Arts
with honours
☒Can travel ☐Needs a visa

Available from March

[^1]: Audited in 2025.

References on request
`;
const GAPS = [STRUCK_GAP, HIDDEN_GAP, "Comments are not read.", PICTURE_GAP];

describe("one resume, saved by LibreOffice", () => {
  test.each(["docx", "doc", "odt"])("as %s has the same text, pages and gaps", async (format) => {
    expect(await read(`resume.${format}`)).toEqual({
      text: RESUME,
      pages: [1, 13],
      gaps: GAPS,
      isUnwrapped: true,
    });
  });

  test("as rtf is the same but for its tick boxes, whose state LibreOffice does not save", async () => {
    const { text, pages, gaps } = await read("resume.rtf");
    expect([text, pages]).toEqual([RESUME.replace(/[☒☐]/g, ""), [1, 13]]);
    expect(gaps).toEqual(GAPS.toSpliced(3, 0, expect.stringMatching(/tick box is left out/)));
  });

  test("as pptx has a page for each slide, with its title first", async () => {
    const document = await read("slides.pptx");
    expect(document.text.split("\n").filter(Boolean)).toEqual([
      "Zoë Wiśniewska, Łódź",
      "See [my portfolio](https://example.com/zoe) for “Ελλάδα”, Київ and 東京.",
      "• Opened a shop of 300 m²",
      "Speaks Polish.",
      "Account executive",
      "Year\tRegion\tQuota",
      "All years\t\t108%",
      "1. Master of Economics",
      "2. Bachelor of Arts",
    ]);
    expect(quoteFinder(document)("Master of Economics").value).toMatchObject({ page: 3 });
    expect(document.gaps).toEqual([
      "The speaker's notes are not read.",
      expect.stringMatching(/^A hidden slide/),
      PICTURE_GAP,
      STRUCK_GAP,
      HIDDEN_GAP,
    ]);
  });
});

describe("a file that Word would open under another name", () => {
  test.each([
    ["a.doc", "resume.rtf"],
    ["a.doc", "resume.docx"],
    ["a.DOC", "resume.odt"],
    ["a.rtf", "resume.doc"],
    ["a.rtf", "resume.docx"],
  ])("%s is read as the %s that it is", async (name, real) => {
    expect(await read(name, saved(real))).toEqual(await read(real));
  });

  test.each([
    ["a.html", Buffer.from("\ufeff<html><p>Zoë <s>no</s>", "utf16le")],
    ["a.html", "\r\n<table><tr><td>Zoë<td hidden>no"],
    ["a.txt", "Zoë <zoe@example.com>\n"],
  ])("a .doc is read as the %s that it is", async (real, bytes) => {
    expect(await read("a.doc", bytes)).toEqual({
      ...(await read(real, bytes)),
      text: expect.stringMatching(/^Zoë/),
    });
  });
});

test.each([
  [
    "code pages by font",
    String.raw`\ansicpg1250{\fonttbl{\f0 A;}{\f1\fcharset204 B;}{\f2\fcharset128 C;}}\'b3 {\f1\'c4\'e0} {\f2\'93\'8c\'8b\'9e}`,
    "ł Да 東京",
  ],
  [
    "stand-ins for Unicode",
    String.raw`\u322?a{\uc2\u26481\'93\'8cb}{\uc0\u-10179\u-8704 c}\u233\'e9`,
    "ła東b😀cé",
  ],
  [
    "WordPad's bullets",
    String.raw`{\fonttbl{\f1\fcharset2 Symbol;}}{\pntext\f1\'B7\tab}{\*\pn{\pntxtb\'B7}}One\par\pard Two`,
    "• One\nTwo",
  ],
  ["TextEdit's line ends", "One\\\nTwo\\uc0\\u8232 Three", "One\nTwo\nThree"],
  ["a deleted end of a paragraph", String.raw`One {\deleted gone\par}two`, "One two"],
  ["binary data and unknown groups", String.raw`a{\pict\bin3 }}}}{\*\novel no}{\info{\title no}}b`, "ab"],
  ["a header that is switched off", String.raw`{\headerf no}{\headerl no}{\headerr Top}Body`, "Top\n\nBody"],
  [
    "a nested table",
    String.raw`\intbl a\cell\itap2 b\nestcell c\nestcell{\*\nesttableprops\nestrow}{\nonesttables\par}\itap1\cell\row`,
    "a\tb\tc",
  ],
  [
    "a form",
    String.raw`{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}}{\field{\*\fldinst FORMDROPDOWN{\*\formfield{\fftype2\ffres1{\*\ffl No}{\*\ffl Yes}}}}}`,
    "☒Yes",
  ],
  ["black on a black highlight", String.raw`{\colortbl;\red0\green0\blue0;}a {\highlight1 no} b`, "a b"],
  [
    "white on a dark page",
    String.raw`{\colortbl;\red255\green255\blue255;}{\*\background{\shp{\*\shpinst{\sp{\sn fillColor}{\sv 0}}}}}\cf1 Seen`,
    "Seen",
  ],
])("RTF: %s", async (_, body, text) => {
  expect((await read("a.rtf", rtf(body))).text).toBe(`${text}\n`);
});

test("RTF: a section starts a page unless it runs on", async () => {
  expect((await read("a.rtf", rtf(String.raw`a\sect\sectd\sbknone b\sect\sectd c\page d`))).pages).toEqual([
    1, 3, 4,
  ]);
});

test("RTF: any text comes back as it was written", async () => {
  const escaped = (text) =>
    text.replace(/[\s\S]/g, (each) => (/\w/.test(each) ? each : `\\u${each.charCodeAt(0)}?`));
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: "grapheme", size: "large" }), async (words) => {
      const text = `a${words.replace(/\s/g, " ")}z`;
      expect((await read("a.rtf", rtf(escaped(text)))).text).toBe(`${text}\n`);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("ODT: lists go on counting, hidden sections are left out, and pages end where they were seen to", async () => {
  const list = (more) => `<list style-name="L" ${more}><list-item><p>item</p></list-item></list>`;
  const document = await read(
    "a.odt",
    odt(
      `${list("")}<section display="none"><p>no</p></section>${list('continue-numbering="true"')}<p><soft-page-break/>a<s c="2"/>b</p>${list("")}`,
      '<list-style name="L"><list-level-style-number level="1" num-format="I" num-suffix="."/></list-style>',
    ),
  );
  expect(document).toMatchObject({
    text: "I. item\n\nII. item\na  b\nI. item\n",
    pages: [1, 4],
    gaps: [HIDDEN_GAP],
  });
});

test("ODT: frames that are fixed to pages are read page by page", async () => {
  const frame = (page, layer) =>
    `<frame anchor-page-number="${page}" z-index="${layer}"><text-box><p>${page}.${layer}</p></text-box></frame>`;
  const { text } = await read("a.odt", odt(frame(2, 0) + frame(1, 2) + frame(1, 1)));
  expect(text).toBe("1.1\n\n1.2\n\n2.0\n");
});

test("PPTX: a placeholder takes its bullet and its colours from the master and the theme", async () => {
  const shape = (runs) =>
    `<sp><nvSpPr><nvPr><ph idx="1"/></nvPr></nvSpPr><txBody><p>${runs}</p></txBody></sp>`;
  const inked = (role) => `<solidFill><schemeClr val="${role}"/></solidFill>`;
  const { text, gaps } = await read(
    "a.pptx",
    officeFile({
      "ppt/presentation.xml": '<presentation><sldIdLst><sldId r:id="r0" id="256"/></sldIdLst></presentation>',
      "ppt/_rels/presentation.xml.rels": relationships(["slide", "s.xml"]),
      "ppt/s.xml": `<sld><cSld><spTree>${shape(`<r><t>Seen</t></r><r><rPr>${inked("bg1")}</rPr><t> no</t></r>`)}</spTree></cSld></sld>`,
      "ppt/_rels/s.xml.rels": relationships(["slideLayout", "l.xml"]),
      "ppt/l.xml": `<sldLayout><cSld><spTree>${shape("<r><t>Click to edit</t></r>")}</spTree></cSld></sldLayout>`,
      "ppt/_rels/l.xml.rels": relationships(["slideMaster", "m.xml"]),
      "ppt/m.xml": `<sldMaster><cSld><bg><bgPr>${inked("bg1")}</bgPr></bg></cSld><clrMap bg1="dk1" tx1="lt1"/><txStyles><bodyStyle><lvl1pPr><buChar char="–"/><defRPr>${inked("tx1")}</defRPr></lvl1pPr></bodyStyle></txStyles></sldMaster>`,
      "ppt/_rels/m.xml.rels": relationships(["theme", "t.xml"]),
      "ppt/t.xml":
        '<theme><themeElements><clrScheme><dk1><srgbClr val="000000"/></dk1><lt1><sysClr lastClr="FFFFFF"/></lt1></clrScheme></themeElements></theme>',
    }),
  );
  expect([text, gaps]).toEqual(["• Seen\n", [HIDDEN_GAP]]);
});

const half = (name) => saved(name).subarray(0, saved(name).length / 2);
const circularChain = (file) => {
  const [table, directory] = [512 * (file.readInt32LE(76) + 1), file.readInt32LE(48)];
  file.writeInt32LE(directory - 1, table + 4 * directory);
  file.writeInt32LE(directory, table + 4 * (directory - 1));
};

test.each([
  ["a.doc", "cut short", () => half("resume.doc"), /damaged.*save it/],
  ["a.rtf", "cut short", () => half("resume.rtf"), /damaged.*save it/],
  ["a.odt", "cut short", () => half("resume.odt"), /damaged.*save it/],
  ["a.pptx", "cut short", () => half("slides.pptx"), /damaged.*save it/],
  ["a.doc", "whose sectors form a circle", () => patchedDoc(circularChain), /damaged/],
  ["a.odt", "that is a DOCX", () => saved("resume.docx"), /not really ODT/],
  ["a.pptx", "that is a DOCX", () => saved("resume.docx"), /not really PPTX/],
  ["a.doc", "that is a PDF", () => "%PDF-1.7\n\0", /ends in \.pdf/],
  ["a.doc", "from Word 95", () => patchedDoc((file, at) => file.writeUInt16LE(104, at + 2)), /Word 95/],
  [
    "a.doc",
    "with a password",
    () => patchedDoc((file, at) => file.writeUInt8(file[at + 11] | 1, at + 11)),
    /password/,
  ],
  ["a.doc", "that is a DOCX with a password", makeLockedOfficeFile, /password/],
  ["a.pptx", "with a password", makeLockedOfficeFile, /password/],
  [
    "a.odt",
    "with a password",
    () => zipSync({ "META-INF/manifest.xml": strToU8("<manifest:encryption-data/>") }),
    /password/,
  ],
  ["a.rtf", "with nothing in it", () => rtf("\\par"), /no text/],
  [
    "a.rtf",
    "that is only a picture",
    () => rtf(String.raw`{\pict\pichgoal14000 00}`),
    /no text.*large picture/,
  ],
  [
    "a.odt",
    "that is only a picture",
    () => odt('<p><frame height="25cm"><image/></frame></p>'),
    /no text.*large picture/,
  ],
  ["a.rtf", "with too much text", () => rtf("word ".repeat(400_001)), /2,000,000 characters/],
  ["a.odt", "with too much text", () => odt(`<p>${"word ".repeat(400_001)}</p>`), /2,000,000 characters/],
  ["a.rtf", "nested too deeply", () => rtf("{".repeat(300)), /nested too deeply/],
  ["a.rtf", "with tables nested too deeply", () => rtf("\\itap999999999 a\\par"), /nested too deeply/],
  [
    "a.pptx",
    "with too many slides",
    () =>
      edited("slides.pptx", "ppt/presentation.xml", (xml) =>
        xml.replace(/<p:sldId [^>]*>/, (one) => one.repeat(498)),
      ),
    /501 pages/,
  ],
  ["a.pages", "of Apple's", () => "PK", /File > Export To/],
])("%s %s is refused", async (name, _, bytes, problem) => {
  expect((await read(name, bytes())).problem).toMatch(problem);
});

test.each(["resume.doc", "resume.rtf"])(
  "%s with wrong bytes is read or refused, and never throws",
  async (name) => {
    const changes = fc.array(fc.tuple(fc.nat(saved(name).length - 1), fc.nat(255)), {
      minLength: 1,
      maxLength: 8,
    });
    await fc.assert(
      fc.asyncProperty(changes, async (all) => {
        const file = saved(name);
        for (const [at, byte] of all) file[at] = byte;
        const { text, problem } = await read(name, file);
        expect(text ?? problem).toMatch(/\w/);
      }),
      { seed: 1, numRuns: 60 },
    );
  },
);
