// The inbox holds what runs ask, what they propose, and blind checks. `approve`, `reject` and `answer` reply to them.

import { PitwallError } from "../harness/pitwall-error.ts";
import type { Proposal } from "../proposals/proposal.ts";
import { proposalsWaiting, waitingOf } from "../records/results.ts";
import type { RunResult, Waiting } from "../records/shown.ts";
import { currentUser, requirePerson } from "../runtime/person.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { findProposal } from "../store/proposals.ts";
import { openQuestions } from "../store/questions.ts";
import { findResult } from "../store/results.ts";
import { respond } from "./answer-question.ts";
import { answerCheck, blindChecks } from "./blind-checks.ts";

export async function inbox(runtime: Pick<Runtime, "store" | "harnesses">): Promise<Waiting[]> {
  const sql = (await runtime.store.openIfAny())?.database;
  if (!sql) return [];
  const checks = await blindChecks(sql, (await runtime.harnesses.today()).harness);
  const asked = await waitingOf(sql, [...checks, ...(await openQuestions(sql))]);
  const waiting = [...asked, ...(await proposalsWaiting(sql))];
  return waiting.sort((a, b) => (a.id < b.id ? -1 : 1));
}

export async function decide(...args: Parameters<typeof respond>): Promise<RunResult> {
  const [runtime, id, { decision, text, to, by = currentUser() }] = args;
  requirePerson(runtime.folder, "decide for it");
  const store = await runtime.store.openIfAny();
  const offered = store && (await findProposal<Proposal>(store.database, id));
  const checked = store && !offered && (await findResult(store.database, id));
  if (checked) return answerCheck(runtime, checked, { decision, text, by });
  if (!offered) return respond(...args);
  if (to !== undefined) throw new PitwallError("Only an approval stage can send a run back to a stage.");
  return (await import("./decide-proposal.ts")).rule(runtime, offered, {
    decision: decision === "answered" ? "revised" : decision,
    note: text,
    by,
    at: new Date().toISOString(),
  });
}
