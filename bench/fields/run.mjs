// node bench/fields/run.mjs --data FOLDER --out FILE [--model NAME --python PATH] [--from 0] [--to 59] [--step 1] [--sides a,b] [--show]
// FOLDER is SROIE's, with box/ and key/, and PATH is a Python that has langextract. The sides take each receipt by turns.
// Each grade is added to FILE as a line, and what is there already is not run again. Without --model it only reports.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { FIELDS, grade, receipt } from "./receipts.mjs";
import { SIDES } from "./sides.mjs";

const option = (fallback) => ({ type: "string", default: fallback });
const { data, out, model, python, from, to, step, sides, show } = parseArgs({
  options: {
    ...{ data: option(""), out: option(""), model: option(""), python: option("python3") },
    ...{
      from: option("0"),
      to: option("59"),
      step: option("1"),
      sides: option(Object.keys(SIDES).join()),
      show: { type: "boolean" },
    },
  },
}).values;
if (!out || (model && !data)) throw new Error("Give --out and, to run a model, --data.");

const recorded = () =>
  existsSync(out) ? readFileSync(out, "utf8").split("\n").filter(Boolean).map(JSON.parse) : [];
const opened = {};
try {
  for (let number = Number(from); model && number <= Number(to); number += Number(step)) {
    const { id, text, truth } = receipt(data, number);
    for (const side of sides.split(",")) {
      if (recorded().some((result) => result.id === id && result.side === side)) continue;
      opened[side] ??= await SIDES[side]({ model, python });
      const { values, usages } = await opened[side].answer(text);
      const grades = Object.fromEntries(
        Object.keys(FIELDS).map((field) => [field, grade(field, values[field], truth[field])]),
      );
      const sum = (count) => usages.reduce((total, usage) => total + count(usage), 0);
      const cost = {
        calls: usages.length,
        read: sum(({ input, cached }) => input - cached),
        written: sum(({ output }) => output),
      };
      appendFileSync(out, `${JSON.stringify({ id, side, ...grades, ...cost })}\n`);
      for (const field of show ? Object.keys(FIELDS).filter((own) => grades[own] !== "right") : [])
        console.error(
          `${id} ${side} ${field}: ${JSON.stringify(values[field])}, labelled ${JSON.stringify(truth[field])}`,
          values.evidence?.[field]?.text ?? "",
        );
    }
  }
} finally {
  for (const side of Object.values(opened)) await side.close();
}

const rows = Object.keys(SIDES).map((side) => {
  const own = recorded().filter((result) => result.side === side);
  const counts = (fields) =>
    ["right", "wrong", "empty"]
      .map((wanted) => own.flatMap((result) => fields.filter((field) => result[field] === wanted)).length)
      .join(" / ");
  const mean = (key) => Math.round(own.reduce((sum, result) => sum + result[key], 0) / own.length);
  const byField = Object.fromEntries(Object.keys(FIELDS).map((field) => [field, counts([field])]));
  return [
    side,
    {
      receipts: own.length,
      ...byField,
      all: counts(Object.keys(FIELDS)),
      read: mean("read"),
      written: mean("written"),
    },
  ];
});
console.log("Right / wrong / left empty, and the tokens for a receipt:");
console.table(Object.fromEntries(rows));
