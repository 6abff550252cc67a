// From feedback on one verdict to a proposal: a general rule, what it would change, and a case.

import { askAside } from "../agent/aside.ts";
import type { Setting } from "../agent/setting.ts";
import { objectSchema } from "../checks/contract.ts";
import type { Item } from "../documents/item.ts";
import { casePath, caseText, freePath } from "../evals/write-case.ts";
import type { Job } from "../harness/harness.ts";
import { print } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { type Draft, type Proposer, titleOf } from "../proposals/proposal.ts";
import type { RunInput } from "../records/run-input.ts";
import type { Rehearsal, Rehearser } from "../rehearsal/rehearsal.ts";
import { rehearseEach } from "../rehearsal/trials.ts";
import { valueAt, verdictsOf } from "../stages/paths.ts";
import * as words from "./calibrate-words.ts";
import { individualsIn } from "./individuals.ts";
import { describeRecheck, type JudgedRun, REPEATS, recheck, verdictIn } from "./recheck-verdicts.ts";

const DRAFTS = 2;
const LONGEST_RULE = 1000;

/** What a person asked for. With the rule, it is kept as the proposal's `detail`. */
export type Feedback = RunInput<"calibrate">["request"];

export interface Calibration {
  setting: Setting;
  rehearser: Rehearser;
  proposer: Proposer;
  job: Job;
  request: Feedback;
  target: JudgedRun;
  others: JudgedRun[];
  /** How many more there are. */
  left: number;
  replaces?: Draft["replaces"];
}

interface Diagnosis {
  cause: string;
  rule: string;
  /** By path. */
  should: Record<string, unknown>;
}

/** Gives the run's output. */
export async function calibrate(scope: Scope, calibration: Calibration): Promise<string> {
  const { setting, rehearser, proposer, job, request, target, others, left, replaces } = calibration;
  const paths = [...verdictsOf(job).keys()];
  const [path, firstCase] = [`knowledge/jobs/${job.name}.md`, casePath(job.name, target.name)];
  const { before, caseFile } = await scope.step("files", { effect: "none" }, () => ({
    before: proposer.read(path),
    caseFile: freePath(firstCase, (file) => proposer.read(file) !== null),
  }));
  const today = { version: setting.harness.version };
  const notes = replaces ? [words.toRevise(request.rule ?? "", replaces.note)] : [];

  for (let draft = 1; ; draft++) {
    const { cause, rule, should } = await diagnose(scope, calibration, notes);
    const change = { path, before, text: withRule(before, rule) };
    const changed = { ...today, changes: [change] };
    const trial = { label: target.name, scene: target.scene };
    const [without = [], ruled = []] = await rehearseEach(
      scope,
      rehearser,
      [today, changed].map((variant) => ({ ...trial, variant })),
      REPEATS,
    );
    const verdicts = (rehearsals: Rehearsal[]): string[] =>
      rehearsals.map((rehearsal) => verdictIn(rehearsal, paths));
    const expect = expectationsOf(job, should, target);
    const misses = ruled.filter((rehearsal) =>
      paths.some((each) => !fits(expect[each], valueAt(rehearsal, each))),
    );
    if (misses.length === ruled.length && draft < DRAFTS) {
      notes.push(words.hadNoEffect(rule, verdicts(misses)[0] ?? ""));
      continue;
    }

    const rechecked = await recheck(scope, rehearser, others, { paths, before: today, after: changed });
    const meant = {
      name: target.name,
      was: verdictIn(target, paths),
      before: verdicts(without),
      after: verdicts(ruled),
      should: paths.map((each) => print(should[each])).join(" / "),
      isMet: misses.length === 0,
    };
    const comment = `From feedback on run ${request.run}: ${request.feedback}`;
    const offered = await proposer.offer(scope, {
      origin: "calibrate",
      title: titleOf(`Calibrate ${job.name}: ${rule}`),
      reason: cause,
      evidence: `The feedback on ${target.name}: ${request.feedback}\n${describeRecheck(meant, rechecked, left)}`,
      changes: [
        change,
        {
          path: caseFile,
          before: null,
          text: caseText({ scene: target.scene, expect, comment, holdsText: false }),
        },
      ],
      detail: { ...request, rule } satisfies Feedback,
      replaces,
    });
    if (!offered.ok) throw new Blocked(`The rule cannot be proposed. ${offered.problem}`);
    return `Proposal ${offered.value} waits for you. Nothing has changed yet.`;
  }
}

function diagnose(
  scope: Scope,
  { setting, job, request, target, others }: Calibration,
  notes: string[],
): Promise<Diagnosis> {
  const { harness } = setting;
  const should = [...verdictsOf(job)].map(([path, values]) => [path, schemaOf(values)]);
  const items = [target, ...others].flatMap(
    ({ scene: { task } }): Item | [] => ("job" in task && task.item) || [],
  );
  const prose = Object.entries(harness.files).flatMap(([path, text]) =>
    path.startsWith("evals/") ? [] : text,
  );
  return askAside<Diagnosis, Diagnosis>(scope, setting, {
    name: "calibrate",
    instructions: words.CALIBRATING,
    prompt: words.calibration(harness, job, target, request.feedback, notes),
    schema: objectSchema({
      cause: { type: "string", minLength: 1 },
      rule: { type: "string", minLength: 1 },
      should: objectSchema(Object.fromEntries(should)),
    }),
    async check(answer) {
      const rule = answer.rule
        .replace(/\s+/g, " ")
        .replace(/^ ?[-*] /, "")
        .trim();
      if (rule === "" || rule.length > LONGEST_RULE) return { ok: false, problems: [words.ONE_RULE] };
      const names = individualsIn(rule, items, prose.join("\n"));
      return names.length > 0
        ? { ok: false, problems: [words.namesIndividuals(names)] }
        : { ok: true, value: { ...answer, rule } };
    },
  });
}

/** Providers' schema modes want a type beside a list of values. Without a list, it is a total. */
function schemaOf(values: unknown[] | undefined): object {
  if (!values) return { type: "number" };
  const types = new Set(values.map((value) => (value === null ? "null" : typeof value)));
  return { type: types.size === 1 ? [...types][0] : [...types], enum: values };
}

/** A total need only go as far as the person wants, in their direction. */
function expectationsOf(job: Job, should: Diagnosis["should"], target: JudgedRun): Record<string, unknown> {
  return Object.fromEntries(
    [...verdictsOf(job)].map(([path, values]) => {
      const wanted = should[path];
      return [
        path,
        values ? wanted : { [Number(wanted) < Number(valueAt(target, path)) ? "max" : "min"]: wanted },
      ];
    }),
  );
}

function fits(expected: unknown, got: unknown): boolean {
  if (typeof expected !== "object" || expected === null) return expected === got;
  const { min = -Infinity, max = Infinity } = expected as { min?: number; max?: number };
  return typeof got === "number" && min <= got && got <= max;
}

function withRule(before: string | null, rule: string): string {
  const end = before?.includes("\r\n") ? "\r\n" : "\n";
  const start = before?.trim() ? before.replace(/(\r?\n)?$/, end) : `# Rules from feedback${end}${end}`;
  return `${start}- ${rule}${end}`;
}
