import fc from "fast-check";
import { expect, test } from "vitest";
import { plainDocument } from "../../src/documents/document.ts";
import { quoteFinder } from "../../src/documents/find-quote.ts";
import { wordRanker } from "../../src/documents/rank-by-words.ts";
import { sentencesOf } from "../../src/documents/sentences.ts";

test.each([
  ["Sold boilers to schools. Trained new staff.", ["Sold boilers to schools.", "Trained new staff."]],
  [
    "Worked with Dr. Lee at Acme Inc. Boston on a trial.",
    ["Worked with Dr. Lee at Acme Inc. Boston on a trial."],
  ],
  [
    "WORK\n- Noticed that trials stalled, set up a weekly import\n  clinic, and raised sales.\n- ran the help desk",
    ["Noticed that trials stalled, set up a weekly import clinic, and raised sales.", "ran the help desk"],
  ],
  [
    "Account Executive at Quillon Payroll, 2020 to 2022\nSold payroll to restaurants",
    ["Account Executive at Quillon Payroll, 2020 to 2022", "Sold payroll to restaurants"],
  ],
  [
    "The receiving party agrees to each of these terms\na) it keeps no copies\nb) it returns all papers",
    [
      "The receiving party agrees to each of these terms",
      "a) it keeps no copies",
      "b) it returns all papers",
    ],
  ],
  [
    "1.1 shall keep our discussions secret from all others; and\n1.2 shall return all papers",
    ["1.1 shall keep our discussions secret from all others; and", "1.2 shall return all papers"],
  ],
  ["负责华东地区的销售团队。完成年度销售目标。", ["负责华东地区的销售团队。", "完成年度销售目标。"]],
])("%j has its sentences", (text, expected) => {
  expect(sentencesOf(text)).toEqual(expected);
});

test("each sentence is short enough to judge, and is found as a quote", () => {
  const word = fc.constantFrom(
    ..."sold boilers Trained staff of the über quota 120% $4.2M (gross) e.g. Dr.".split(" "),
  );
  const gap = fc.constantFrom(" ", " ", " ", " ", ", ", ". ", "\n", "\n\n", "\n- ", "\n  ", "; ");
  const texts = fc
    .array(fc.tuple(word, gap), { maxLength: 400, size: "max" })
    .map((parts) => parts.flat().join(""));
  fc.assert(
    fc.property(texts, (text) => {
      const find = quoteFinder(plainDocument(text));
      expect(sentencesOf(text).filter((sentence) => sentence.length > 1000 || !find(sentence).ok)).toEqual(
        [],
      );
    }),
    { seed: 11, numRuns: 60 },
  );
  expect(
    Math.max(...sentencesOf("many long words ".repeat(500)).map(({ length }) => length)),
  ).toBeLessThanOrEqual(1000);
});

test("a rare word counts for more than a common one, in any of its forms", () => {
  const passages = [
    "The party keeps information.",
    "The party makes no copies.",
    "Each party returns information.",
    "Signed today.",
  ];
  const ranked = wordRanker(passages)("A party may copy the information");
  expect([ranked[0], ranked.length]).toEqual([passages[1], 3]);
});
