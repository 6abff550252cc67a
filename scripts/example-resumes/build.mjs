// Builds the resume screener's samples: node scripts/example-resumes/build.mjs
//
// sources/ada-okafor.pdf.txt becomes inbox/ada-okafor.pdf; the inbox's .txt resumes are their own source.
// Each line is one block: "# name", "## section", "### role", "- bullet" or a paragraph. A DOCX may have
// "| table | rows |", and a PDF "=== page", or "=== sidebar" and then "=== main" for two columns.
// A PDF in SCANNED is printed and scanned, and a resume in letters/ arrives as a message with that letter.
// The example's demo.yaml quotes these resumes, so change the two together.
import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { Document, Packer, Paragraph, Table, TableCell, TableRow } from "docx";
import MailComposer from "nodemailer/lib/mail-composer";
import PDFDocument from "pdfkit";
import { toScan } from "../to-scan.mjs";

const sources = new URL("sources/", import.meta.url);
const inbox = new URL("../../examples/resume-screener/inbox/", import.meta.url);

const SANS = { regular: "Helvetica", bold: "Helvetica-Bold", accent: "#1f4e6b" };
const SERIF = { regular: "Times-Roman", bold: "Times-Bold", accent: "#000000" };
const SET_IN_SERIF = new Set(["ruth-lindqvist.pdf", "greg-halloran.pdf"]);
const SCANNED = new Set(["greg-halloran.pdf"]);
const COLUMNS = {
  page: { x: 60, width: 492 },
  sidebar: { x: 60, width: 145 },
  main: { x: 235, width: 317 },
};
const PDF_STYLES = {
  "#": { size: 22, before: 0 },
  "##": { size: 13, before: 14 },
  "###": { size: 11, before: 7 },
};
const DOCX_HEADINGS = { "#": "Title", "##": "Heading1", "###": "Heading2" };

function parse(source) {
  return source
    .trim()
    .split("\n")
    .map((line) => {
      const [, mark = "", text] = line.match(/^(?:(#{1,3}|-|\||===) )?(.*)$/);
      return { mark, text };
    });
}

function toPdf(blocks, theme) {
  // A fixed date keeps the bytes the same from build to build.
  const pdf = new PDFDocument({ size: "LETTER", margin: 60, info: { CreationDate: new Date(0) } });
  let column = COLUMNS.page;
  let columnTop;
  for (const { mark, text } of blocks) {
    if (mark === "===") {
      column = COLUMNS[text];
      if (text === "page") pdf.addPage();
      if (text === "sidebar") columnTop = pdf.y;
      if (text === "main") pdf.y = columnTop;
      continue;
    }
    const heading = PDF_STYLES[mark];
    const y = pdf.y + (heading?.before ?? 3);
    const indent = mark === "-" ? 12 : 0;
    pdf.font(heading ? theme.bold : theme.regular).fontSize(heading?.size ?? 10.5);
    pdf.fillColor(mark === "#" || mark === "##" ? theme.accent : "#222222");
    if (mark === "-") pdf.text("•", column.x, y);
    pdf.text(text, column.x + indent, y, { width: column.width - indent, lineGap: 1.5 });
  }
  pdf.end();
  return buffer(pdf);
}

function toTable(blocks) {
  const cells = blocks.map(({ text }) => text.split("|").slice(0, -1));
  const toCell = (text) => new TableCell({ children: [new Paragraph(text.trim())] });
  return new Table({
    columnWidths: cells[0].map(() => 2000),
    rows: cells.map((row) => new TableRow({ children: row.map(toCell) })),
  });
}

function toDocx(blocks) {
  const children = [];
  let rows = [];
  for (const [index, { mark, text }] of blocks.entries()) {
    if (mark !== "|") {
      const bullet = mark === "-" ? { level: 0 } : undefined;
      children.push(new Paragraph({ text, bullet, heading: DOCX_HEADINGS[mark], spacing: { before: 80 } }));
      continue;
    }
    rows.push({ text });
    if (blocks[index + 1]?.mark !== "|") {
      children.push(toTable(rows));
      rows = [];
    }
  }
  return Packer.toBuffer(new Document({ sections: [{ children }] }));
}

/** The letter's first line is the sender, and its second the subject. */
function toMessage(letter, filename, content) {
  const [from, subject, ...lines] = letter.split("\n");
  return new MailComposer({
    from,
    to: "hiring@example.com",
    subject,
    date: new Date("2026-12-14T16:05:00Z"),
    messageId: `<${filename}@example.com>`,
    baseBoundary: "resume",
    text: lines.join("\n"),
    attachments: [{ filename, content }],
  })
    .compile()
    .build();
}

for (const file of await readdir(sources)) {
  const name = file.replace(/\.txt$/, "");
  const blocks = parse(await readFile(new URL(file, sources), "utf8"));
  const theme = SET_IN_SERIF.has(name) ? SERIF : SANS;
  const written = await (name.endsWith(".pdf") ? toPdf(blocks, theme) : toDocx(blocks));
  const bytes = SCANNED.has(name) ? await toScan(written) : written;
  const letter = new URL(`letters/${file}`, import.meta.url);
  if (existsSync(letter)) {
    const message = await toMessage(await readFile(letter, "utf8"), name, bytes);
    await writeFile(new URL(name.replace(/\.\w+$/, ".eml"), inbox), message);
  } else await writeFile(new URL(name, inbox), bytes);
}
