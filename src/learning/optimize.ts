// `optimize` rewrites marked text from the failures on half of the cases, and chooses on the other half.
import { askAside } from "../agent/aside.ts";
import { objectSchema, refused, SOME_TEXT } from "../checks/contract.ts";
import type { StagedCase } from "../evals/cases.ts";
import { casesOf } from "../evals/cases.ts";
import { passesOf, problemsOf, type Tested, testAll } from "../evals/evaluate.ts";
import { chanceOfGain, comparePasses, type Difference, LEVEL, mean, shuffled } from "../evals/statistics.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { inMannerOf } from "../proposals/lines.ts";
import { type Draft, titleOf } from "../proposals/proposal.ts";
import type { RunInput } from "../records/run-input.ts";
import type { Summary } from "../records/summary.ts";
import { LOOKED_AT } from "../rehearsal/past.ts";
import type { Rehearser, Variant } from "../rehearsal/rehearsal.ts";
import { withRehearser } from "../rehearsal/with-rehearser.ts";
import { proposerFor } from "../runs/proposer-for.ts";
import type { RunContext } from "../runtime/runtime.ts";
import { doneRuns } from "../store/runs.ts";
import { plain } from "../tools/files/rewrite.ts";
import { Allowance } from "./allowance.ts";
import * as words from "./optimize-words.ts";
import { FEWEST_CASES, passagesFor, reachesOut, rewritten, skeletonOf, type Tunable } from "./tunable.ts";

const SHOWN_FAILURES = 4;

/** What a person asked for. It is kept as the proposal's `detail`. */
export type Tuning = RunInput<"optimize">["request"];

/** Pass rates, before and after. */
interface Scores {
  cases: string[];
  before: number;
  /** It is null if no rewrite was tried on those cases. */
  after: number | null;
}

export interface OptimizeReport {
  /** The proposal's id, or null if nothing better was found. */
  proposal: string | null;
  reason: string;
  /** How many rewritings were tried. */
  rounds: number;
  seen: Scores;
  unseen: (Scores & { difference: Difference }) | null;
}

interface Optimization {
  setting: RunContext;
  rehearser: Rehearser;
  request: Tuning;
  passages: Tunable[];
  replaces?: Draft["replaces"];
}

interface Candidate {
  texts: string[];
  cause: string;
  variant: Variant;
  tested: Tested[];
}

/** This is the body of an `optimize` run, and of a revision of its proposal. */
export async function proposeRewrite(
  scope: Scope,
  setting: RunContext,
  request: Tuning,
  replaces?: Draft["replaces"],
): Promise<OptimizeReport> {
  const cases = await casesOf(scope, setting, request);
  const passages = passagesFor(setting.harness, cases);
  // A case that an earlier try rewrote from is never used to choose between rewritings.
  const seenBefore = await scope.step("seen", { effect: "none" }, async () => {
    const earlier = await doneRuns<Summary>(setting.database, "optimize", request.job, LOOKED_AT);
    return [...new Set(earlier.flatMap(({ summary }) => (summary.output as OptimizeReport).seen.cases))];
  });
  const order = shuffled(cases, request.job);
  const isKnown = ({ name }: StagedCase): boolean => seenBefore.includes(name);
  const known = order.filter(isKnown);
  const count = Math.max(known.length, cases.length >> 1);
  const seen = [...known, ...order.filter((one) => !isKnown(one))].slice(0, count);
  const unseen = order.filter((one) => !seen.includes(one));
  if (unseen.length < FEWEST_CASES / 2)
    throw new Blocked(
      "Earlier tries have rewritten from nearly all of these cases, so too few are left to choose on. Add new ones.",
    );
  return withRehearser(scope, setting, cases[0]?.job, (rehearser) =>
    choose(scope, { setting, rehearser, request, passages, replaces }, seen, unseen),
  );
}

async function choose(
  scope: Scope,
  optimization: Optimization,
  seen: StagedCase[],
  unseen: StagedCase[],
): Promise<OptimizeReport> {
  const { rehearser, request } = optimization;
  const { first, better, rounds, end } = await search(scope, optimization, seen, unseen.length);
  const scores = (tested: Tested[], after?: Tested[]): Scores => ({
    cases: tested.map(({ one }) => one.name).sort(),
    before: rateOf(tested),
    after: after ? rateOf(after) : null,
  });
  if (better.length === 0)
    return { proposal: null, reason: end, rounds, seen: scores(first.tested), unseen: null };

  const tests = [first, ...better].map(({ variant }) => ({ variant, cases: unseen }));
  const [before = [], ...afters] = await testAll(scope, rehearser, request.repeats, tests);
  const rates = afters.map(rateOf);
  const at = rates.lastIndexOf(Math.max(...rates));
  const [chosen, after] = [better[at] as Candidate, afters[at] as Tested[]];
  const [old, now] = [before.map(passesOf), after.map(passesOf)];
  const found = {
    rounds,
    seen: scores(first.tested, chosen.tested),
    unseen: { ...scores(before, after), difference: comparePasses(old, now) },
  };
  // The best of several rewritings has had several chances to gain by luck, so the test is that much stricter.
  if (chanceOfGain(old, now) >= LEVEL / better.length) {
    const reason =
      "A rewriting gained on the cases that it saw, but on the others by no more than the noise between repeats.";
    return { proposal: null, reason, ...found };
  }
  return { proposal: await propose(scope, optimization, chosen, found), reason: chosen.cause, ...found };
}

