// Builds the invoices example's PDFs, its orders.xlsx and its scripted demo: node scripts/example-invoices.mjs
import { mkdir, writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import PDFDocument from "pdfkit";
import writeXlsxFile from "write-excel-file/node";
import { stringify } from "yaml";
import { toScan } from "./to-scan.mjs";

const example = new URL("../examples/invoices/", import.meta.url);

const WORDS = {
  "en-GB": ["Invoice number", "Date", "Your order", "Bill to", "Description", "Amount", "Total due"],
  "de-DE": [
    "Rechnung Nr.",
    "Datum",
    "Ihre Bestellung",
    "Rechnung an",
    "Bezeichnung",
    "Betrag",
    "Gesamtbetrag",
  ],
  "fr-FR": ["Facture n°", "Date", "Votre commande", "Facturé à", "Désignation", "Montant", "Total à payer"],
};

const KESSELRING = {
  ...{
    locale: "de-DE",
    supplier: "Kesselring Werkzeug GmbH",
    number: "RE-26-0877",
    issued: "2026-11-03",
    po: "PO-1042",
  },
  lines: {
    "Akkuschrauber mit Koffer": 1037.4,
    "Bohrersatz aus Hartmetall": 110,
    "Umsatzsteuer 19 %": 218.01,
  },
};
const INVOICES = {
  "brightwater.pdf": {
    ...{
      locale: "en-GB",
      supplier: "Brightwater Paper Ltd",
      number: "BW-20418",
      issued: "2026-11-02",
      po: "PO-1041",
    },
    lines: { "Copy paper, forty boxes": 880, "Envelopes with window": 64.5, "VAT at 20%": 188.9 },
  },
  "kesselring.pdf": KESSELRING,
  "kesselring-kopie.pdf": { ...KESSELRING, stamp: "Zweitschrift. Bitte überweisen Sie den offenen Betrag." },
  // Its lines come to 2,856.00.
  "vaucluse.pdf": {
    ...{
      locale: "fr-FR",
      supplier: "Ateliers du Vaucluse SARL",
      number: "F2026-311",
      issued: "2026-11-09",
      po: "PO-1043",
    },
    lines: { "Tables de réunion en chêne": 2200, "Livraison et montage": 180, "TVA 20 %": 476 },
    total: 2956,
  },
  "northgate.pdf": {
    ...{
      locale: "en-GB",
      supplier: "Northgate Cleaning Ltd",
      number: "NC-7731",
      issued: "2026-11-16",
      po: "PO-1044",
    },
    lines: { "Office cleaning in October": 1150, "Windows, inside and out": 240, "VAT at 20%": 278 },
  },
  "harrowby-scan.pdf": {
    ...{
      locale: "en-GB",
      supplier: "Harrowby Couriers Ltd",
      number: "HC-5592",
      issued: "2026-11-20",
      po: "PO-1045",
    },
    lines: { "Parcels within the city": 312, "Fuel surcharge": 28, "VAT at 20%": 68 },
  },
};
const ORDERS = [
  ["PO-1041", "Brightwater Paper Ltd", 1133.4],
  ["PO-1042", "Kesselring Werkzeug GmbH", 1365.41],
  ["PO-1043", "Ateliers du Vaucluse SARL", 2956],
  ["PO-1044", "Northgate Cleaning Ltd", 1380],
  ["PO-1045", "Harrowby Couriers Ltd", 408],
];

/** Returns each value with the words in which the invoice prints it. These are also the demo's quotes. */
function printed({ locale, supplier, number, issued, po, lines, total }) {
  // The PDF's built-in fonts have no narrow space.
  const money = (value) => ({
    quote: value.toLocaleString(locale, { minimumFractionDigits: 2 }).replace(/\s/g, " "),
    value,
  });
  const text = (value) => ({ quote: value, value });
  const sum = Number(
    Object.values(lines)
      .reduce((a, b) => a + b)
      .toFixed(2),
  );
  return {
    supplier: text(supplier),
    number: text(number),
    issued: {
      quote: new Date(issued).toLocaleDateString(locale, { dateStyle: "long", timeZone: "UTC" }),
      value: issued,
    },
    po: text(po),
    total: money(total ?? sum),
    lines: Object.entries(lines).map(([what, amount]) => ({ what: text(what), amount: money(amount) })),
  };
}

function toPdf({ locale, stamp }, { supplier, number, issued, po, total, lines }) {
  const [numbered, dated, ordered, to, what, amount, due] = WORDS[locale];
  const pdf = new PDFDocument({ size: "LETTER", margin: 70, info: { CreationDate: new Date(0) } });
  const row = (left, right, font = "Helvetica") => {
    const y = pdf.y + 6;
    pdf.font(font).text(left, 70, y).text(right, 380, y, { width: 160, align: "right" });
  };
  pdf.font("Helvetica-Bold").fontSize(20).text(supplier.quote).moveDown().font("Helvetica").fontSize(12);
  if (stamp) pdf.text(stamp).moveDown();
  pdf.text(`${to}: Tallowmere Europe`).moveDown();
  pdf
    .text(`${numbered} ${number.quote}`)
    .text(`${dated}: ${issued.quote}`)
    .text(`${ordered}: ${po.quote}`)
    .moveDown(2);
  row(what, `${amount} (EUR)`, "Helvetica-Bold");
  for (const line of lines) row(line.what.quote, line.amount.quote);
  pdf.moveDown();
  row(due, `${total.quote} EUR`, "Helvetica-Bold");
  pdf.end();
  return buffer(pdf);
}

await mkdir(new URL("invoices/", example), { recursive: true });
const replies = new Map();
for (const [name, invoice] of Object.entries(INVOICES)) {
  const answer = printed(invoice);
  const pdf = await toPdf(invoice, answer);
  await writeFile(new URL(`invoices/${name}`, example), name.includes("scan") ? await toScan(pdf) : pdf);
  // An invoice that fails a check is sent back twice, and the demo stands by its answer.
  replies.set(invoice.number, { when: invoice.number, replies: Array(3).fill({ json: answer }) });
}
const cells = ORDERS.map((row) =>
  row.map((value) => ({ value, format: typeof value === "number" ? "#,##0.00" : undefined })),
);
const header = ["po", "supplier", "amount"].map((value) => ({ value, fontWeight: "bold" }));
const columns = [{ width: 12 }, { width: 30 }, { width: 12 }];
await writeFile(
  new URL("orders.xlsx", example),
  await writeXlsxFile([header, ...cells], { columns }).toBuffer(),
);
await writeFile(
  new URL("demo.yaml", example),
  `# These are scripted replies, not a model's work. They were made with the sample invoices, to show the
# harness at no cost: pitwall run --model script/demo.yaml. Any other invoice gets no answer.
${stringify([...replies.values()])}`,
);
