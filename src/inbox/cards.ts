// A card is something that waits for a person, with all that they need to know what each answer will do.
import { notFound } from "../harness/pitwall-error.ts";
import { firstNameIn } from "../journal/record.ts";
import type { Proposal } from "../proposals/proposal.ts";
import { proposalsWaiting, requireRun, waitingOf } from "../records/results.ts";
import { conversationOf, readInput } from "../records/run-input.ts";
import type { RunHeading, Waiting } from "../records/shown.ts";
import type { StoredRun, Summary } from "../records/summary.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Sql } from "../store/database.ts";
import { timeOf } from "../store/ids.ts";
import { findProposal, proposalIdsOf } from "../store/proposals.ts";
import { findQuestion, openQuestions } from "../store/questions.ts";
import { rulingsAbout, type Status } from "../store/runs.ts";
import { findTurn } from "../store/turns.ts";

type Reader = Pick<Runtime, "store" | "harnesses">;

export type Asking =
  /** An approval stage. A rejection goes back to one of `stages`: by default to `backTo`, or else it cancels the run. */
  | { kind: "stage"; stage: string; stages: string[]; backTo: string | null; later: string[] }
  /** One call of a tool. If no agent made it, a rejection leaves its stage blocked. */
  | { kind: "call"; isAgents: boolean }
  /** The calls by which a job finds its items. A rejection cancels the run. */
  | { kind: "listing" }
  | { kind: "question" }
  /** A blind check, which is answered with a verdict. */
  | { kind: "check" }
  /** `revision` is the newest request for changes. The proposal waits until its replacement exists. */
  | { kind: "proposal"; title: string; revision: Revision | null };

export interface Revision {
  run: string;
  by: string;
  note: string;
  status: Status;
  /** The error, or why the proposal stands as it was. */
  outcome: string | null;
}

export interface Card extends Waiting {
  since: string;
  runKind: RunHeading["kind"];
  conversation: string | null;
  /** Whose message it came from, if it came up in a conversation. */
  person: string | null;
  asking: Asking;
}

export async function cardsOf(runtime: Reader, waiting: Waiting[]): Promise<Card[]> {
  const { database } = await runtime.store.open();
  const cards: Card[] = [];
  for (const each of waiting) {
    const run = await requireRun(database, each.run);
    const input = run.kind === "item" ? undefined : await readInput(database, run);
    cards.push({
      ...each,
      since: new Date(timeOf(each.id)).toISOString(),
      runKind: run.kind as Card["runKind"],
      conversation: (input && conversationOf(input)) ?? null,
      person: (run.kind === "ask" ? await findTurn(database, run.id) : undefined)?.person ?? null,
      asking: await askingOf(runtime, database, each, run),
    });
  }
  return cards;
}

async function askingOf(
  { harnesses }: Reader,
  sql: Sql,
  { id, kind }: Waiting,
  run: StoredRun,
): Promise<Asking> {
  if (kind === "question" || kind === "check") return { kind };
  if (kind === "proposal") {
    const title = (await findProposal<Proposal>(sql, id))?.proposal.title ?? "";
    return { kind, title, revision: await revisionOf(sql, id) };
  }
  if (run.kind === "for-each") return { kind: "listing" };
  const { path = "", stages } = (await findQuestion(sql, id)) ?? {};
  // The run goes on with the harness that it began with, so that one says what a rejection does.
  const job = run.kind === "ask" ? undefined : (await harnesses.version(sql, run.version)).jobs.get(run.name);
  const stage = job?.stages.find(({ name }) => name === firstNameIn(path));
  if (!job || !stages || stage?.doer.kind !== "approval")
    return { kind: "call", isAgents: !stage || stage.doer.kind === "agent" };
  const rest = job.stages.slice(job.stages.indexOf(stage) + 1).map(({ name }) => name);
  const later = rest.filter((name) => !Object.hasOwn(run.summary.progress.outputs, name));
  return { kind: "stage", stage: stage.name, stages, backTo: stage.doer.backTo ?? null, later };
}

async function revisionOf(sql: Sql, proposal: string): Promise<Revision | null> {
  const run = (await rulingsAbout<Summary>(sql, proposal)).at(-1);
  const input = run && (await readInput(sql, run));
  if (!run || input?.kind !== "ruling") return null;
  const { output } = run.summary;
  const outcome =
    run.status === "running" ? null : (run.error ?? (typeof output === "string" ? output : null));
  return { run: run.id, by: input.ruling.by, note: input.ruling.note, status: run.status, outcome };
}

/** Returns the proposals that have taken the place of this run's own, after a person asked for changes. */
export async function revisedProposalsOf(sql: Sql, run: string): Promise<Waiting[]> {
  const runs = new Set([run]);
  for (const each of runs)
    for (const proposal of await proposalIdsOf(sql, each))
      for (const ruling of await rulingsAbout(sql, proposal)) runs.add(ruling.id);
  runs.delete(run);
  return runs.size > 0 ? proposalsWaiting(sql, runs) : [];
}

/** Returns the cards of one run that has no items. */
export async function cardsOfRun(runtime: Reader, run: string): Promise<Card[]> {
  const { database } = await runtime.store.open();
  return cardsOf(runtime, [
    ...(await waitingOf(database, await openQuestions(database, run))),
    ...(await proposalsWaiting(database, new Set([run]))),
    ...(await revisedProposalsOf(database, run)),
  ]);
}

/** What has become of a card. `decided` is null while it waits, and if its run has stopped waiting for it. */
export interface Fate {
  decided: {
    decision: "approved" | "rejected" | "answered" | "revised";
    by: string;
    at: string;
    note: string;
  } | null;
}

export async function fateOf({ store }: Reader, id: string): Promise<Fate> {
  const { database } = await store.open();
  const offered = await findProposal(database, id);
  if (offered) return { decided: offered.ruling };
  const asked = await findQuestion(database, id);
  if (!asked) throw notFound(`Nothing with the id "${id}" has waited here.`);
  if (!asked.answer) return { decided: null };
  const { decision, by, at, text: note } = asked.answer;
  return { decided: { decision, by, at, note } };
}
