import fc from "fast-check";
import { expect, test } from "vitest";
import { totalled } from "../../src/checks/scorecard.ts";
import { weighValues } from "../../src/models/weigh-values.ts";
import { withConfidence } from "../../src/stages/scoring/confidence.ts";
import { front, mocked } from "../support/harness.ts";
import { items, job, rowsOf, scored, screening } from "./support.ts";

const outputOf = async ({ harness }) => (await harness.run()).items[0].output;

test("a score's confidence is its token's probability, and the verdict's is that of all levels in its band", async () => {
  const made = await screening(1, { "jobs/screen.md": job("") }, () => scored(1, { 0: 0.3, 1: 0.5, 2: 0.2 }));
  expect(await outputOf(made)).toMatchObject({
    scores: { fit: { confidence: 0.5 } },
    verdict: "pass",
    confidence: 0.8,
    sure: null,
  });
  expect(await rowsOf(made.harness)).toMatchObject([
    { confidence: 0.8, sure: null, verdictBy: { stage: "screen", model: "lab/m" } },
  ]);
});

test("a model's own word for its confidence counts for nothing", async () => {
  const { text } = scored(2, {});
  const boastful = text
    .replace('"score"', '"confidence": 1, "score"')
    .replace('{"scores"', '{"confidence": 1, "sure": true, "scores"');
  expect(await outputOf(await screening(1, {}, () => boastful))).toMatchObject({
    scores: { fit: { confidence: null } },
    confidence: null,
    sure: false,
  });
});

test.each([
  ["names what it refuses", "logprobs is not supported"],
  ["does not say why", "Bad request"],
])("a server that refuses probabilities and %s is asked without", async (_, message) => {
  const made = await screening(1, {}, ({ body }) =>
    body.logprobs ? { status: 400, message } : scored(2, {}).text,
  );
  expect(await outputOf(made)).toMatchObject({ verdict: "call", confidence: null });
});

test("without probabilities it is the share of the votes, and with them their mean", async () => {
  const files = { "jobs/screen.md": job("", "votes: 4") };
  const bare = await screening(1, files, (_, number) => scored(number === 0 ? 0 : 2, {}).text);
  expect(await outputOf(bare)).toMatchObject({ verdict: "call", confidence: 0.75 });
  const weighed = await screening(1, files, (_, number) =>
    scored(2, number < 2 ? { 2: 0.9, 0: 0.1 } : { 2: 0.7, 0: 0.3 }),
  );
  expect(await outputOf(weighed)).toMatchObject({ verdict: "call", confidence: 0.8 });
});

test("a choice in fields has a confidence, and a schema's output is not added to", async () => {
  const before = '{"kind": {"quote": "This is the letter of applicant", "value": "';
  const answer = {
    text: `${before}letter"}}`,
    tokens: [[before], ["let", { let: 0.7, form: 0.3 }], ["ter"], ['"}}']],
  };
  const reading = (keys) => ({
    "jobs/read.md": front(`for-each: inbox/*\n${keys}`, "Read it."),
    ...items(0, 1),
  });
  const fields = await mocked(
    reading("trust: { check: 0% }\nfields: { kind: [letter, form] }"),
    () => answer,
  );
  expect(await outputOf(fields)).toMatchObject({ kind: "letter", confidence: { kind: 0.7 }, sure: false });
  expect((await fields.harness.results()).results[0].confidence).toBe(0.7);

  const schema = await mocked(
    reading("schema: { type: object, properties: { kind: { enum: [letter, form] } } }"),
    () => '{"kind": "form", "confidence": 1}',
  );
  expect(await outputOf(schema)).toEqual({ kind: "form", confidence: 1 });
  expect((await schema.harness.results()).results[0]).toMatchObject({ verdict: "form", confidence: null });
});

