// Runs the checks of an agent or a stage. A check that could not run has not passed.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseObject } from "../documents/json.ts";
import type { Check, Job } from "../harness/harness.ts";
import { usesChanged } from "../harness/job-variables.ts";
import { textsIn } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked, messageOf } from "../journal/stops.ts";
import { findFiles } from "../policy/find-files.ts";
import type { Policy } from "../policy/policy.ts";
import { hashOf } from "../store/ids.ts";
import type { Baseline } from "../tools/git/changes.ts";
import { readingsOf } from "../tools/guards.ts";
import { leaveMark } from "../tools/marks.ts";
import { type Ran, runOwnCommand } from "../tools/own-command.ts";
import type { Caller } from "../tools/vet-call.ts";
import type { CitedSource } from "./citations.ts";
import { CHECK_STEP, type Checked } from "./contract.ts";
import { missingHeadings } from "./headings.ts";
import { inTime } from "./in-time.ts";

export interface Checking {
  /** A check acts as the harness's author, so it needs no `allow` rule. What is denied to the agent is denied to it too. */
  caller: Caller;
  variables: object;
  /** What each check found before the work began, by `keyOf`. A resumed run keeps it, so a resume excuses no change. */
  before: Record<string, unknown>;
  /** The results of the earlier stages' `Sql` calls, in order. A failed one's is null. */
  queries?: (string | null)[];
  tables?: Job["tables"];
  /** Set when no attempt is left, and the stage goes on regardless. A failed `assert` is then a dispute, and no problem. */
  isLenient?: boolean;
}

type Hashes = Record<string, string>;
type Outcome = (Checked<null> & { cited?: CitedSource[] }) | { ok: false; notRun: string };

export function keyOf(check: Check): string {
  return check.kind === "command"
    ? `command ${check.command.text}`
    : `${check.kind} ${"globs" in check ? check.globs : ""}`;
}

/** Notes the files that `unchanged` checks guard. Call this before the work begins. */
export async function prepareChecks(
  scope: Scope,
  checks: Check[],
  { caller, before }: Checking,
): Promise<void> {
  for (const check of checks) {
    if (check.kind !== "unchanged") continue;
    const key = keyOf(check);
    before[key] = await scope.step(
      "before",
      { effect: "none" },
      async () => before[key] ?? hashesOf(check.globs, caller),
    );
  }
}

/** Call this after the work has passed, so that a later check of the same files starts from how they are then. */
export function forgetChecks(checks: Check[], before: Checking["before"]): void {
  for (const check of checks) if (check.kind === "unchanged") delete before[keyOf(check)];
}

/** Returns what `run.changed` is at this moment. */
export function changedNow(
  scope: Scope,
  policy: () => Promise<Policy>,
  baseline: Caller["baseline"],
): Promise<string[]> {
  return scope.step("(changed)", { effect: "none" }, async () => {
    const { changedSince } = await import("../tools/git/changes.ts");
    return changedSince(await policy(), (await baseline(true)) as Baseline);
  });
}

export async function runCommandCheck(
  scope: Scope,
  { command, timeout }: Check & { kind: "command" },
  { caller, variables }: Checking,
  stdin?: string,
): Promise<Ran> {
  // `run.changed` was worked out when the stage began, so it lacks the work that is being checked.
  const changed =
    usesChanged([command]) &&
    (await changedNow(scope, async () => (await caller.context()).policy, caller.baseline));
  return runOwnCommand(scope, caller, {
    template: command,
    variables: changed
      ? { ...variables, run: { ...(variables as { run?: object }).run, changed } }
      : variables,
    effect: "repeatable",
    seconds: timeout,
    stdin,
  });
}

/** Runs only the checks that look at nothing but the text. */
export function checkText(
  scope: Scope,
  checks: Check[],
  text: string,
  checking: Checking,
): Promise<string[]> {
  const own = checks.filter(({ kind }) => kind === "headings" || kind === "matches" || kind === "avoid");
  return runChecks(scope, own, text, checking);
}

/** Returns what is wrong, in words for whoever did the work. Throws `Blocked` if a check that is not optional cannot run. */
export async function runChecks(
  scope: Scope,
  checks: Check[],
  text: string,
  checking: Checking,
): Promise<string[]> {
  const problems: string[] = [];
  for (const check of checks) {
    const outcome =
      check.kind === "command"
        ? await checkCommand(scope, check, text, checking)
        : await scope.step<Outcome>(
            "check",
            { effect: "none", tag: CHECK_STEP, redact: checking.caller.redact },
            () =>
              inTime(check.timeout, () => examine(check, text, checking)).then(
                ({ problems, cited }) =>
                  problems.length > 0 ? { ok: false, problems } : { ok: true, value: null, cited },
                (error) => ({ ok: false, notRun: messageOf(error) }),
              ),
          );
    if (outcome.ok) continue;
    if ("problems" in outcome) {
      if (check.kind === "assert" && checking.isLenient)
        for (const finding of outcome.problems) await leaveMark(scope, { kind: "dispute", text: finding });
      else problems.push(...outcome.problems);
      continue;
    }
    const cause = `The check at ${check.file}:${check.line} could not run. ${outcome.notRun}`;
    if (!check.optional) throw new Blocked(cause);
    await leaveMark(scope, { kind: "gap", text: cause });
  }
  return problems;
}

