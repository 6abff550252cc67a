import { execFileSync } from "node:child_process";
import { buffer } from "node:stream/consumers";
import PDFDocument from "pdfkit";
import sharp from "sharp";

/** Prints and scans a PDF of one page, in black and white at 200 dpi, a little askew. This needs Poppler's pdftoppm. */
export async function toScan(printed) {
  const page = execFileSync("pdftoppm", ["-r", "200", "-png", "-singlefile"], { input: printed });
  const askew = await sharp(page).rotate(0.8, { background: "white" }).toBuffer();
  const picture = await sharp(askew).threshold(170).png({ colours: 2 }).toBuffer();
  const pdf = new PDFDocument({ size: "LETTER", margin: 0, info: { CreationDate: new Date(0) } });
  pdf.image(picture, 0, 0, { fit: [612, 792] }).end();
  return buffer(pdf);
}
