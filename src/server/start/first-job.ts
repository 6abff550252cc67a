// The last step of a start: an example is copied or a draft is accepted, and its job runs on the samples.
import { posix } from "node:path";
import { runJob } from "../../control/start-job.ts";
import { DroppedSamples } from "../../drafting/dropped-samples.ts";
import { copyExample, type Example } from "../../drafting/examples.ts";
import type { NamedModel } from "../../drafting/named-model.ts";
import type { Drafted } from "../../drafting/propose-job.ts";
import { modelFor } from "../../drafting/start-new.ts";
import { notFound, PitwallError, tooLate } from "../../harness/pitwall-error.ts";
import type { Proposal } from "../../proposals/proposal.ts";
import { findJob } from "../../runs/find-job.ts";
import { anySetup, validSetup } from "../../runtime/setup.ts";
import { findProposal } from "../../store/proposals.ts";
import type { Site } from "../route.ts";
import type { Serving } from "../serving.ts";

/** A model on this machine may need minutes for an item, so an example's first run takes only those that fit in this time. */
const FIRST_SECONDS = 300;

export interface Started {
  /** The job to open. It is null for an example that is used by chatting. */
  job: string | null;
  /** The job's first run, if it had items to run on. */
  run: string | null;
}

/** The example's job runs on the person's samples, or else on its own. */
export async function startFromExample(
  runtime: Serving,
  { name, job: first }: Example,
  chosen: NamedModel | undefined,
): Promise<Started> {
  if (!(await runtime.harnesses.today()).isEmpty)
    throw tooLate("This folder has a harness already, so no example is copied into it.");
  const model = await modelFor(await anySetup(runtime), async () => chosen);
  if (!model) throw new PitwallError("Choose a model.");
  copyExample(runtime.folder, name, model);
  const setup = await validSetup(runtime);
  const job = first === null ? undefined : findJob(setup.today, first);
  if (!job?.forEach) return { job: first, run: null };
  const paths = await new DroppedSamples(runtime.folder).moveTo(setup, job);
  return runFirst(runtime, job.name, paths.length > 0 ? itemsAt(paths) : { seconds: FIRST_SECONDS });
}

/** A job of rows is not run, since its table may hold far more than the few rows that were tried. */
export async function acceptDraft({ runtime, harness }: Site, id: string, by: string): Promise<Started> {
  const offered = await findProposal<Proposal>((await runtime.store.open()).database, id);
  if (offered?.proposal.origin !== "new") throw notFound(`There is no draft ${id}.`);
  const { plan, forEach, dropped = [] } = offered.proposal.detail as Drafted;
  const { error } = await harness.approve(id, { by });
  if (error) throw new Error(error);
  if (typeof forEach !== "string" || dropped.length === 0) return { job: plan.name, run: null };
  return runFirst(runtime, plan.name, itemsAt(dropped.map((name) => `${posix.dirname(forEach)}/${name}`)));
}

const itemsAt = (paths: string[]) => ({ items: paths.map((path) => ({ path })) });

async function runFirst(
  runtime: Serving,
  job: string,
  request: Parameters<typeof runJob>[2],
): Promise<Started> {
  const { run } = await runtime.detach(() => runtime.call(() => runJob(runtime, job, request)));
  return { job, run };
}
