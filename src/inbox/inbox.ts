// The inbox holds both what runs ask and what they propose. `approve`, `reject` and `answer` work on both.

import { PitwallError } from "../harness/pitwall-error.ts";
import type { Proposal } from "../proposals/proposal.ts";
import { proposalsWaiting, waitingOf } from "../records/results.ts";
import type { RunResult, Waiting } from "../records/shown.ts";
import { currentUser, requirePerson } from "../runtime/person.ts";
import type { StoreKeeper } from "../runtime/store-keeper.ts";
import { findProposal } from "../store/proposals.ts";
import { openQuestions } from "../store/questions.ts";
import { respond } from "./answer-question.ts";

export async function inbox(store: StoreKeeper): Promise<Waiting[]> {
  const sql = (await store.openIfAny())?.database;
  const waiting = sql
    ? [...(await waitingOf(sql, await openQuestions(sql))), ...(await proposalsWaiting(sql))]
    : [];
  return waiting.sort((a, b) => (a.id < b.id ? -1 : 1));
}

export async function decide(...args: Parameters<typeof respond>): Promise<RunResult> {
  const [runtime, id, { decision, text, to, by = currentUser() }] = args;
  requirePerson(runtime.folder, "decide for it");
  const store = await runtime.store.openIfAny();
  const offered = store && (await findProposal<Proposal>(store.database, id));
  if (!offered) return respond(...args);
  if (to !== undefined) throw new PitwallError("Only an approval stage can send a run back to a stage.");
  return (await import("./decide-proposal.ts")).rule(runtime, offered, {
    decision: decision === "answered" ? "revised" : decision,
    note: text,
    by,
    at: new Date().toISOString(),
  });
}
