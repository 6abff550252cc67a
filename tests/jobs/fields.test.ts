import fc from "fast-check";
import { expect, test } from "vitest";
import { fieldsContract } from "../../src/checks/fields/contract.ts";
import { proverOf } from "../../src/checks/fields/prove.ts";
import { joinLists } from "../../src/checks/fields/records.ts";
import { plainDocument } from "../../src/documents/document.ts";
import { partsOfText } from "../../src/stages/long/parts.ts";
import { makePdf } from "../support/documents.ts";
import { write } from "../support/folder.ts";
import { front, mocked, stage } from "../support/harness.ts";

const INVOICE = await makePdf(
  "Rechnung Nr. R-2026-041 vom 3. November 2026\nBestellung PO-7\nSchrauben 0,10\nMuttern 0,20",
  "Gesamtbetrag 0,30\nZahlbar ohne Abzug innerhalb eines Monats",
);
const FIELDS = `fields:
  number: { type: text, required: true }
  issued: date
  due: date
  po: text
  kind: [invoice, credit note]
  total: { type: number, description: The amount due }
  lines:
    each: { what: text, amount: number }
`;
const CHECKS = `checks:
  - assert: '(answer.lines | sum: "amount") == answer.total'
    else: The lines do not add up to the total.
  - assert: tables.orders[answer.po].amount == answer.total
    else: The order is for another amount.
`;
const TABLES = "tables:\n  orders: { rows: orders.csv, key: po }";

const said = (quote, value = quote) => ({ quote, value });
const RIGHT = {
  number: said("Nr. R-2026-041", "R-2026-041"),
  issued: said("3. November 2026", "2026-11-03"),
  due: null,
  po: said("PO-7"),
  kind: said("Rechnung Nr. R-2026-041", "invoice"),
  total: said("Gesamtbetrag 0,30", 0.3),
  lines: [
    { what: said("Schrauben"), amount: said("0,10", 0.1) },
    { what: said("Muttern"), amount: said("0,20", 0.2) },
  ],
};

const jobOf = (keys, jobKeys = TABLES) => ({
  "jobs/read.md": front(`for-each: in/*\n${jobKeys}`, stage("extract", keys, "Read it.")),
});

/** Each answer is `RIGHT` with some fields replaced, and the last one is repeated. */
async function read(keys, answers = [{}], files = {}) {
  const handler = (_, number) => ({ json: { ...RIGHT, ...(answers[number] ?? answers.at(-1)) } });
  const all = { ...jobOf(keys), "orders.csv": "po,amount\nPO-7,0.30\n", "in/a.pdf": INVOICE, ...files };
  const { harness, requests, root } = await mocked(all, handler, "");
  return { harness, requests, root, item: (await harness.run()).items[0] };
}

test("the output has plain values, and the evidence for each by its path", async () => {
  const { item, requests } = await read(FIELDS + CHECKS);
  expect(item).toMatchObject({ status: "done", disputed: false, degraded: false });
  expect(item.output).toMatchObject({
    ...{ number: "R-2026-041", issued: "2026-11-03", due: null, kind: "invoice", total: 0.3 },
    lines: [
      { what: "Schrauben", amount: 0.1 },
      { what: "Muttern", amount: 0.2 },
    ],
    evidence: {
      total: { text: "Gesamtbetrag 0,30", file: "a.pdf", page: 2, line: 5 },
      "lines.1.amount": { text: "0,20", line: 4 },
    },
  });
  expect([requests.length, requests[0].tools, item.output.evidence.due]).toEqual([1, [], undefined]);
  expect(requests[0].system).toContain("total (number): The amount due");
});

