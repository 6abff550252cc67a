// Sql over a CSV or xlsx file.
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { sql } from "../../src/tools/sql/sql.ts";
import { typedTable } from "../../src/tools/sql/typed-table.ts";
import { contextIn } from "../search/context.ts";
import { makeXlsx } from "../support/documents.ts";
import { folder } from "../support/folder.ts";

function over(database, content) {
  const root = folder({ [database]: content });
  return {
    root,
    schema: () => sql.introduce({ database }, contextIn(root)),
    query: (query, settings) => sql.run({ query, database, ...settings }, contextIn(root)),
  };
}

test.each([
  ["a clean file", "po,amount\n007,1234.5\n008,9\n009,\n"],
  ["German Excel's", Buffer.from("po;amount\r\n007;1.234,50 \x80\r\n008;9,00 \x80\r\n009;\r\n", "latin1")],
  [
    "UTF-16 with a title",
    Buffer.from('\ufeffOrders\n\npo\tamount\n007\t"$1,234.50"\n008\t$9\n009\t\n', "utf16le"),
  ],
])("%s is a table with typed columns, and nothing is written", async (_, content) => {
  const { root, schema, query } = over("orders.csv", content);
  expect(await schema()).toContain("orders(po TEXT, amount REAL)");
  expect(await query("SELECT min(po), max(amount), sum(amount), count(amount) FROM orders")).toContain(
    "| 007 | 1234.5 | 1243.5 | 2 |",
  );
  expect(readdirSync(root)).toEqual(["orders.csv"]);
});

test.each([
  [["1,200"], ["x"], ["1,200"]],
  [["1,200"], ["0.5"], [1200]],
  [["1,200"], ["0,5"], [1.2]],
  [["1.200"], ["0,5"], [1200]],
  [["1.200"], ["x"], [1.2]],
  [["-3", "n/a"], [], ["-3", "n/a"]],
  [["$3", "€4"], [], ["$3", "€4"]],
  [["-$3", ""], [], [-3, null]],
  [["4111111111111111111"], [], ["4111111111111111111"]],
])("%j beside %j is %j", (own, other, expected) => {
  const rows = own.map((a, line) => ({ line, fields: { a, b: other[line] ?? "" } }));
  expect(typedTable("t", { columns: ["a", "b"], rows }).rows.map(([cell]) => cell)).toEqual(expected);
});

test("each sheet of a workbook is a table, and odd names stay names", async () => {
  const { schema, query } = over(
    "book.xlsx",
    await makeXlsx({
      Orders: [
        ["po", "on"],
        [1, new Date("2027-01-04")],
      ],
      "Paid up": [
        ["po", "PO", 'a"); DROP'],
        [1, 2, "x"],
      ],
    }),
  );
  expect(await schema()).toContain('"Paid up"(po INTEGER, "PO (2)" INTEGER, "a""); DROP" TEXT)');
  expect(await query('SELECT "on" FROM orders JOIN "Paid up" USING (po)')).toContain("| 2027-01-04 |");
});

test("a query's limits hold, and a row that has slipped is refused", async () => {
  const { query } = over("t.csv", "a,b\n1,2\n3,4\n");
  await expect(query("DELETE FROM t")).rejects.toThrow("Only one SELECT");
  expect(await query("SELECT * FROM t", { rows: 1 })).toContain("Cut: 1 of more than 1 rows");
  const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n";
  await expect(query(endless, { timeout: 0.2 })).rejects.toThrow("stopped after 0.2 s");
  await expect(over("t.csv", "a,b\n1,2\n3,4,5\n").query("SELECT 1")).rejects.toThrow(
    /t\.csv, cannot be read\. Line 3/,
  );
});
