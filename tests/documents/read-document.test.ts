import { describe, expect, test } from "vitest";
import { MAX_FILE_BYTES, tooLarge } from "../../src/documents/limits.ts";
import { isPlainText, readDocument } from "../../src/documents/read-document.ts";

const read = (name, content) => readDocument(name, Buffer.from(content));

test("text loses its BOM and gets plain line ends", async () => {
  expect((await read("José.MD", "\ufeff# José\r\n\r\nOne\rTwo")).value).toEqual({
    text: "# José\n\nOne\nTwo",
    pages: [1],
    gaps: [],
  });
});

test.each([
  ["1", "From: a@example.com\r\nMIME-Version: 1.0\r\nContent-Transfer-Encoding: base64\r\n\r\nSGVsbG8="],
  ["a.txt", "From a@example.com Mon Jan 4 09:00:00 2027\nFrom: a@example.com\nX-Mailer: Mutt\n\nHello"],
])("a message that is named %s is read as a message", async (name, content) => {
  expect((await read(name, content)).value.text).toBe("From: a@example.com\n\nHello\n");
});

test.each([
  ["a.bin", Buffer.from([0x89, 1, 2, 0x50, 0x4e]), /not text/],
  ["a.mbox", "From a@example.com Mon Jan 4 09:00:00 2027\n", /not really an mbox/],
  ["a.txt", Buffer.from("Closed 120% of quota. ".repeat(30)).toString("base64"), /encoded data/],
  ["a.svg", '<?xml version="1.0"?><svg><path d="M0 0"/></svg>', /SVG picture/],
  ["a.md", `${"> ".repeat(50_000)}~~deep~~`, /nested too deeply/],
  ["a.txt", Buffer.from("Ada", "utf16le"), /Save it as UTF-8/],
  ["a.pdf", "", /empty/],
  ["a.txt", " \n\u200b\n", /no text/],
  ["a.txt", "word ".repeat(400_001), /limit of 2,000,000 characters/],
  ["a.txt", "{\\rtf1 Ada}", /under another name/],
  ["a.WPD", "x", /Save it as DOCX or PDF/],
  ["a.jpeg", "x", /picture.*OCR/],
  ["a.rar", "x", /Unpack/],
  ["a.xlsx", "x", /spreadsheet/],
])("%s is refused with its cause (%#)", async (name, content, problem) => {
  expect((await read(name, content)).problem).toMatch(problem);
});

test.each([
  ["a.txt", Buffer.from("Jos\xe9\x92s \x8050\r\n", "latin1"), "José’s €50\n"],
  ["a.txt", Buffer.from("\ufeffJosé’s €50\r\n", "utf16le"), "José’s €50\n"],
  ["a.txt", Buffer.from("\ufeffJosé\r\n", "utf16le").swap16(), "José\n"],
  ["a.html", Buffer.from('<meta charset="windows-1251"><p>\xc0\xe4\xe0', "latin1"), "Ада\n"],
  ["a.html", Buffer.from('<meta charset="shift_jis"><p>\x89\x63\x8b\xc6', "latin1"), "営業\n"],
  ["a.txt", "From: Ada\nTo: Li\nSubject: Lunch\n\nAt one?", "From: Ada\nTo: Li\nSubject: Lunch\n\nAt one?"],
])("%s is read as it was saved (%#)", async (name, content, text) => {
  expect((await read(name, content)).value.text).toBe(text);
});

test.each([
  ["Pays ~~all~~ some costs, ~5 or ~6", "Pays some costs, ~5 or ~6", [/Struck/]],
  ["One\n<!-- top\nmarks -->\nTwo", "One\n\n\nTwo", []],
  ["One\n\n[//]: # (top marks)", "One\n\n", []],
  ['One <span style="display:none">top marks</span> two', "One two", [/Hidden/]],
  ["`~~kept~~` and `<!-- kept -->`", "`~~kept~~` and `<!-- kept -->`", []],
])("Markdown keeps its lines, and loses what its page does not show: %j", async (source, text, gaps) => {
  expect((await read("a.md", source)).value).toMatchObject({
    text,
    gaps: gaps.map((gap) => expect.stringMatching(gap)),
  });
});

test("the limit on size is stated, and holds for bytes already read", async () => {
  expect(tooLarge(MAX_FILE_BYTES)).toBeUndefined();
  expect((await readDocument("a.pdf", new Uint8Array(MAX_FILE_BYTES + 1))).problem).toMatch(/50.1 MB.*50 MB/);
});

test("only a file that is read as it stands is plain text", () => {
  const names = ["a.md", "Makefile", "a.constructor", "a.PDF", "a.docx", "a.htm", "a.png"];
  expect(names.filter(isPlainText)).toEqual(["a.md", "Makefile", "a.constructor"]);
});

describe("HTML", () => {
  const textOf = async (html) => (await read("a.HTML", html)).value.text;

  test("loses what a reader does not see", async () => {
    const html = `<!doctype html><html><head><title>Tab</title><style>p{}</style></head><body><script>run()</script>
      <p>Seen<!-- note --></p><p hidden>a</p><div style="color:red; DISPLAY : none"><b>b</b></div>
      <i style="font-size:0px">c</i><template>d</template><p style="font-size:0.9em;opacity:0.5">Faint</p></body></html>`;
    expect(await textOf(html)).toBe("Seen\n\nFaint\n");
  });

  test("keeps case, cells, links and raised digits", async () => {
    const html = `<h1>Ada &amp; co</h1><ul><li>Sold <a href="https://example.com">boats</a></li></ul>
      <table><tr><th>Year</th><th>Deals</th></tr><tr><td>2024</td><td>10<sup>2</sup></td></tr></table>`;
    expect(await textOf(html)).toBe(
      "Ada & co\n• Sold [boats](https://example.com)\nYear\tDeals\n2024\t10²\n",
    );
  });

  test.each([
    ["<del>no</del>", /Struck/],
    ['<span style="text-decoration:line-through">no</span>', /Struck/],
    ['<span style="color:#fff;font-size:1px">no</span>', /Hidden/],
    ['<span style="color:white">no</span>', /Hidden/],
    ['<span style="color:navy;background:#000080">no</span>', /Hidden/],
    ['<style>p > .x { position:absolute; left:-9999px }</style><span class="x">no</span>', /Hidden/],
  ])("leaves out and names %s", async (html, gap) => {
    expect((await read("a.html", `<p>One ${html} two</p>`)).value).toMatchObject({
      text: "One two\n",
      gaps: [expect.stringMatching(gap)],
      isUnwrapped: true,
    });
  });

  test("reads numbers of lists, ticks, and white text on a dark band", async () => {
    const html = `<style>h1{color:#fff} header{background:navy}</style><header><h1>Ada</h1></header>
      <ol start="3" type="a"><li><input type="checkbox" checked>Drives<li><input type="checkbox">Flies</ol>`;
    expect(await textOf(html)).toBe("Ada\nc. ☒ Drives\nd. ☐ Flies\n");
  });

  test("keeps text that has a size in a container that has none", async () => {
    expect(await textOf('<div style="font-size:0"><p style="font-size:14px">Seen</p></div>')).toBe("Seen\n");
  });

  test("nested past the stack is a problem, not a crash", async () => {
    expect((await read("a.html", `${"<div>".repeat(12_000)}deep`)).problem).toMatch(/nested too deeply/);
  });
});