test.each([
  [
    "options that start alike",
    ["1", "10"],
    [['{"a": '], ["1", { 1: 1 }], ["0", { 0: 0.25, "}": 0.75 }], ["}"]],
    { 1: 0.75, 10: 0.25 },
  ],
  [
    "a token that holds the quotation mark too",
    ["no", "yes"],
    [['{"a":'], [' "no', { ' "no': 0.6, ' "yes': 0.4 }], ['"}']],
    { no: 0.6, yes: 0.4 },
  ],
  [
    "a thought and a fence before the JSON",
    ["true", "false"],
    [['<think>{"a": false}</think>```json\n{"a": '], ["true", { true: 0.9, false: 0.1 }], ["}\n```"]],
    { true: 0.9, false: 0.1 },
  ],
  [
    "a model that would rather have written no option",
    ["1", "2"],
    [['{"a": '], ["1", { 1: 0.2, null: 0.8 }], ["}"]],
    undefined,
  ],
  ["a server that lists no candidates", ["1", "2"], [['{"a": '], ["1", {}], ["}"]], undefined],
  ["a reply that is no JSON", ["1", "2"], [["a: ["], ["1", { 1: 1 }]], undefined],
])("the probabilities of a value's options, with %s", async (_, options, tokens, expected) => {
  const texts = tokens.map(([token]) => token);
  const weighed = await weighValues({ a: { path: ["a"], options } }, texts, (at) =>
    Object.entries(tokens[at][1] ?? { [texts[at]]: 1 }),
  );
  expect(weighed?.a).toEqual(expected);
});

test("a verdict's confidence is what trying every combination of levels gives, with any weights and must-haves", () => {
  const criterion = fc.record({
    weight: fc.constantFrom(0, 0.1, 1, 2.5),
    must: fc.constantFrom(undefined, undefined, 1),
    given: fc.nat(2),
    odds: fc.tuple(...[0, 1, 2].map(() => fc.integer({ min: 1, max: 9 }))),
  });
  fc.assert(
    fc.property(fc.array(criterion, { minLength: 1, maxLength: 4 }), (drawn) => {
      const verdicts = [
        { name: "a", from: 4 },
        { name: "b", from: 1.2 },
        { name: "c", from: 0 },
      ];
      const rubric = { criteria: drawn.map((each, id) => ({ ...each, id })), verdicts };
      const levels = drawn.map(({ odds }) => odds.map((odd) => odd / (odds[0] + odds[1] + odds[2])));
      const cardOf = (scores) =>
        totalled(
          rubric,
          scores.map((score) => ({ score })),
          {},
        );
      const card = cardOf(drawn.map(({ given }) => given));
      const all = drawn.reduce(
        (so) => so.flatMap((scores) => [0, 1, 2].map((level) => [...scores, level])),
        [[]],
      );
      const chanceOf = (scores) => scores.reduce((chance, level, id) => chance * levels[id][level], 1);
      const expected = all.reduce(
        (sum, scores) => sum + (cardOf(scores).verdict === card.verdict ? chanceOf(scores) : 0),
        0,
      );
      expect(withConfidence(card, rubric, levels).confidence).toBeCloseTo(expected, 4);
    }),
    { seed: 16 },
  );
});

test.each([
  ["{ agree: 90 }", "", /agree.*a share such as 90%/],
  ["{ agree: 100% }", "", /from 50% to 99%/],
  ["{ agre: 90% }", "", /agre/],
  [
    "{ check: 10% }",
    "schema: { type: object, properties: { kind: { enum: [a, b] } } }",
    /has a "schema", which has none/,
  ],
  ["{ check: 10% }", "fields: { name: text }", /needs a verdict/],
  ["{ check: 10% }", "fields: { sure: boolean }", /Give this field another name/],
])("trust: %s with %s is refused", async (trust, keys, message) => {
  const file = keys ? front(`for-each: inbox/*\ntrust: ${trust}\n${keys}`, "Read.") : job(trust);
  await expect(screening(0, { "jobs/screen.md": file })).rejects.toThrow(message);
});
