// All that the console's start page shows. It comes from the store, so a draft outlasts a reload and a restart.

import { DroppedSamples } from "../../drafting/dropped-samples.ts";
import { type Example, nearestExample, STARTING_EXAMPLES } from "../../drafting/examples.ts";
import type { Drafted } from "../../drafting/propose-job.ts";
import type { Proposal } from "../../proposals/proposal.ts";
import { headingOf } from "../../records/results.ts";
import { readInput } from "../../records/run-input.ts";
import type { RunHeading } from "../../records/shown.ts";
import type { Summary } from "../../records/summary.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { anySetup } from "../../runtime/setup.ts";
import type { Sql } from "../../store/database.ts";
import { openProposals } from "../../store/proposals.ts";
import { listRuns } from "../../store/runs.ts";
import { type OfferedProvider, offeredProviders } from "./chosen-model.ts";

const RECENT_RUNS = 100;

export interface OfferedDraft extends Pick<Drafted, "description" | "forEach" | "plan" | "tried"> {
  id: string;
  loosens: string[];
  files: { path: string; text: string }[];
}

export interface DraftAtWork extends Pick<RunHeading, "run" | "status" | "error" | "interrupted"> {
  description: string;
  /** Whether it revises the draft that waits. */
  isRevision: boolean;
  /** The example that is most like the job. */
  nearest: string;
}

export interface StartState {
  examples: Example[];
  providers: OfferedProvider[];
  /** The model that the server was started with. It replaces any other, so none is to be chosen. */
  model: string | null;
  samples: string[];
  /** The run that is making or revising a draft, or that stopped before it had one. */
  work: DraftAtWork | null;
  /** The newest draft that waits for a person. */
  draft: OfferedDraft | null;
}

export async function startState(runtime: Runtime): Promise<StartState> {
  const { env, overrides } = await anySetup(runtime);
  const { database } = await runtime.store.open();
  const draft = await waitingDraft(database);
  return {
    examples: STARTING_EXAMPLES,
    providers: offeredProviders(env),
    model: overrides.model ?? null,
    samples: new DroppedSamples(runtime.folder).names(),
    work: await workOn(database, draft),
    draft,
  };
}

async function waitingDraft(sql: Sql): Promise<OfferedDraft | null> {
  const offered = (await openProposals<Proposal>(sql)).findLast(({ proposal }) => proposal.origin === "new");
  if (!offered) return null;
  const { loosens, changes, detail } = offered.proposal;
  const { description, forEach, plan, tried } = detail as Drafted;
  const files = changes.map(({ path, text }) => ({ path, text: text ?? "" }));
  return { id: offered.id, description, forEach, plan, tried, loosens, files };
}

async function workOn(sql: Sql, draft: OfferedDraft | null): Promise<DraftAtWork | null> {
  const newest = (await listRuns<Summary>(sql, { limit: RECENT_RUNS })).find(
    ({ kind, name }) => kind === "new" || (kind === "ruling" && name === draft?.id),
  );
  if (!newest || newest.status === "done" || newest.status === "cancelled") return null;
  const input = await readInput(sql, newest);
  const description = input.kind === "new" ? input.request.description : (draft?.description ?? "");
  const { run, status, error, interrupted } = headingOf(newest);
  return {
    run,
    status,
    error,
    interrupted,
    description,
    isRevision: newest.kind === "ruling",
    nearest: nearestExample(description),
  };
}
