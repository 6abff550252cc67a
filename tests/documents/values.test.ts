import fc from "fast-check";
import { expect, test } from "vitest";
import { plainDocument } from "../../src/documents/document.ts";
import { columnReader } from "../../src/documents/values/cells.ts";
import { valueFinder } from "../../src/documents/values/find-value.ts";
import { knownLocales } from "../../src/documents/values/written.ts";

/** Says whether the item's line gives the value: "yes", "ambiguous" or "no". */
function says(line, value, rest = "", quote = line) {
  const type = typeof value === "number" ? "number" : /^\d{4}-\d\d-\d\d$/.test(value) ? "date" : "text";
  const found = valueFinder(plainDocument(`Invoice\n${line}\n${rest}\n`)).places({ type, value, quote });
  return !found.ok ? "no" : found.value.every(({ isAmbiguous }) => isAmbiguous) ? "ambiguous" : "yes";
}

test.each([
  ["Total due 1.234,50", 1234.5, "yes"],
  ["Total due 1.234,50", 1.2345, "no"],
  ["Total 1 234,50 €", 1234.5, "yes"],
  ["Total 1 234,50 €", 234.5, "ambiguous"],
  ["Total CHF-1’234.50", -1234.5, "yes"],
  ["Total Rs.1,23,456", 123456, "yes"],
  ["Total RM12.50", 12.5, "yes"],
  ["Total Fr. 12.–", 12, "yes"],
  ["Total ١٬٢٣٤٫٥", 1234.5, "yes"],
  ["Refund (12.00)", -12, "yes"],
  ["Refund (12.00)", 12, "ambiguous"],
  ["Refund -$12.00", 12, "no"],
  ["Refund 12.00-", -12, "yes"],
  ["within thirty (30) days", 30, "yes"],
  ["within forty-five days", 45, "yes"],
  ["within forty-five days", 40, "no"],
  ["two hundred and six thousand dollars", 206000, "yes"],
  ["10-20 units", -20, "no"],
  ["Order INV-2026", 2026, "yes"],
  ["Raised $4.2M", 4200000, "yes"],
  ["Raised $4.2M", 4.2, "no"],
  ["Umsatz 1,2 Mio. Euro", 1200000, "yes"],
  ["Umsatz 1,2 Millionen Euro", 1.2, "no"],
  ["合計3万円", 30000, "yes"],
  ["Cable 12 m", 12, "yes"],
  ["Wait 12 min", 12, "yes"],
  ["Pipe PVC 20 mm", 20, "yes"],
  ["Cable at EUR 50 m", 50, "yes"],
  ["Bolt DIN 933 M8", 933, "yes"],
  ["Total EUR 120.00 B2B", 120, "yes"],
  ["Total \u2011120,00", 120, "no"],
  ["Betrag 120,00–", -120, "yes"],
  ["Rabatt-120,00", 120, "ambiguous"],
  ["Balance 120.00 CR", -120, "ambiguous"],
  ["From 10.00 - 20.00", 20, "yes"],
  ["Total 2 834,00 € sur 1500,00 €", 2834, "yes"],
  ["Summe 1.500,- €", 1500, "yes"],
  ["3 Apr 26\t2000.00", "2026-04-03", "yes"],
  ["Invoice 1042 3 April 26", "2026-04-03", "yes"],
  ["01.04.2026-30.04.2026", "2026-04-30", "yes"],
  ["Order INV-1015", "1015", "no"],
  ["Tax 19%", 19, "yes"],
  ["Tax 19%", 0.19, "no"],
  ["Weight 1.234", 1234, "ambiguous"],
  ["Weight 1.234", 1.234, "ambiguous"],
  ["Weight 0.234", 0.234, "yes"],
  ["Dated 03.04.2026", 3.04, "no"],
  ["Dated 3 Nov 2026", "2026-11-03", "yes"],
  ["No. 12, November 3rd, 2026", "2026-11-03", "yes"],
  ["this 3rd day of November, 2026", "2026-11-03", "yes"],
  ["Dated 03-NOV-26 10:15", "2026-11-03", "yes"],
  ["le 1er FEVRIER 2026", "2026-02-01", "yes"],
  ["Dated 2026-11-03T09:00", "2026-11-03", "yes"],
  ["Dated 2026-11-03", "2026-03-11", "no"],
  ["Dated 03.04.2026", "2026-04-03", "yes"],
  ["Dated 03/04/2026", "2026-04-03", "ambiguous"],
  ["Dated 03/04/2026", "2026-03-04", "ambiguous"],
  ["Dated 04/04/2026", "2026-04-04", "yes"],
  ["Dated 31/02/2026", "2026-03-03", "no"],
  ["Dated November 2026", "2026-11-01", "no"],
  ["Supplier: ACME Ltd", "Acme Ltd.", "yes"],
  ["Nr.4711", "4711", "yes"],
  ["Order INV-2026-0012", "INV-2026-001", "no"],
  ["Order INV-2026-0012", "INV-2026", "no"],
  ["Supplier: Acmeco", "Acme", "no"],
])("of %j, %j gets the answer %s", (line, value, answer) => {
  expect(says(line, value)).toBe(answer);
});