test.each([
  [{ total: said("Gesamtbetrag 0,30", 30) }, 'total: Its quote does not say 30. In the item, "0,30" is 0.3.'],
  [{ total: said("Gesamtbetrag 9,30", 9.3) }, "total: This quote is not in the document."],
  [{ total: 0.3 }, 'total: Give it as {"quote"'],
  [{ issued: said("3. November 2026", "2026-03-11") }, "issued: Its quote does not say 2026-03-11."],
  [{ po: said("Bestellung PO-7", "PO-8") }, 'po: Its quote does not hold "PO-8"'],
  [{ kind: said("Rechnung", "invoice") }, "kind: This quote is too short to be evidence."],
  [
    { lines: RIGHT.lines.map(({ what }, index) => ({ what, amount: RIGHT.lines[1 - index].amount })) },
    "lines.1: Its values stand in different rows",
  ],
  [{ lines: [...RIGHT.lines, RIGHT.lines[1]] }, "lines.2: An earlier record has these values"],
])("%j goes back to the agent", async (wrong, told) => {
  const { item, requests } = await read(FIELDS, [wrong, {}]);
  expect([item.status, item.output.total, requests.length]).toEqual(["done", 0.3, 2]);
  expect(requests[1].messages.at(-1).text).toContain(told);
});

test("a value that stays unproven blocks the item or, with `unresolved: continue`, is null and a gap", async () => {
  const invented = [{ total: said("Gesamtbetrag 0,30", 300) }];
  expect((await read(FIELDS, invented)).item).toMatchObject({
    status: "blocked",
    error: expect.stringContaining("does not say 300"),
  });
  const { item, requests } = await read(`${FIELDS}unresolved: continue`, invented);
  expect(item).toMatchObject({
    status: "done",
    output: { total: null, po: "PO-7" },
    gaps: [expect.stringContaining("for total")],
  });
  expect(requests).toHaveLength(3);
});

test("a required field that is null blocks the item at once, and one that stays unproven blocks it at last", async () => {
  const keys = `${FIELDS}${CHECKS}unresolved: continue`;
  const absent = await read(keys, [{ number: null, total: said("0,30", 3) }]);
  expect([absent.item.status, absent.requests.length, absent.item.error]).toEqual([
    "blocked",
    1,
    expect.stringContaining("required field number"),
  ]);
  expect((await read(keys, [{ number: said("R-1") }])).item).toMatchObject({
    status: "blocked",
    error: expect.stringContaining("No quote"),
  });
});

test("an assertion that fails goes back with its sentence, and at last blocks the item or disputes it", async () => {
  const other = { "orders.csv": "po,amount\nPO-7,0.31\n" };
  const blocked = await read(FIELDS + CHECKS, [{}], other);
  expect(blocked.requests[1].messages.at(-1).text).toContain("The order is for another amount.");
  expect(blocked.item.status).toBe("blocked");
  const { item } = await read(`${FIELDS}${CHECKS}unresolved: continue`, [{}], other);
  expect(item).toMatchObject({
    status: "done",
    disputed: true,
    findings: ["The order is for another amount."],
    output: { total: 0.3 },
  });
});

test.each([
  ["tables.orders['PO-9'].amount != 1", ['The table orders has no row whose po is "PO-9".']],
  ["tables.orders[answer.due].amount == answer.due", ["There is no po to look up in the table orders."]],
  ["(tables.orders['PO-9'].amount | times: 0) == 0", ['The table orders has no row whose po is "PO-9".']],
  ["(tables.orders.none.amount | minus: 1 | abs) <= 0.01", [expect.stringContaining("no row")]],
  ["not (tables.orders.none.amount < 1)", [expect.stringContaining("no row")]],
  ["tables.orders['PO-7'].AMOUNT > 1", ["This does not hold: tables.orders['PO-7'].AMOUNT > 1"]],
  ["tables.orders.twice.amount == 1", ['The table orders has several different rows whose po is "twice".']],
  ["answer.due == nil or tables.orders[answer.due].amount == 1", []],
  ["tables.orders contains answer.po and not (tables.orders contains 'PO-9')", []],
  ["tables.orders['po-7'].zip == '01234' and tables.orders['PO-7'].amount < 1", []],
  [
    "(0.1 | plus: 0.2) == 0.3 and (1.1 | times: 3) == 3.3 and (0.3 | divided_by: 0.1) == 3 and (1.005 | round: 2) == 1.01",
    [],
  ],
  ["answer.due > '2026-01-01'", [expect.stringContaining("one of its values is empty")]],
  ["answer.issued < '2027-01-01' and answer.lines.size == 2 and answer.lines[0].amount == 0.1", []],
])("the assertion %s has the findings %j", async (expression, findings) => {
  const keys = `${FIELDS}attempts: 1\nunresolved: continue\nchecks:\n  - assert: ${JSON.stringify(expression)}`;
  const { item } = await read(keys, [{}], {
    "orders.csv": "po,amount,zip\nPO-7,0.30,01234\ntwice,1,\ntwice,2,\n",
  });
  expect(item).toMatchObject({ status: "done", findings });
});