async function checkCommand(
  scope: Scope,
  check: Check & { kind: "command" },
  answer: string,
  checking: Checking,
): Promise<Outcome> {
  const ran = await runCommandCheck(scope, check, checking, answer);
  if (ran.kind === "not-run") return { ok: false, notRun: ran.cause };
  if (ran.timedOut && check.optional) return { ok: false, notRun: ran.output };
  const command = check.command.text;
  const { spelled = command } = ran;
  const earlier = check.baseline ? (checking.before[keyOf(check)] as Ran | undefined) : undefined;
  // A command that was stopped has shown nothing, then or now.
  if (earlier?.kind !== "ran" || earlier.code === 0 || earlier.timedOut || ran.timedOut)
    return ran.code === 0
      ? { ok: true, value: null }
      : { ok: false, problems: [`The check \`${spelled}\` failed:\n${ran.output}`] };
  // An empty text takes back what an earlier attempt found.
  const text =
    ran.code === 0
      ? ""
      : `The check \`${spelled}\` fails, and it failed before this run changed anything.\nBefore:\n${earlier.output}\nNow:\n${ran.output}`;
  await leaveMark(scope, { kind: "old-failure", command, text });
  return { ok: true, value: null };
}

/** In JSON a line break or a quote mark is escaped, so a check looks at the texts that the JSON holds. */
function proseOf(text: string): string {
  const json = parseObject(text);
  return json
    ? textsIn(json)
        .filter((part) => /\s/.test(part))
        .join("\n\n")
    : text;
}

async function examine(
  check: Exclude<Check, { kind: "command" }>,
  text: string,
  checking: Checking,
): Promise<{ problems: string[]; cited?: CitedSource[] }> {
  if (check.kind !== "quotes") return { problems: await look(check, text, checking) };
  const { caller, queries = [] } = checking;
  const { checkCitations } = await import("./citations.ts");
  const { policy } = await caller.context();
  return checkCitations(proseOf(text), check, queries, { policy, redact: caller.redact });
}

async function look(
  check: Exclude<Check, { kind: "command" | "quotes" }>,
  text: string,
  { caller, before, variables, tables = {} }: Checking,
): Promise<string[]> {
  const prose = proseOf(text);
  switch (check.kind) {
    case "headings":
      return missingHeadings(prose, check.headings);
    case "matches":
      return [text, prose].some((each) => check.pattern.test(each))
        ? []
        : [`It must match ${check.pattern}.`];
    case "avoid": {
      const [found] = [text, ...readingsOf(parseObject(text) ?? text)].flatMap(
        (each) => check.pattern.exec(each)?.[0] ?? [],
      );
      return found === undefined
        ? []
        : [`It must not match ${check.pattern}, and has "${found.slice(0, 100)}".`];
    }
    case "assert": {
      const { workspace } = (await caller.context()).policy;
      return (await import("./assert.ts")).assertionProblems(check, text, { variables, tables, workspace });
    }
    case "unchanged": {
      const [then, now] = [(before[keyOf(check)] ?? {}) as Hashes, await hashesOf(check.globs, caller)];
      const changed = Object.keys({ ...then, ...now }).filter((path) => then[path] !== now[path]);
      return changed.length > 0
        ? [`These files must stay as they were, so undo your changes: ${changed.join(", ")}.`]
        : [];
    }
    case "committed": {
      const { uncommittedChanges } = await import("../tools/git/review-changes.ts");
      const left = await uncommittedChanges((await caller.context()).policy, await caller.baseline(true));
      return left.length > 0 ? [`These changes are not committed: ${left.join(", ")}.`] : [];
    }
  }
}

async function hashesOf(globs: string[], caller: Caller): Promise<Hashes> {
  const { workspace } = (await caller.context()).policy;
  const hashes: Hashes = {};
  // Running tests leaves these folders beside the tests.
  const ignore = ["**/__pycache__/**", "**/node_modules/**"];
  for (const pattern of globs.flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`])) {
    for (const path of await findFiles(workspace, pattern, ignore))
      hashes[path] ??= hashOf(readFileSync(join(workspace, path)));
  }
  return hashes;
}
