import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { front, mocked } from "../support/harness.ts";

export const RUBRIC = `---
# Who is worth a call.
verdicts: { call: 2, pass: 0 }
---
## Fit
- 0: none
- 1: some
- 2: good
`;

/** Item n is confident and right if n % 4 is not 3. Otherwise it is doubtful, and wrong every other time. */
export function plan(number) {
  const theirs = number % 2 === 0 || number % 8 === 3 ? 2 : 0;
  return number % 4 === 3
    ? { level: 2, probability: 0.6 + number / 1e4, theirs }
    : { level: theirs, probability: 0.95 + number / 1e5, theirs };
}

export const items = (from, to) =>
  Object.fromEntries(
    Array.from({ length: to - from }, (_, at) => [
      `inbox/${from + at}.txt`,
      `This is the letter of applicant ${from + at} for the post.`,
    ]),
  );

export const numberIn = (text) => Number(/applicant (\d+)/.exec(text)[1]);

/** A scorecard's JSON, with the probabilities of the score's token. */
export function scored(level, odds, reason = "The reason of the model.") {
  const before = `{"scores": {"fit": {"quotes": ["This is the letter of applicant"], "reason": "${reason}", "score":`;
  const spaced = Object.fromEntries(Object.entries(odds).map(([option, share]) => [` ${option}`, share]));
  return { text: `${before} ${level}}}}`, tokens: [[before], [` ${level}`, spaced], ["}}}"]] };
}

export function planned({ text }) {
  const { level, probability } = plan(numberIn(text));
  return scored(level, { [level]: probability, [2 - level]: 1 - probability });
}

export const job = (trust = "{ agree: 90%, check: 0% }", keys = "", body = "Score it.") =>
  front(
    `for-each: inbox/*\nconcurrency: 4\nrubric: context/rubric.md\n${trust && `trust: ${trust}`}\n${keys}`,
    body,
  );

export function screening(count, files = {}, handler = planned, keys = undefined) {
  return mocked(
    { "jobs/screen.md": job(), "context/rubric.md": RUBRIC, ...items(0, count), ...files },
    handler,
    keys,
  );
}

export const theirs = (number) => (plan(number).theirs === 2 ? "call" : "pass");

/** Decides on the items from..to through a table. `cells` returns the rest of an item's row. */
export function decideAll(
  { root, harness },
  [from, to],
  { cells = theirs, columns = "decision", blind = true } = {},
) {
  const rows = Array.from({ length: to - from }, (_, at) => `${from + at}.txt,${cells(from + at)}\n`);
  writeFileSync(join(root, "decisions.csv"), `item,${columns}\n${rows.join("")}`);
  return harness.decide("screen", { from: join(root, "decisions.csv"), blind });
}

export const rowsOf = async (harness, query) =>
  (await harness.results("screen", { limit: 500, ...query })).results;
