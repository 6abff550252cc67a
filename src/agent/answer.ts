// Whether a reply is the answer that the agent owes: the rules, then its form, then the checks.
import { CHECK_STEP, type Checked, type Contract, refused } from "../checks/contract.ts";
import { type Checking, runChecks } from "../checks/run-checks.ts";
import type { Check } from "../harness/harness.ts";
import { print } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { jsonIn } from "../tools/arguments.ts";
import { breaks, labelled, matching } from "../tools/guards.ts";
import { leaveMark } from "../tools/marks.ts";
import type { Caller } from "../tools/vet-call.ts";
import type { Task } from "./task.ts";
import { EMPTY, NOT_JSON } from "./words.ts";

export function checksOf(task: Task): Check[] {
  return [...task.agent.checks, ...(task.checks ?? [])];
}

export async function checkAnswer(
  scope: Scope,
  reply: string,
  task: Task,
  caller: Caller,
  checking: Checking,
): Promise<Checked<unknown>> {
  const breaches = (value: unknown): string[] => matching(caller.guards, "avoid", value).map(breaks);
  // The rules come first, since a complaint about the form can quote the reply to a person.
  const said = task.contract ? jsonIn(reply) : reply.trim() || undefined;
  const objections = breaches(said ?? "");
  if (objections.length === 0 && said !== undefined)
    objections.push(...(await caller.judge(scope, print(said))));
  if (objections.length > 0) return refuse(scope, objections);
  const formed = await checkForm(scope, reply, task.contract, !!task.deliver, checking.isLenient);
  if (!formed.ok) return formed;
  // Code can add to an answer, such as the source's own words for a quote.
  if (breaches(formed.value).length > 0) return refuse(scope, breaches(formed.value));

  const flags = matching(caller.guards, "flag", formed.value);
  const answer = typeof formed.value === "string" ? labelled(formed.value, flags) : formed.value;
  const delivered = (await task.deliver?.(scope, answer)) ?? {
    ok: true,
    value: { output: answer, text: print(formed.value) },
  };
  if (!delivered.ok) return refuse(scope, delivered.problems);
  // A shell can write what no argument held.
  const written = task.deliver ? breaches(delivered.value.text) : [];
  if (written.length > 0) return refuse(scope, written);
  const problems = await runChecks(scope, checksOf(task), delivered.value.text, checking);
  if (problems.length > 0) return { ok: false, problems };
  for (const rule of flags) await leaveMark(scope, { kind: "flag", rule, on: "reply" });
  return { ok: true, value: delivered.value.output };
}

/** An agent whose work is a file need not say anything. */
async function checkForm(
  scope: Scope,
  text: string,
  contract: Contract | undefined,
  mayBeEmpty: boolean,
  isLenient: boolean | undefined,
): Promise<Checked<unknown>> {
  if (!contract) return text.trim() || mayBeEmpty ? { ok: true, value: text.trim() } : refused(EMPTY);
  // Recorded, so that a later release with other checks still replays the run as it went.
  return scope.step("check", { effect: "none", tag: CHECK_STEP }, () => {
    const answer = jsonIn(text);
    return answer === undefined ? refused(NOT_JSON) : contract.check(answer, isLenient);
  });
}

/** Records the refusal as a step, so that `show` can say why the agent went on. */
function refuse(scope: Scope, problems: string[]): Promise<Checked<never>> {
  return scope.step("check", { effect: "none", tag: CHECK_STEP }, () => ({ ok: false, problems }));
}
