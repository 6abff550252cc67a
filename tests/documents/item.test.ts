import { expect, test } from "vitest";
import { failure, pagedDocument, plainDocument, success } from "../../src/documents/document.ts";
import { quoteFinder } from "../../src/documents/find-quote.ts";
import { contentOf } from "../../src/documents/item.ts";

const LETTER = { name: "letter.txt", content: success(plainDocument("I led a team of four people.")) };
const RESUME = {
  name: "resume.pdf",
  content: success(
    pagedDocument(
      ["Ada Okafor\nSold routing software to fleets.", "Closed 120% of quota in 2025."],
      ["Page 3 is a picture."],
    ),
  ),
};
const BROKEN = { name: "photo.heic", content: failure("It is a picture.") };
const whole = (...documents) => contentOf({ key: "ada", name: "ada", fields: {}, documents });

test("an item of one document has that document's text, and a quote names it", () => {
  const { value } = whole(RESUME);
  expect(value.text).toBe(RESUME.content.value.text);
  expect(quoteFinder(value)("Closed 120% of quota").value).toMatchObject({
    file: "resume.pdf",
    page: 2,
    line: 3,
  });
});

test.each([
  ["led a team of four", "letter.txt", 1],
  ["Sold routing software", "resume.pdf", 1],
  ["Closed 120% of quota", "resume.pdf", 2],
])('among several documents, "%s" is found in its own, on its own page', (text, file, page) => {
  const { value } = whole(LETTER, BROKEN, RESUME);
  const quote = quoteFinder(value)(text).value;
  expect(quote).toMatchObject({ file, page });
  expect(value.text.split("\n")[quote.line - 1]).toContain(text);
});

test("a document that cannot be read is a gap beside others, and a problem where there is no other", () => {
  expect(whole(LETTER, BROKEN, RESUME).value.gaps).toEqual([
    "photo.heic: It is a picture.",
    "resume.pdf: Page 3 is a picture.",
  ]);
  expect([whole(BROKEN), whole(BROKEN, BROKEN).ok]).toEqual([failure("It is a picture."), false]);
});

test("rows that are all alike are evidence, though one heads each page", () => {
  const rows = (page) => [1, 2, 3, 4].map((row) => `Paid invoice ${page}${row} in full`).join("\n");
  const find = quoteFinder(
    pagedDocument(
      [1, 2].map((page) => `${rows(page)}\nAcme statement for customers, sheet ${page}`),
      [],
    ),
  );
  expect([find("Paid invoice 21 in full").ok, find("Acme statement for customers").ok]).toEqual([
    true,
    false,
  ]);
});