test("an assertion reads a CSV's numbers as people write them", async () => {
  const expression =
    "tables.orders[answer.po].amount == answer.total and (tables.orders.big.amount | plus: 1) == 1235";
  const orders = "po;amount\nPO-7;0,30 €\nbig;1.234\n";
  const { item } = await read(`${FIELDS}checks:\n  - assert: ${JSON.stringify(expression)}`, [{}], {
    "orders.csv": orders,
  });
  expect(item).toMatchObject({ status: "done", findings: [] });
});

test.each([
  ["answer.totl == 1", 'Unknown variable "answer.totl". Did you mean "total"?'],
  ['(answer.lines | sum: "amont") == 1', 'have no "amont". Did you mean "amount"?'],
  ["answer.lines.first.amont == 1", 'Did you mean "amount"?'],
  ["tables.order[answer.po].amount == 1", 'Did you mean "orders"?'],
  ["tables.orders[answer.p0].amount == 1", 'Unknown variable "answer.p0"'],
  ["tables.orders[answer.po].amont == 1", 'orders.csv has no column "amont". Did you mean "amount"?'],
  ["answer.total = 1", "would be ignored"],
  ["answer.total + 1 == 2", "would be ignored"],
  ['answer.lines | sum: "amount" == answer.total', "in brackets"],
  ["(answer.total | pluss: 1) == 2", "pluss"],
])("`check` and `run` refuse %s before any call", async (expression, message) => {
  const { harness, root, requests } = await mocked(
    { ...jobOf(FIELDS), "orders.csv": "po,amount\nPO-7,1\n", "in/a.pdf": INVOICE },
    () => "",
  );
  write(root, jobOf(`${FIELDS}checks:\n  - assert: ${JSON.stringify(expression)}`));
  expect((await harness.check()).problems).toMatchObject([
    { severity: "error", message: expect.stringContaining(message) },
  ]);
  await expect(harness.run()).rejects.toThrow(message);
  expect(requests).toEqual([]);
});

