// The scripted demo tests the example and the runtime here, and measures no model.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readTable } from "../../src/documents/read-table.ts";
import { example } from "./example.ts";

test("the invoices example gives one sheet, with the wrong sum, the other amount and the duplicate marked", async () => {
  const { harness, root } = await example("invoices");
  const { status, report } = await harness.run();
  const { value } = await readTable(report, readFileSync(join(root, report)), { sheet: "Results" });
  expect([status, value.rows.length]).toEqual(["done", 6]);
  const { results } = await harness.results();
  const rows = results.map(({ key, values, findings, duplicates }) => [
    key.slice(9),
    [values.total, ...findings, ...duplicates],
  ]);
  expect(Object.fromEntries(rows)).toEqual({
    "brightwater.pdf": [1133.4],
    "harrowby-scan.pdf": [408],
    "kesselring.pdf": [1365.41, "invoices/kesselring-kopie.pdf"],
    "kesselring-kopie.pdf": [1365.41, "invoices/kesselring.pdf"],
    "northgate.pdf": [1668, "The order is for another amount."],
    "vaucluse.pdf": [2956, "The lines do not add up to the total."],
  });
});
