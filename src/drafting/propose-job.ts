// From a job's description to a proposal: a plan, the files for it, and what they made of the samples.
import type { Setting } from "../agent/setting.ts";
import { itemText } from "../documents/item.ts";
import type { Job } from "../harness/harness.ts";
import { storedSource } from "../harness/source.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import type { Draft, Proposer } from "../proposals/proposal.ts";
import { requireRun } from "../records/results.ts";
import { type RunInput, readInput } from "../records/run-input.ts";
import { rehearseAll } from "../rehearsal/trials.ts";
import { withRehearser } from "../rehearsal/with-rehearser.ts";
import { proposerFor } from "../runs/proposer-for.ts";
import type { RunContext } from "../runtime/runtime.ts";
import { setupOf } from "../runtime/setup.ts";
import { askPlan } from "./ask-plan.ts";
import { startFromNearest } from "./examples.ts";
import { briefingOf, filesOf, pathsOf } from "./files.ts";
import type { NamedModel } from "./named-model.ts";
import { type Plan, slugOf } from "./plan.ts";
import { describeTried, type TriedSample, triedOf } from "./tried.ts";

export type JobRequest = RunInput<"new">["request"];

/** The `detail` of a proposal that `new` has made. */
export interface Drafted extends Pick<JobRequest, "description" | "forEach" | "model" | "dropped"> {
  /** The `new` run, whose input has the samples. */
  run: string;
  /** What the person has asked to have changed, oldest first. */
  notes: string[];
  plan: Plan;
  tried: TriedSample[];
}

/** This is the body of a `new` run. Returns the run's output. */
export function proposeJob(scope: Scope, context: RunContext<"new">): Promise<string> {
  return draft(scope, context, context.input.request, { run: context.run.id, notes: [] });
}

/** Drafts and rehearses the job again, as a person has asked. Returns the run's output. */
export async function reviseJob(
  scope: Scope,
  context: RunContext,
  { run, notes, plan, model }: Drafted,
  replaces: NonNullable<Draft["replaces"]>,
): Promise<string> {
  const input = await readInput(context.database, await requireRun(context.database, run));
  if (input.kind !== "new") throw new Blocked('Its samples have been erased. Draft it anew with "new".');
  const history = { run, notes: [...notes, replaces.note], earlier: plan, replaces };
  return draft(scope, context, { ...input.request, model }, history);
}

interface History extends Pick<Drafted, "run" | "notes">, Pick<Draft, "replaces"> {
  earlier?: Plan;
}

async function draft(
  scope: Scope,
  context: RunContext,
  given: JobRequest,
  history: History,
): Promise<string> {
  const { run, notes, earlier, replaces } = history;
  // A run that goes on with another model names that one in the new harness.
  const { model: override } = context.overrides;
  const request = { ...given, model: given.model && (override ? { name: override } : given.model) };
  const { description, kind, samples, model } = request;
  const proposer = await proposerFor(context);
  const draftOf = (plan: Plan): Draft => draftFrom(plan, request);

  const plan = await askPlan(scope, model ? await withModel(context, model) : context, {
    ...{ description, kind, notes, earlier },
    sample: samples.map(itemText).find(Boolean),
    nameFor: (wanted) => freeName(proposer, wanted),
    async problemWith(each) {
      const vetted = await proposer.vet(draftOf(each));
      return vetted.ok ? undefined : vetted.problem;
    },
  }).catch((error) => {
    if (!(error instanceof Blocked) || replaces) throw error;
    throw new Blocked(
      `The model could not draft this job. ${error.message}\n${startFromNearest(description)}`,
    );
  });

  const made = draftOf(plan);
  const variant = { version: context.harness.version, changes: made.changes };
  const tried = await withRehearser(scope, context, undefined, async (rehearser) => {
    const trials = samples.map((item) => ({
      label: item.name,
      variant,
      scene: { task: { job: plan.name, item, input: {} }, date: context.input.date, answers: [], calls: [] },
    }));
    const rehearsals = trials.length > 0 ? await rehearseAll(scope, rehearser, trials) : [];
    const job = (await rehearser.load(variant))?.jobs.get(plan.name) as Job;
    return rehearsals.map((rehearsal, index) => triedOf(job, samples[index]?.name ?? "", rehearsal));
  });
  const { forEach, dropped } = request;
  const detail: Drafted = { description, forEach, model, dropped, run, notes, plan, tried };
  const offered = await proposer.offer(scope, { ...made, evidence: describeTried(tried), detail, replaces });
  if (!offered.ok) throw new Blocked(`The draft cannot be proposed. ${offered.problem}`);
  return `Proposal ${offered.value} waits for you. Nothing has changed yet.`;
}

function draftFrom(plan: Plan, request: JobRequest): Draft {
  const { description, forEach, model } = request;
  const items =
    typeof forEach === "string" ? `The job takes ${forEach}` : `The job takes the rows of ${forEach.rows}`;
  return {
    origin: "new",
    title: `${model ? "Start a harness with" : "Add"} the job ${plan.name}`,
    reason: `${description}\n${items}. It grants no tool, hook or server.`,
    evidence: "",
    // Each file is new, so the proposal is stale if someone makes one of them meanwhile.
    changes: filesOf(plan, request).map((change) => ({ ...change, before: null })),
  };
}

/** A folder with no harness has no models, so the draft is asked of the model that its HARNESS.md will name. */
async function withModel(context: RunContext, model: NamedModel): Promise<Setting> {
  const { harness } = await context.harnesses.load(storedSource({ "HARNESS.md": briefingOf(model) }));
  const { models, modelsFor } = setupOf(context, { ...(await context.harnesses.today()), harness });
  return { ...context, models, modelsFor };
}

const WORDS_IN_A_NAME = 4;

function freeName({ read }: Proposer, wanted: string): string {
  const stem = slugOf(wanted).split("-").slice(0, WORDS_IN_A_NAME).join("-");
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}-${number}`;
    if (Object.values(pathsOf(name)).every((path) => read(path) === null)) return name;
  }
}