test.each([
  ["fields: { total: nubmer }", 'Did you mean "number"?'],
  ["fields: { evidence: text }", "another name"],
  ["fields: { a: { each: { b: { each: { c: text } } } } }", "another list"],
  ["fields: { total: number }\nvotes: 3", "have neither"],
  ["unresolved: continue", "has no effect"],
])("`check` refuses %s", async (keys, message) => {
  const { harness, root } = await mocked({ "in/a.txt": "A." }, () => "");
  write(root, jobOf(keys, ""));
  expect((await harness.check()).problems).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test("a command check gets the answer on standard input", async () => {
  const { item, requests } = await read(`${FIELDS}checks:\n  - command: grep -q '"po":"PO-7"' /dev/stdin`, [
    { po: null },
    {},
  ]);
  expect([item.status, requests.length]).toEqual(["done", 2]);
});

test("votes take the commonest choice, with the evidence of an answer that gave it", async () => {
  const credit = { kind: said("Zahlbar ohne Abzug", "credit note") };
  const { item, requests } = await read(`${FIELDS}${CHECKS}votes: 3`, [{}, credit, credit]);
  expect(item.output).toMatchObject({
    kind: "credit note",
    total: 0.3,
    evidence: { kind: { text: "Zahlbar ohne Abzug" } },
  });
  expect(requests.map(({ temperature }) => temperature > 0)).toEqual([true, true, true]);
});

test("a small model on this machine gives bare values, and code finds where the item says each", async () => {
  const text = "Tea 8.70\nDate: 02/06/18\nTotal\n8.70\nCash 10.00";
  const answers = [
    { total: 8.7, issued: "2008-06-02" },
    { total: 8.7, issued: "2018-06-02" },
  ];
  const files = { ...jobOf("agent: small\nfields: { total: number, issued: date }", ""), "in/a.txt": text };
  const small = front("model: lab/granite-2b\ntools: []", "You read.");
  const { harness, requests } = await mocked({ ...files, "agents/small.md": small }, (_, number) => ({
    json: answers[number],
  }));
  const [{ output }] = (await harness.run()).items;
  expect(requests[0].system).not.toContain("quote");
  expect(requests[1].messages.at(-1).text).toContain(
    'does not have "2008-06-02". In it, "02/06/18" is 2018-06-02 or',
  );
  expect(output).toMatchObject({
    ...answers[1],
    evidence: { total: { line: 4 }, issued: { text: "Date: 02/06/18", ambiguous: true } },
  });
});

test("where a small model quotes too little for a choice, the words around that are the evidence", async () => {
  const answers = [
    { area: said("office"), hurt: said("no one was injured", false) },
    { area: said("office"), hurt: said("was", false) },
    { area: said("office"), hurt: said("No one was hurt", false) },
  ];
  const { harness, requests } = await mocked(
    {
      ...jobOf("agent: small\nfields: { area: [yard, office], hurt: boolean }", ""),
      "agents/small.md": front("model: lab/granite-2b\ntools: []", "You read."),
      "in/a.txt": "A shelf fell in the office.\nNo one was hurt by the falling boxes.",
    },
    (_, number) => ({ json: answers[number] }),
  );
  const [{ output }] = (await harness.run()).items;
  expect(requests[1].messages.at(-1).text).toContain('hurt: The item does not have "no one was injured".');
  expect(requests[2].messages.at(-1).text).toContain("hurt: This quote is too short");
  expect(output.evidence).toMatchObject({
    area: { text: "A shelf fell in the office.", line: 1 },
    hurt: { text: "No one was hurt by the falling boxes.", line: 2 },
  });
});

test("a rubric gives the job's verdict, even after a stage that reads a choice", async () => {
  const stages = [
    stage("extract", "fields: { hurt: boolean }", "Read it."),
    stage("score", "rubric: rubric.md", "Score it."),
  ];
  const quote = "A shelf fell on a driver";
  const answers = [
    { hurt: said(quote, true) },
    { scores: { harm: { quotes: [quote], reason: "It fell.", score: 5 } } },
  ];
  const { harness } = await mocked(
    {
      "jobs/read.md": front("for-each: in/*\ntrust: { check: 0% }", stages.join("\n")),
      "rubric.md": front("verdicts: { urgent: 5, file: 0 }", "## Harm\n- 1: none\n- 5: some"),
      "in/a.txt": `${quote}.`,
    },
    (_, number) => ({ json: answers[number] }),
  );
  await harness.run();
  expect((await harness.results("read")).results).toMatchObject([
    { verdict: "urgent", verdictBy: { stage: "score" } },
  ]);
  expect((await harness.agreement("read")).output.stages).toMatchObject([{ stage: "score" }]);
});

test("a spelling that the item leaves open is marked as ambiguous", async () => {
  const { item } = await read("fields: { due: date }", [{ due: said("03/04/2026", "2026-04-03") }], {
    "in/a.pdf": await makePdf("Due 03/04/2026"),
  });
  expect(item.output).toMatchObject({ due: "2026-04-03", evidence: { due: { ambiguous: true } } });
});

const rowsIn = (text) => [...text.matchAll(/^(Part \w+)\t(\d+)\t([\d.]+)$/gm)];
const recordOf = ([, what, count, amount]) => ({
  what: said(what),
  count: said(count, Number(count)),
  amount: said(amount, Number(amount)),
});

test("a long list is read in parts, and the total is chosen from the passages that the parts gave", async () => {
  const rows = Array.from(
    { length: 600 },
    (_, n) => `Part ${"ABC"[n % 3]}${n % 2 ? n : ""}\t${(n % 4) + 1}\t2.50`,
  );
  const text = ["Total carried over 0.00", ...rows, "Total due 1,500.00"].join("\n");
  const handler = ({ text: shown }) => {
    const total = [said("Total due 1,500.00", 1500), said("Total carried over 0.00", 0)].find(({ quote }) =>
      shown.includes(quote),
    );
    return {
      json: {
        total: total ?? null,
        lines: shown.includes("this is part") ? rowsIn(shown).map(recordOf) : undefined,
      },
    };
  };
  const keys = `fields:\n  total: number\n  lines: { each: { what: text, count: number, amount: number } }\n${CHECKS.split("\n").slice(0, 3).join("\n")}`;
  const { harness, requests } = await mocked({ ...jobOf(keys, ""), "in/a.txt": text }, handler);
  const [{ output, error }] = (await harness.run()).items;
  expect([error, output.total, requests.length > 4]).toEqual([null, 1500, true]);
  expect(output.lines.map(({ what, count, amount }) => `${what}\t${count}\t${amount.toFixed(2)}`)).toEqual(
    rows,
  );
  expect(output.evidence["lines.599.count"].line).toBe(601);
});

test("wherever the seams fall, no record is dropped or doubled, even among rows that are alike", async () => {
  const each = ["what", "count", "amount"].map((name) => ({
    name,
    type: name === "what" ? "text" : "number",
    description: "",
  }));
  const row = fc.tuple(
    fc.constantFrom("Bolt", "Nut", "Washer"),
    fc.constantFrom(1, 2),
    fc.constantFrom("2.00", "7.50"),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(row, { minLength: 30, maxLength: 120 }),
      fc.integer({ min: 300, max: 500 }),
      async (cells, room) => {
        const rows = cells.map(([what, count, amount]) => `Part ${what}\t${count}\t${amount}`);
        const text = `${rows.join("\n")}\n`;
        const [prove, lists] = [proverOf(plainDocument(text), "quoted"), []];
        for (const part of partsOfText(text, room)) {
          const contract = fieldsContract([{ name: "lines", type: "each", each, description: "" }], prove, [
            part,
          ]);
          lists.push(
            (await contract.check({ lines: rowsIn(text.slice(part.from, part.to)).map(recordOf) })).value
              .lists.lines,
          );
        }
        expect(
          joinLists(lists).map(
            ({ what, count, amount }) => `${what.value}\t${count.value}\t${amount.value.toFixed(2)}`,
          ),
        ).toEqual(rows);
      },
    ),
    { seed: 1, numRuns: 25, endOnFailure: true },
  );
});

test("a record is refused as a double although another row has its quantity", async () => {
  const each = ["what", "count", "amount"].map((name) => ({
    name,
    type: name === "what" ? "text" : "number",
  }));
  const text = "Part A\t2\t600\nPart B\t2\t70\n";
  const contract = fieldsContract(
    [{ name: "lines", type: "each", each }],
    proverOf(plainDocument(text), "quoted"),
  );
  const [first] = rowsIn(text).map(recordOf);
  expect((await contract.check({ lines: [first, first] })).problems).toEqual([
    expect.stringContaining("lines.1: An earlier"),
  ]);
});
