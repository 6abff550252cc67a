import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { readTable } from "../../src/documents/read-table.ts";
import { front, mocked, RESUME, RUBRIC, scorecard, stage } from "../support/harness.ts";

const FIELDS = `fields:
  number: text
  issued: date
  total: number
  paid: boolean
  lines:
    each: { what: text, amount: number }
checks:
  - assert: '(answer.lines | sum: "amount") == answer.total'
    else: The lines do not add up to the total.
attempts: 1
unresolved: continue`;

export const invoice = (number, total = "12.50", issued = "3 November 2026") =>
  `Number ${number}\nIssued ${issued}\nBolts 12.50\nTotal ${total}\nAlready paid in full\n`;

/** The model reads what `invoice` wrote. */
function reading({ text }) {
  const said = (pattern, value = (found) => found) => {
    const [quote, found] = pattern.exec(text) ?? [];
    return quote ? { quote, value: value(found) } : null;
  };
  return {
    json: {
      number: said(/^Number (.+)$/m),
      issued: said(/^Issued (.+)$/m, (date) => (date.includes("/") ? "2026-03-04" : "2026-11-03")),
      total: said(/^Total (.+)$/m, Number),
      paid: said(/Already paid in full/, () => true),
      lines: [{ what: said(/^(Bolts)/m), amount: said(/^Bolts (.+)$/m, Number) }],
    },
  };
}

export const invoiceJob = (keys = "") => ({
  "jobs/read.md": front(`for-each: in/*\n${keys}`, stage("extract", FIELDS, "Read it.")),
});
export const invoices = (files, keys) => mocked({ ...invoiceJob(keys), ...files }, reading, "");

/** Ada is shortlisted, Bob is a maybe, and the empty file is blocked. */
export function resumes(keys = "", files = {}) {
  const all = {
    "jobs/screen.md": front(
      `for-each: inbox/*\n${keys}`,
      stage("score", "rubric: context/rubric.md", "Score it."),
    ),
    "context/rubric.md": RUBRIC,
    "inbox/a-bob.txt": `${RESUME}Bob.`,
    "inbox/b-ada.txt": RESUME,
    "inbox/c-empty.pdf": "",
    ...files,
  };
  return mocked(all, ({ text }) => ({
    json: text.includes("Bob.") ? scorecard([], 1, "None <b>at</b> all.") : scorecard(),
  }));
}

const TRIAGE = `schema:
  type: object
  required: [summary, kind, priority]
  properties:
    summary: { type: string }
    kind: { enum: [bug, billing] }
    priority: { enum: [urgent, normal, low] }`;

/** Three rows of a table, two of whose ids end alike. */
export function tickets() {
  const files = {
    "jobs/triage.md": front("for-each: { rows: in.csv, key: id }", stage("triage", TRIAGE, "Sort it.")),
    "in.csv": "id,subject,seats\n2025/17,A wrong colour,9\n2026/17,Nothing loads,40\n2026/3,Charged twice,\n",
  };
  const answers = {
    colour: { summary: "The logo is green.", kind: "bug", priority: "low" },
    loads: { summary: "The board is blank.", kind: "bug", priority: "urgent" },
    twice: { summary: "A refund is due.", kind: "billing", priority: "normal" },
  };
  return mocked(files, ({ text }) => ({ json: answers[/colour|loads|twice/.exec(text)[0]] }));
}

export const read = (root, path) => readFileSync(join(root, path), "utf8");
export const csvIn = (root, path) => parse(read(root, path), { bom: true, columns: true });

export async function sheetIn(root, path, sheet) {
  const table = await readTable(path, readFileSync(join(root, path)), { sheet });
  if (!table.ok) throw new Error(table.problem);
  return table.value.rows.map(({ fields }) => fields);
}

/** Returns one property of each result, by the item's key. */
export async function byKey(harness, name) {
  const { results } = await harness.results(undefined, { limit: 500 });
  return Object.fromEntries(results.filter((row) => !row.superseded).map((row) => [row.key, row[name]]));
}
