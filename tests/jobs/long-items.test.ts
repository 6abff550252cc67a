import fc from "fast-check";
import { expect, test } from "vitest";
import { estimateTokens } from "../../src/models/tokens.ts";
import { partsOfText } from "../../src/stages/long/parts.ts";
import { makePdf } from "../support/documents.ts";
import { front, mocked, stage } from "../support/harness.ts";

const FACTS = {
  term: "This agreement lasts for seven years from signing.",
  liability: "Liability is capped at 250,000 euros in total.",
  law: "The courts of Lisbon settle every dispute.",
};
const RUBRIC = Object.keys(FACTS)
  .map((id) => `## ${id}\n- 0: not stated\n- 1: stated\n`)
  .join("\n");
const WINDOW = "tools: []\nmodels: { small: { model: lab/m, window: 8000 } }";

/** The facts stand on the first, the middle and the last page. */
function contract(pages) {
  const facts = { 1: FACTS.term, [pages / 2]: FACTS.liability, [pages]: FACTS.law };
  const clause = (page, line) =>
    `Clause ${page}.${line} binds the parties to deliver lot ${page * 31 + line} as agreed.`;
  const page = (number) =>
    Array.from({ length: 21 }, (_, line) => (line === 10 && facts[number]) || clause(number, line));
  return makePdf(...Array.from({ length: pages }, (_, index) => page(index + 1).join("\n")));
}

/** A stand-in that finds a fact only if the request shows it. */
function reader({ text, system }) {
  if (system.includes("You review.")) return { json: { findings: [] } };
  const scoreOf = (fact) => ({
    quotes: text.includes(fact) ? [fact] : [],
    reason: "Read.",
    score: Number(text.includes(fact)),
  });
  const asked = /<criterion name="(\w+)"/.exec(text)?.[1];
  if (asked) return { json: scoreOf(FACTS[asked]) };
  return {
    json: { scores: Object.fromEntries(Object.entries(FACTS).map(([id, fact]) => [id, scoreOf(fact)])) },
  };
}

async function reviewed(pages, keys = "", handler = reader) {
  const stages =
    stage("score", `agent: scorer\nrubric: context/r.md\n${keys}`) +
    stage("check", "agent: critic\nreview: score");
  const files = {
    "jobs/review.md": front("for-each: in/*", stages),
    "agents/scorer.md": front("model: small\ntools: []", "You score."),
    "agents/critic.md": front("model: small\ntools: []", "You review."),
    "context/r.md": RUBRIC,
    "in/contract.pdf": await contract(pages),
  };
  const { harness, requests } = await mocked(files, handler, WINDOW);
  return { harness, requests, item: (await harness.run()).items[0] };
}

const pagesOf = (item) => Object.values(item.stages.score.scores).map(({ quotes }) => quotes[0]?.page);
const tokensOf = ({ requests }) => requests.reduce((sum, { text }) => sum + estimateTokens(text), 0);

test("evidence is found on the first, a middle and the last of 80 pages, and tokens grow in line with pages", async () => {
  const [short, long] = [await reviewed(20), await reviewed(80)];
  expect(long.item).toMatchObject({ status: "done", degraded: false });
  expect([pagesOf(short.item), pagesOf(long.item)]).toEqual([
    [1, 10, 20],
    [1, 40, 80],
  ]);
  const shown = long.requests.map(({ text }) => text).join("\n");
  expect(new Set(shown.match(/Clause \d+\.\d+ binds/g)).size).toBe(80 * 21 - 3);
  expect(Math.max(...long.requests.map(({ text }) => estimateTokens(text)))).toBeLessThan(7000);
  expect(tokensOf(long) / tokensOf(short)).toBeLessThan(4.4);
  for (const { text } of long.requests.slice(-2))
    expect(text).toMatch(/\[page 40\]\n[^[]*Liability is capped/);
});

test("a long item is also read in parts with one criterion at a time", async () => {
  expect(pagesOf((await reviewed(20, "scoring: each")).item)).toEqual([1, 10, 20]);
});

test("a part that gets no answer stops the item, and the parts before it are not read again", async () => {
  let isDown = true;
  const handler = (request) =>
    isDown && request.text.includes("is part 2 of") ? { status: 500, message: "Down." } : reader(request);
  const { harness, item, requests } = await reviewed(20, "", handler);
  expect(item.status).toBe("failed");
  isDown = false;
  expect(pagesOf((await harness.run()).items[0])).toEqual([1, 10, 20]);
  expect(requests.filter(({ text }) => text.includes("is part 1 of"))).toHaveLength(1);
});

test("more evidence than the window holds is a gap, and each criterion keeps its strongest", async () => {
  const greedy = (request) => {
    const reply = reader(request);
    if (request.text.includes("this is part"))
      reply.json.scores.term.quotes.push(...request.text.match(/Clause \d+\.1[1-9] .* as agreed\./g));
    return reply;
  };
  const { item } = await reviewed(20, "", greedy);
  expect(item.error).toBeNull();
  expect([pagesOf(item), item.gaps]).toEqual([[1, 10, 20], [expect.stringContaining("more evidence than")]]);
});

test("the parts of any text hold all of it, overlap, and fit their room", () => {
  const piece = fc.constantFrom(
    "word ",
    "A sentence ends. ",
    "\n",
    "\n\n",
    "長い文",
    "😀",
    "x".repeat(500),
    "12345 ",
  );
  fc.assert(
    fc.property(
      fc.array(piece, { minLength: 1, maxLength: 800, size: "max" }),
      fc.integer({ min: 300, max: 900 }),
      (pieces, room) => {
        const text = pieces.join("");
        const parts = partsOfText(text, room);
        expect([parts[0].from, parts.at(-1).to]).toEqual([0, text.length]);
        for (const [index, { from, to }] of parts.entries()) {
          if (index > 0) expect(from).toBeLessThan(parts[index - 1].to);
          expect([estimateTokens(text.slice(from, to)) <= room, text.slice(from, to).isWellFormed()]).toEqual(
            [true, true],
          );
        }
      },
    ),
    { seed: 1, numRuns: 50 },
  );
});
