import { expect, test } from "vitest";
import { lineCount, quoteLine } from "../../src/documents/lines.ts";
import { textShower } from "../../src/documents/shown-text.ts";

const document = {
  text: "## 1. Work Experience\n\n  Closed $2M\tin a year\nEnd\n\n",
  pages: [1, 3],
  gaps: [],
};

test("empty lines are not shown, and keep their numbers", () => {
  expect(textShower(document, true)()).toBe(
    "[page 1]\n1| ## 1. Work Experience\n[page 2]\n3| Closed $2M\tin a year\n4| End",
  );
  expect(lineCount(document)).toBe(4);
});

test("a line becomes a quote with its page", () => {
  expect(quoteLine(document, 3).value).toEqual({ text: "Closed $2M in a year", page: 2, line: 3 });
});

test.each([
  [1, /too short/],
  [2, /is empty/],
  [0, /from 1 to 4/],
  [5, /from 1 to 4/],
  [2.5, /from 1 to 4/],
])("line %d is no evidence", (line, problem) => {
  expect(quoteLine(document, line).problem).toMatch(problem);
});