/** Tries rewritings on the cases that the model may see. `better` has each one that beat all before it. */
async function search(
  scope: Scope,
  optimization: Optimization,
  seen: StagedCase[],
  unseen: number,
): Promise<{ first: Candidate; better: Candidate[]; rounds: number; end: string }> {
  const { setting, rehearser, request, passages, replaces } = optimization;
  const { version, files } = setting.harness;
  const allowance = new Allowance(request.budget);
  async function tried(texts: string[], cause: string): Promise<Candidate> {
    const variant = { version, changes: rewritten(files, passages, texts) };
    const [tested = []] = await testAll(scope, rehearser, request.repeats, [
      { variant, cases: seen, isTraced: true },
    ]);
    allowance.add(tested.flatMap(({ rehearsals }) => rehearsals));
    return { texts, cause, variant, tested };
  }
  const original = passages.map(({ text }) => text);
  const first = await tried(original, "");
  const [all, better]: [Candidate[], Candidate[]] = [[first], []];
  const notes = replaces ? [words.wish(replaces.note)] : [];
  const ended = (end: string) => ({ first, better, rounds: all.length - 1, end });
  while (all.length <= request.rounds) {
    const best = better.at(-1) ?? first;
    if (rateOf(best.tested) === 1)
      return ended("No case of the half that it rewrites from fails. Add cases that do.");
    const ahead = (seen.length + unseen * (better.length + 2)) * request.repeats;
    const short = await scope.step("budget", { effect: "none" }, () =>
      allowance.shortOf(ahead, setting.meter.spend),
    );
    if (short) return ended(short);
    const answer = await rewrite(scope, optimization, best, all, notes).catch((error) => {
      if (error instanceof Blocked) return error.message;
      throw error;
    });
    if (typeof answer === "string") return ended(`No rewriting could be used. ${answer}`);
    const next = await tried(answer.passages, answer.cause);
    all.push(next);
    if (rateOf(next.tested) > rateOf(best.tested) + 1e-9) better.push(next);
    else notes.push(words.didNotHelp(next.texts));
  }
  return ended("No rewriting passed more cases.");
}

interface Rewriting {
  cause: string;
  passages: string[];
}

async function rewrite(
  scope: Scope,
  { setting, rehearser, passages }: Optimization,
  best: Candidate,
  all: Candidate[],
  notes: string[],
): Promise<Rewriting> {
  const { version, files } = setting.harness;
  const failures = best.tested.flatMap(({ one, rehearsals }) =>
    rehearsals
      .map((rehearsal) => ({ scene: one.scene, rehearsal, problems: problemsOf(one, rehearsal) }))
      .filter(({ problems }) => problems.length > 0)
      .slice(0, 1),
  );
  const shown = shuffled(failures, `${all.length}`).slice(0, SHOWN_FAILURES);
  const skeleton = async (texts: string[]): Promise<string | undefined> => {
    const harness = await rehearser.load({ version, changes: rewritten(files, passages, texts) });
    return harness && skeletonOf(harness);
  };
  const count = passages.length;
  const own = await skeleton(passages.map(({ text }) => text));
  return askAside<Rewriting, Rewriting>(scope, setting, {
    name: "rewrite",
    instructions: words.REWRITING,
    prompt: words.rewriting(
      passages.map(({ file }, at) => ({ file, text: best.texts[at] ?? "" })),
      shown,
      notes,
    ),
    schema: objectSchema({
      cause: SOME_TEXT,
      passages: { type: "array", items: { type: "string" }, minItems: count, maxItems: count },
    }),
    async check(answer) {
      const texts = answer.passages.map((text) => text.replace(/\r\n?/g, "\n").trim());
      if (all.some((other) => other.texts.every((text, at) => text === texts[at])))
        return refused(words.NOTHING_NEW);
      const isProse =
        !passages.some(({ text }, at) => reachesOut(texts[at] ?? "", text)) &&
        (await skeleton(texts)) === own;
      return isProse ? { ok: true, value: { ...answer, passages: texts } } : refused(words.ONLY_PROSE);
    },
  });
}

async function propose(
  scope: Scope,
  { setting, request, replaces }: Optimization,
  { cause, variant }: Candidate,
  { seen, unseen }: { seen: Scores; unseen: Scores & { difference: Difference } },
): Promise<string> {
  const proposer = await proposerFor(setting);
  const changes = await scope.step("files", { effect: "none" }, () =>
    (variant.changes ?? []).map(({ path, text }) => {
      const before = proposer.read(path) ?? "";
      if (plain(before) !== setting.harness.files[path])
        throw new Blocked(`${path} was changed while it was being tuned. Run optimize again.`);
      return { path, before, text: inMannerOf(before, text ?? "") };
    }),
  );
  const line = ({ cases, before, after }: Scores): string =>
    `${Math.round(before * 100)}% → ${Math.round((after ?? 0) * 100)}% of ${cases.length} cases`;
  const offered = await proposer.offer(scope, {
    origin: "optimize",
    title: titleOf(`Tune ${changes.map(({ path }) => path).join(", ")}`),
    reason: cause,
    evidence: `Each case was rehearsed ${request.repeats} times each way.\nPassed, of those that the rewriting never saw: ${line(unseen)}. For other cases like them, the gain is ${Math.round(unseen.difference.low * 100)} to ${Math.round(unseen.difference.high * 100)} points.\nPassed, of those that it saw: ${line(seen)}`,
    changes,
    detail: request,
    replaces,
  });
  if (!offered.ok) throw new Blocked(`The rewriting cannot be proposed. ${offered.problem}`);
  return offered.value;
}

function rateOf(tested: Tested[]): number {
  return mean(tested.flatMap(passesOf));
}
