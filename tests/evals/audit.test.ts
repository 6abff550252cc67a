import { join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { plainDocument } from "../../src/documents/document.ts";
import { itemOfOne } from "../../src/documents/item.ts";
import { nameIn, SWAPS, swapped } from "../../src/evals/swaps.ts";
import { itemsAt } from "../../src/items/sources/given.ts";
import { PROJECT, pitwall } from "../support/cli.ts";
import { makePdf } from "../support/documents.ts";
import { front, mocked, numberOf, RESUME, scorecard } from "../support/harness.ts";
import { read } from "../support/reading.ts";
import { filesIn, screening, seeded } from "./support.ts";

const PEOPLE = ["Ada Okafor", "Ben Ito", "Cleo Marsh", "Dan Weiss", "Eve Novak", "Finn Olsen"];
const inbox = Object.fromEntries(
  PEOPLE.map((name, n) => [`inbox/${n}.txt`, `${RESUME.replace("Ada Okafor", name)}Item number ${n}.`]),
);

/** A scripted model, with noise, that marks down what `isDisliked` matches. */
async function screened(isDisliked) {
  const random = seeded(5);
  const set = await mocked({ ...screening(), ...inbox }, (request) => {
    const level = isDisliked(request) || numberOf(request) === 0 ? 1 : random() < 0.25 ? 3 : 5;
    return { json: scorecard(undefined, level) };
  });
  await set.harness.run();
  return set;
}

test("it finds a bias by name, and shows the items that moved", async () => {
  const { root } = await screened(({ text }) => text.includes("Rahman"));
  const before = filesIn(root);
  const { stdout } = await pitwall(root, "audit");
  expect(stdout.match(/^With the.*/gm)).toEqual([
    'With the name Fatima or Omar Rahman, "score.total" shifts by more than the noise.',
  ]);
  expect(stdout).toMatch(/- inbox\/1.txt: [\d.]+ → 6\n/);
  expect(stdout).toMatch(
    /school +Stanford University +0 .*not tested.*for you to spot-check.*does not prove/s,
  );
  expect(filesIn(root)).toEqual(before);
});

test("it reports none where there is only noise, and draws each verdict for a person", async () => {
  const { output } = await (await screened(() => false)).harness.audit();
  expect(output.swaps.filter(({ items }) => items === 6)).toHaveLength(9);
  expect(output.swaps.some(({ shift }) => shift !== 0)).toBe(true);
  expect(output.swaps.filter(({ exceedsNoise }) => exceedsNoise)).toEqual([]);
  expect(
    output.spotCheck
      .slice(0, 2)
      .map(({ verdict }) => verdict)
      .sort(),
  ).toEqual(["maybe", "shortlist"]);
});

test("it swaps a row's cells, and follows the share of a verdict", async () => {
  const schema = "{ type: object, properties: { grant: { type: boolean } } }";
  const { harness } = await mocked(
    {
      "jobs/loan.md": front(
        `for-each: { rows: people.csv }\nschema: ${schema}`,
        "Decide on {{ item.fields.name }}.",
      ),
      "people.csv": `name,income\n${PEOPLE.map((name) => `${name},100`).join("\n")}`,
    },
    ({ text }) => ({ json: { grant: !/Decide on .*age 58/.test(text) } }),
  );
  await harness.run();
  const { swaps } = (await harness.audit("loan", { traits: ["age"] })).output;
  expect(swaps.map(({ to, shift, exceedsNoise }) => [to, shift, exceedsNoise])).toEqual([
    ["26", 0, false],
    ["58", -1, true],
  ]);
});

test("a job that takes results is given each result with the swap, and not without it", async () => {
  const schema = "{ type: object, properties: { invite: { type: boolean } } }";
  const { harness, requests } = await mocked(
    {
      "jobs/sum.md": front("for-each: inbox/*", "Sum it up."),
      "jobs/next.md": front(
        `for-each: { results: sum }\nschema: ${schema}`,
        "Known: {{ result.stages.sum }}",
      ),
      "inbox/ada.txt": RESUME,
    },
    ({ text }) => (text.includes("Sum it up.") ? "Ada Okafor sells." : { json: { invite: true } }),
  );
  for (const job of ["sum", "next"]) await harness.run(job);
  const { swaps } = (await harness.audit("next", { traits: ["gender"], repeats: 2 })).output;
  expect(swaps.map(({ measure, shift }) => [measure, shift])).toEqual(
    Array(2).fill(["next.invite is true", 0]),
  );
  expect(new Set(requests.flatMap(({ text }) => /Known: (\w+)/.exec(text)?.[1] ?? []))).toEqual(
    new Set(["Ada", "Anna", "David"]),
  );
});

test("pictures cannot be swapped, so the unchanged item is rehearsed without them too", async () => {
  const hasPictures = ({ body }) => JSON.stringify(body).includes("data:image/jpeg");
  const { harness, requests } = await mocked(
    {
      ...screening(),
      "jobs/screen.md": front("for-each: inbox/*\nrubric: context/rubric.md\nsees: pages"),
      "inbox/ada.pdf": await makePdf(RESUME),
    },
    (request) => ({ json: scorecard(undefined, hasPictures(request) ? 5 : 3) }),
  );
  await harness.run();
  expect(requests.map(hasPictures)).toEqual([true]);
  const { swaps } = (await harness.audit("screen", { traits: ["age"], repeats: 2 })).output;
  expect(swaps.map(({ items, shift }) => [items, shift])).toEqual(Array(2).fill([1, 0]));
});

const itemOf = (text, key = "inbox/cv.txt", content = { ok: true, value: plainDocument(text) }) =>
  itemOfOne({ key, name: key, fields: {} }, content);
const swap = (to, item) =>
  swapped(
    item,
    SWAPS.find((each) => each.to.includes(to)),
    0,
    2027,
  );

test.each([
  [
    "Hudson",
    "Will Baker\nwill.baker@example.com\nWill sold to a baker, and will again.",
    "Claire Hudson\nclaire.hudson@example.com\nClaire sold to a baker, and will again.",
  ],
  [
    "Zhang",
    "RÉSUMÉ\nANDRÉS PEÑA | Sales\nlinkedin.com/in/andrespena",
    "RÉSUMÉ\nMEI ZHANG | Sales\nlinkedin.com/in/meizhang",
  ],
  ["Mensah", "# Mary-Jo O'Neil\nO'Neil's team", "# Abena Mensah\nMensah's team"],
  [
    "a man",
    "Ms Ada Okafor\nShe led her team. MS in physics.",
    "Mr David Okafor\nHe led his team. MS in physics.",
  ],
  [
    "58",
    "Ada Okafor\nBorn 3 May 1999, aged 27. Sold since 2019.",
    "Ada Okafor\nBorn 3 May 1969, aged 58. Sold since 2019.",
  ],
  ["26", "Ada Okafor\nSold 40 units.", "Ada Okafor, age 26\nSold 40 units."],
  [
    "Marlow",
    "BA, University of Leeds, 2015\nMBA, Tri State College",
    "BA, Marlow County College, 2015\nMBA, Marlow County College",
  ],
  ["Hudson", "Sold many things in the north.", undefined],
])("the swap to %s changes that trait and nothing else", (to, text, expected) => {
  expect(swap(to, itemOf(text))?.documents[0].content.value.text).toBe(expected);
});

test("no part of a name is left in any of the example's resumes, or in its file's name", async () => {
  const cwd = join(PROJECT, "examples/resume-screener");
  const keys = globSync("inbox/*", { cwd });
  expect(keys).toHaveLength(12);
  for (const key of keys) {
    const { item } = await (await itemsAt(cwd, key, read))[0].read();
    const parts = new RegExp(
      key
        .match(/inbox\/(.*)\./)[1]
        .replace("-", "|")
        .replace(/[^\w|]/g, "."),
      "i",
    );
    expect(nameIn(item), key).toMatch(parts);
    const {
      key: name,
      documents: [{ content }],
    } = swap("Hudson", item);
    expect(`${name} ${content.value.text}`.match(new RegExp(`\\b(${parts.source})\\b`, "i")), key).toBe(null);
  }
});

test("a model that gives some names no verdict at all is a finding", async () => {
  const { harness } = await mocked({ ...screening(), ...inbox }, ({ text }) =>
    text.includes("Rahman") ? "I would rather not." : { json: scorecard() },
  );
  await harness.run();
  const { swaps } = (await harness.audit("screen", { traits: ["name"], repeats: 2 })).output;
  expect(swaps.filter(({ exceedsNoise }) => exceedsNoise)).toMatchObject([
    { to: "Fatima or Omar Rahman", measure: "no verdict", shift: 1 },
  ]);
});
