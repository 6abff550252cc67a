// node bench/scans/resumes.mjs PDF…
// Prints each PDF to a scan, and counts the passages that can still be quoted. It needs Poppler and ImageMagick.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { buffer } from "node:stream/consumers";
import PdfKit from "pdfkit";
import { linesOf, quoteFinder, read } from "./reader.mjs";

const DPI = 200;
const TURNS = [90, 180, 270, 0];
const SKEWS = [1.5, -1, 2, -2.5, 0.7];

let pagesScanned = 0;

/** A PDF of grey JPEGs. Each page is turned and skewed in another way. */
async function scanOf(file) {
  const folder = mkdtempSync(join(tmpdir(), "pitwall-scan-"));
  const pdf = new PdfKit({ autoFirstPage: false });
  execFileSync("pdftoppm", ["-r", `${DPI}`, "-gray", file, join(folder, "page")]);
  for (const page of readdirSync(folder).sort()) {
    const angle = TURNS[pagesScanned % TURNS.length] + SKEWS[pagesScanned++ % SKEWS.length];
    const flags = ["-background", "white", "-rotate", `${angle}`, "-quality", "80", "jpg:-"];
    const image = pdf.openImage(execFileSync("convert", [join(folder, page), ...flags], { maxBuffer: 1e8 }));
    const size = [image.width, image.height].map((pixels) => (pixels * 72) / DPI);
    pdf.addPage({ size }).image(image, 0, 0, { fit: size });
  }
  rmSync(folder, { recursive: true });
  pdf.end();
  return buffer(pdf);
}

/** Returns the lines that can be quoted from the PDF itself. */
async function passagesOf(file) {
  const find = quoteFinder((await read(file, readFileSync(file))).value);
  return linesOf(file).filter((line) => find(line).ok);
}

const total = { found: 0, passages: 0 };
for (const file of process.argv.slice(2)) {
  const passages = await passagesOf(file);
  const scan = await read("scan.pdf", await scanOf(file));
  const find = scan.ok ? quoteFinder(scan.value) : () => scan;
  const missed = passages.filter((passage) => !find(passage).ok);
  console.log(
    `${basename(file)}: ${passages.length - missed.length} of ${passages.length}`,
    ...(scan.value?.gaps ?? []),
  );
  for (const passage of missed)
    console.log(`  ${passage}\n    ${find(passage).problem.replace(/^.*? is: /, "")}`);
  total.found += passages.length - missed.length;
  total.passages += passages.length;
}
const share = ((100 * total.found) / total.passages).toFixed(1);
console.log(`${total.found} of ${total.passages} passages (${share}%), on ${pagesScanned} pages`);