test.each([
  ["Weight 1.234", "Total 12,50", 1234, 1.234],
  ["Weight 1.234", "Total 1,200.50", 1.234, 1234],
  ["Dated 03/04/2026", "Due 17/04/2026", "2026-04-03", "2026-03-04"],
  ["Dated 03/04/2026", "Due 03/18/2026", "2026-03-04", "2026-04-03"],
])("beside %j, the rest of the item (%j) decides", (line, rest, right, wrong) => {
  expect([says(line, right, rest), says(line, wrong, rest)]).toEqual(["yes", "no"]);
});

test("an item that writes dates in both orders decides nothing, and one that groups with commas parts at spaces", () => {
  expect(says("Dated 03/04/2026", "2026-04-03", "17/04/2026 and 04/18/2026")).toBe("ambiguous");
  expect([300, 2300].map((value) => says("Chairs 2 300.00", value, "Total 1,600.00"))).toEqual([
    "yes",
    "ambiguous",
  ]);
});

test("a quote that cuts a figure, or leaves off its sign or scale, does not change what the item says", () => {
  expect(says("Total 1.234,50", 234.5, "", "234,50")).toBe("no");
  expect(says("Total -12.00", 12, "", "12.00")).toBe("no");
  expect(says("Raised 4.2 million", 4.2, "", "Raised 4.2")).toBe("no");
  expect(says("Dated 13 Nov 2026", "2026-11-03", "", "3 Nov 2026")).toBe("no");
  expect(says("Total 12.00", 12, "", "Sum 12.00")).toBe("no");
});

const locale = fc.constantFrom(...knownLocales(), "de-CH", "en-ZA", "fr-CH", "nl-BE", "es-CL");
/** The manual names these, whose dates are not read: some put the day between the year and the month, for one. */
const UNREAD_DATES = ["bo", "ckb", "haw", "ki", "ky", "ln", "mn", "st", "ug"];
const RUNS = { seed: 1, numRuns: 1500 };

test("in any locale a true number is accepted, and one with a changed digit, sign or scale is not, unless as ambiguous", () => {
  const style = fc.constantFrom(
    {},
    { minimumFractionDigits: 2 },
    { style: "currency", currency: "EUR" },
    { style: "currency", currency: "USD", currencySign: "accounting" },
  );
  const cents = fc
    .tuple(fc.integer({ min: 1, max: 999_999_999 }), fc.nat(8), fc.boolean())
    .map(([n, cut, isLoss]) => Math.ceil(n / 10 ** cut) * (isLoss ? -1 : 1));
  fc.assert(
    fc.property(locale, style, cents, fc.nat(8), (tag, options, amount, place) => {
      const line = `Amount: ${new Intl.NumberFormat(tag, options).format(amount / 100)}`;
      expect(says(line, amount / 100), line).not.toBe("no");
      for (const changed of [
        -amount,
        amount * 10,
        amount * 1000,
        amount / 10,
        amount / 1000,
        amount + 10 ** place,
      ])
        expect(says(line, changed / 100), `${line} as ${changed / 100}`).not.toBe("yes");
    }),
    RUNS,
  );
});

test("in any locale a true date is accepted, and one with a changed day, month or year is not, unless as ambiguous", () => {
  const style = fc.constantFrom({ dateStyle: "short" }, { dateStyle: "medium" }, { dateStyle: "long" }, {});
  const iso = (year, month, day) => new Date(Date.UTC(year, month - 1, day)).toISOString().slice(0, 10);
  const parts = [
    fc.integer({ min: 1990, max: 2040 }),
    fc.integer({ min: 1, max: 12 }),
    fc.integer({ min: 1, max: 28 }),
  ];
  fc.assert(
    fc.property(
      locale.filter((tag) => !UNREAD_DATES.includes(tag)),
      style,
      ...parts,
      fc.integer({ min: 1, max: 11 }),
      (tag, options, year, month, day, step) => {
        const format = new Intl.DateTimeFormat(tag, { ...options, calendar: "gregory", timeZone: "UTC" });
        const line = `Dated: ${format.format(Date.UTC(year, month - 1, day))}`;
        expect(says(line, iso(year, month, day)), line).not.toBe("no");
        const changed = [
          iso(year, month + step, day),
          iso(year, month, day + step),
          iso(year + step, month, day),
        ];
        for (const other of day <= 12 && day !== month ? [...changed, iso(year, day, month)] : changed)
          expect(says(line, other), `${line} as ${other}`).not.toBe("yes");
      },
    ),
    RUNS,
  );
});

test.each([
  [
    ["1.234,50", "1.234", "-12,50", "1.500,-"],
    [1234.5, 1234, -12.5, 1500],
  ],
  [
    ["$1,234.50", "1,234", "($12.00)", "-7", "EUR 3.10", "19%"],
    [1234.5, 1234, -12, -7, 3.1, 19],
  ],
  [
    ["1 234,50", "5-", "6"],
    [1234.5, 5, 6],
  ],
  [
    ["1.234", "1,234", "007"],
    [1.234, undefined, 7],
  ],
  [["PO-7", "03.04.2026", "2026-04-03", "12 kg", "one", "", "1234567890123456"], Array(7).fill(undefined)],
])("the cells %j of a column say the numbers %j", (cells, numbers) => {
  expect(cells.map(columnReader(cells))).toEqual(numbers);
});
