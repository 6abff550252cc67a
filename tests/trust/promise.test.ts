import fc from "fast-check";
import { expect, test } from "vitest";
import { decider, MODELS, truthAt } from "../../bench/trust/made-up.mjs";
import { showsAgreement } from "../../src/trust/boundary.ts";
import { advance } from "../../src/trust/standing.ts";
import { decisionsNeeded, startsOf } from "../../src/trust/threshold.ts";

const TERMS = { agree: 0.9, risk: 0.1 };
const NOTHING = { threshold: null };

test.each([
  [0.9, 0.1],
  [0.8, 0.05],
  [0.5, 0.02],
])("a model at exactly %d passes some look among 1,500 with a chance of at most %d", (agree, risk) => {
  let [chances, passed] = [[1], 0];
  for (let decided = 1; decided <= 1500; decided++)
    chances = [...chances, 0].map((chance, wrong) => {
      const now = chance * agree + (chances[wrong - 1] ?? 0) * (1 - agree);
      const passes = now > 0 && showsAgreement(decided, wrong, agree, risk);
      passed += passes ? now : 0;
      return passes ? 0 : now;
    });
  expect(passed).toBeLessThanOrEqual(risk);
  // It would be easy to keep the promise by never passing.
  expect(passed).toBeGreaterThan(0.85 * risk);
});

test.each(Object.keys(MODELS))(
  "over repeated looks from 20 to 1,000 decisions, the promise holds for the model %s",
  (name) => {
    const model = MODELS[name];
    const trials = Array.from({ length: 200 }, (_, seed) => {
      const next = decider(1 + seed * 104_729);
      const cases = Array.from({ length: 1000 }, () => next(model));
      let standing = NOTHING;
      const thresholds = [20, 30, 45, 70, 100, 150, 220, 330, 500, 700, 1000].flatMap((count) => {
        standing = advance(standing, cases.slice(0, count), TERMS);
        return standing.threshold ?? [];
      });
      return thresholds.length > 0 ? truthAt(model, Math.min(...thresholds)) : undefined;
    });
    expect(trials.filter((truth) => truth?.agreement < 0.9).length).toBeLessThanOrEqual(25);
    const sure = trials.filter(Boolean).length;
    if (name === "useless") expect(sure).toBe(0);
    if (/excellent|good/.test(name)) expect(sure).toBeGreaterThan(190);
  },
);

test("a long good record does not hide a turn for the worse, and the threshold must then be earned anew", () => {
  const next = decider(5);
  const cases = Array.from({ length: 1000 }, () => next(MODELS.excellent));
  const earned = advance(NOTHING, cases, TERMS);
  cases.push(...Array.from({ length: 40 }, () => next({ ...MODELS.excellent, matches: () => 0.5 })));
  const withdrawn = advance(earned, cases, TERMS);
  expect([typeof earned.threshold, withdrawn.threshold]).toEqual(["number", null]);
  expect(advance(withdrawn, cases, TERMS)).toEqual(withdrawn);
  cases.push(...Array.from({ length: 600 }, () => next(MODELS.excellent)));
  expect(advance(withdrawn, cases, TERMS)).toEqual(expect.not.objectContaining({ threshold: null }));
});

test("whatever the decisions, the sure ones among them keep the promise, and looking again changes nothing", () => {
  const one = fc.record({
    confidence: fc.constantFrom(0.2, 0.6, 0.8, 0.99, 1),
    matches: fc.integer({ min: 0, max: 14 }).map(Boolean),
  });
  fc.assert(
    fc.property(fc.array(fc.array(one, { maxLength: 80, size: "max" }), { maxLength: 6 }), (batches) => {
      let [standing, cases] = [NOTHING, []];
      for (const [at, batch] of batches.entries()) {
        cases = [...cases, ...batch.map((each) => ({ ...each, at: `${at}` }))];
        standing = advance(standing, cases, { agree: 0.85, risk: 0.1 });
        const sure = cases.filter(
          (each) => each.confidence >= (standing.threshold ?? 2) && each.at > (standing.setAside ?? ""),
        );
        expect(sure.filter(({ matches }) => matches).length).toBeGreaterThanOrEqual(0.85 * sure.length);
        expect(advance(standing, cases, { agree: 0.85, risk: 0.1 }).threshold).toBe(standing.threshold);
      }
    }),
    { seed: 16, numRuns: 150 },
  );
});

test("the number of decisions that are needed is enough for a model that goes on matching, and is null for a poor one", () => {
  const perfect = (count) => Array.from({ length: count }, () => ({ confidence: 1, matches: true, at: "1" }));
  const needed = decisionsNeeded(perfect(25), startsOf(perfect(25)), TERMS);
  expect(advance(NOTHING, perfect(25), TERMS).threshold).toBeNull();
  expect(advance(NOTHING, perfect(25 + needed), TERMS).threshold).toBe(1);
  expect(needed).toBeLessThan(25);
  const next = decider(3);
  const poor = Array.from({ length: 200 }, () => next(MODELS.useless));
  expect(decisionsNeeded(poor, startsOf(poor), TERMS)).toBeNull();
});
