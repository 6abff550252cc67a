// An eval rehearses each case several times, says how often they pass, and can compare that with another harness or model.

import type { LoadedHarness } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import type { Ablation } from "../rehearsal/ablation.ts";
import { ablationsOf } from "../rehearsal/ablation.ts";
import type { Rehearsal, Rehearser, Trial, Variant } from "../rehearsal/rehearsal.ts";
import { rehearseEach } from "../rehearsal/trials.ts";
import { castOf, withRehearser } from "../rehearsal/with-rehearser.ts";
import type { RunContext } from "../runtime/runtime.ts";
import type { StagedCase } from "./cases.ts";
import { casesOf } from "./cases.ts";
import { unmet } from "./expectations.ts";
import { verdictText } from "./gauges.ts";
import type { Case } from "./read-cases.ts";
import { agreement, comparePasses, type Difference, type Estimate, mean, passRate } from "./statistics.ts";

/** The mean cost of one rehearsal. It leaves out what the judge spent. */
export interface Cost {
  tokens: number;
  /** The cost in dollars, or null if a model has no known price. */
  usd: number | null;
  seconds: number;
}

export interface CaseReport {
  name: string;
  /** How many of the case's repeats passed. */
  passed: number;
  /** A problem that came up in several repeats is listed once. */
  problems: string[];
  /** The tools whose calls had no recorded result. */
  refused: string[];
  seconds: number;
}

/** This describes the other harness. Each difference is today's harness minus that one. */
export interface Comparison {
  passRate: Estimate;
  difference: Difference;
  cost: Cost;
  /** The cost of today's harness on the same cases. */
  ownCost: Cost;
  /** The cases that one side passes more often than the other. */
  cases: { name: string; passed: number; otherPassed: number }[];
}

export interface EvalReport {
  repeats: number;
  passRate: Estimate;
  /** The share of pairs of repeats with the same outcome and verdicts. Null without repeats. */
  agreement: number | null;
  cost: Cost;
  cases: CaseReport[];
  min: number | null;
  belowMin: boolean;
  against: (Comparison & { version: string; model: string | null }) | null;
  /** For each part, the harness without it. Null unless it was asked for. */
  ablation: (Comparison & Ablation)[] | null;
}

export interface Tested {
  one: StagedCase;
  rehearsals: Rehearsal[];
}

export async function runEval(scope: Scope, context: RunContext<"eval">): Promise<EvalReport> {
  const [{ harness }, { request }] = [context, context.input];
  const { repeats, min = null, against } = request;
  const cases = await casesOf(scope, context, request);
  const [job, ...otherJobs] = new Set(cases.map((one) => one.job));
  const parts = request.ablate ? partsMet(harness, cases) : undefined;
  const today = { version: harness.version };
  const [own = [], ...others] = await withRehearser(
    scope,
    context,
    otherJobs.length === 0 ? job : undefined,
    (rehearser) =>
      testAll(scope, rehearser, repeats, [
        { variant: today, cases },
        ...(against ? [{ variant: against, cases }] : []),
        ...(parts ?? []).map(({ part, cases }) => ({ variant: { ...today, without: part }, cases })),
      ]),
  );
  const rate = passRate(own.map(passesOf));
  const compared = others.map((other) => compare(own, other));
  const first = against && compared.shift();
  return {
    repeats,
    passRate: rate,
    agreement: agreement(
      own.map(({ one, rehearsals }) =>
        rehearsals.map((rehearsal) => `${passes(one, rehearsal)} ${verdictText(one.job, rehearsal)}`),
      ),
    ),
    cost: costOf(own),
    cases: own.map(reportOf),
    min,
    // The margin allows for rounding, as in a mean of thirds.
    belowMin: min !== null && rate.value < min - 1e-9,
    against: first ? { version: against.version, model: against.model ?? null, ...first } : null,
    ablation: parts?.map(({ part }, at) => ({ ...part, ...(compared[at] as Comparison) })) ?? null,
  };
}

/** Returns each part that can be taken out, with the cases that use it. */
function partsMet(harness: LoadedHarness, all: StagedCase[]): { part: Ablation; cases: StagedCase[] }[] {
  const met = new Map<string, { part: Ablation; cases: StagedCase[] }>();
  for (const one of all) {
    for (const part of ablationsOf(harness, one.job, castOf(harness, one.scene))) {
      // Two jobs may each have a reviewer with the same name.
      const key = JSON.stringify([part, part.kind === "reviewer" && one.job?.name]);
      const entry = met.get(key) ?? { part, cases: [] };
      met.set(key, entry);
      entry.cases.push(one);
    }
  }
  return [...met.values()];
}

/** All variants are rehearsed in one batch, so that the cost is announced once and drift over time affects all alike. */
export async function testAll(
  scope: Scope,
  rehearser: Rehearser,
  repeats: number,
  tests: { variant: Variant; cases: StagedCase[]; isTraced?: boolean }[],
): Promise<Tested[][]> {
  const trials = tests.flatMap(({ variant, cases, isTraced }) =>
    cases.map(
      ({ name, scene, checks, description }): Trial => ({
        label: variant.without ? `${name}, without ${variant.without.name}` : name,
        variant,
        scene,
        examination: { checks, description },
        isTraced,
      }),
    ),
  );
  const rehearsals = await rehearseEach(scope, rehearser, trials, repeats);
  let next = 0;
  return tests.map(({ cases }) => cases.map((one) => ({ one, rehearsals: rehearsals[next++] ?? [] })));
}

export function problemsOf({ expectations }: Case, rehearsal: Rehearsal): string[] {
  return [...unmet(expectations, rehearsal), ...rehearsal.problems];
}

export function passesOf({ one, rehearsals }: Tested): boolean[] {
  return rehearsals.map((rehearsal) => passes(one, rehearsal));
}

function passes(one: Case, rehearsal: Rehearsal): boolean {
  return problemsOf(one, rehearsal).length === 0;
}

function passedOf(tested: Tested): number {
  return passesOf(tested).filter(Boolean).length;
}

function reportOf(tested: Tested): CaseReport {
  const { one, rehearsals } = tested;
  return {
    name: one.name,
    passed: passedOf(tested),
    problems: [...new Set(rehearsals.flatMap((rehearsal) => problemsOf(one, rehearsal)))],
    refused: [...new Set(rehearsals.flatMap(({ refused }) => refused))],
    seconds: costOf([tested]).seconds,
  };
}

function compare(all: Tested[], other: Tested[]): Comparison {
  const byCase = new Map(all.map((tested) => [tested.one, tested]));
  const own = other.map(({ one }) => byCase.get(one) as Tested);
  return {
    passRate: passRate(other.map(passesOf)),
    difference: comparePasses(other.map(passesOf), own.map(passesOf)),
    cost: costOf(other),
    ownCost: costOf(own),
    cases: own
      .map((tested, at) => ({
        name: tested.one.name,
        passed: passedOf(tested),
        otherPassed: passedOf(other[at] as Tested),
      }))
      .filter(({ passed, otherPassed }) => passed !== otherPassed),
  };
}

function costOf(tested: Tested[]): Cost {
  const rehearsals = tested.flatMap((each) => each.rehearsals);
  return {
    tokens: Math.round(mean(rehearsals.map(({ spend }) => spend.input + spend.output))),
    usd: rehearsals.some(({ spend }) => spend.unpriced.length > 0)
      ? null
      : mean(rehearsals.map(({ spend }) => spend.usd)),
    seconds: mean(rehearsals.map(({ ms }) => ms)) / 1000,
  };
}
