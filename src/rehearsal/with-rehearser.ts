// A run's body rehearses through this file, which loads a variant of the harness and plays a scene in a scratch copy.
import { setMaxListeners } from "node:events";
import { realpathSync } from "node:fs";
import { addSpend } from "../agent/meter.ts";
import { changedSource } from "../harness/changed-source.ts";
import type { Agent, Check, Job, LoadedHarness } from "../harness/harness.ts";
import { describeProblem, errorsIn } from "../harness/problems.ts";
import { storedSource } from "../harness/source.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { agentsBelow, agentsOf } from "../runs/cast.ts";
import { eventsTo } from "../runtime/events.ts";
import type { Context, RunContext } from "../runtime/runtime.ts";
import { anySetup, withStore } from "../runtime/setup.ts";
import { reportPaths } from "../store/runs.ts";
import { readVersion } from "../store/versions.ts";
import { takeOut } from "./ablation.ts";
import { confine } from "./confine.ts";
import { Copies, type Original } from "./copies.ts";
import { examine } from "./examine.ts";
import { writtenBy } from "./past.ts";
import { play, rehearsalOf } from "./play.ts";
import { type FilesNeeded, reachOf } from "./reach.ts";
import type { Rehearsal, Rehearser, Scene, Trial, Variant } from "./rehearsal.ts";
import { rehearsalRuntime } from "./rehearsal-runtime.ts";
import { StandIns } from "./stand-in.ts";
import { spendIn } from "./trials.ts";

const WIDTH = 4;

/** When `work` ends, the copies are removed and their cost is added to the run. `scope` must be the run's top scope. */
export async function withRehearser<T>(
  scope: Scope,
  context: RunContext,
  job: Job | undefined,
  work: (rehearser: Rehearser) => Promise<T>,
): Promise<T> {
  const { folder, events, workspace, today, run, summary } = context;
  const width = job?.forEach ? job.concurrency : WIDTH;
  const reports = await reportPaths(context.database);
  const original = { workspace, harness: realpathSync.native(folder), files: today.files, reports };
  setMaxListeners(0, scope.signal);
  const notice = (text: string): void => events.notice(text, run.id);
  const copies = new Copies(original, width);
  try {
    return await work({
      width,
      notice,
      load: (variant) =>
        loadVariant(context, variant).catch((error) => {
          if (error instanceof Blocked) return undefined;
          throw error;
        }),
      progress: (done, total, label) => events.tell({ type: "rehearsal", run: run.id, done, total, label }),
      rehearse: rehearsingIn(context, original, copies),
    });
  } finally {
    summary.spend = addSpend(summary.spend, spendIn(scope.history()));
    copies.close();
  }
}

/** Loads a variant without its cases, or throws `Blocked`. Providers are today's, not the stored version's. */
async function loadVariant(
  { harnesses, database, today }: Context,
  { version, changes = [], answering = [] }: Variant,
): Promise<LoadedHarness> {
  const files = version === today.version ? today.files : await readVersion(database, version);
  const cases = [...Object.keys(files), ...changes.map(({ path }) => path)]
    .filter((path) => /^evals\//i.test(path))
    .map((path) => ({ path, text: null }));
  const { harness, problems } = await harnesses.load(
    changedSource(storedSource(files), [...changes, ...cases]),
  );
  const [error] = errorsIn(problems);
  if (error)
    throw new Blocked(
      `Version ${version} does not load for a rehearsal, which has no evals/. ${describeProblem(error)}`,
    );
  for (const owner of [harness, harness.plainAgent, ...harness.agents.values()])
    owner.model &&= keeping(owner.model, answering, ({ model }) => model);
  return { ...harness, providers: { ...harness.providers, ...today.providers }, retry: today.retry };
}

function keeping<T>(order: T[], models: string[], nameOf: (choice: T) => string): T[] {
  const kept = order.filter((choice) => models.includes(nameOf(choice)));
  return kept.length > 0 ? kept : order;
}

function rehearsingIn(real: RunContext, original: Original, copies: Copies): Rehearser["rehearse"] {
  const { run } = real;
  const outputs = new Map<string, Promise<string[]>>();
  const loaded = new Map<string, Promise<LoadedHarness>>();
  function prepared(trial: Trial, hasFiles: boolean): Promise<LoadedHarness> {
    const { task } = trial.scene;
    const key = JSON.stringify([trial.variant, "job" in task && task.job, hasFiles]);
    loaded.set(key, loaded.get(key) ?? prepare(trial, hasFiles));
    return loaded.get(key) as Promise<LoadedHarness>;
  }
  async function prepare({ variant, scene }: Trial, hasFiles: boolean): Promise<LoadedHarness> {
    const harness = await loadVariant(real, variant);
    if (variant.without) takeOut(harness, "job" in scene.task ? scene.task.job : undefined, variant.without);
    const stages = [...harness.jobs.values()].flatMap((job) => job.stages);
    if (hasFiles && (harness.sandbox === "off" || stages.some(({ isSandboxed }) => !isSandboxed)))
      real.events.notice(
        'A rehearsal runs each command in the sandbox, also where the harness says "sandbox: off".',
        run.id,
      );
    const shared = hasFiles ? copies.shared : [];
    confine(harness, { ...original, today: real.today, copies: copies.root, shared });
    return harness;
  }
  const events = eventsTo((event) => {
    if (event.type === "miss" || event.type === "notice") real.events.tell({ ...event, run: run.id });
  });

  return async (trial, signal): Promise<Rehearsal> => {
    const { variant, scene, examination = { checks: [], description: "" }, isTraced = false } = trial;
    const reach = reachIn(await prepared(trial, false), scene, examination.checks);
    // The workspace is listed only for a run that can touch a file.
    const harness = await prepared(trial, reach !== "nothing");
    const { env } = await real.harnesses.today();
    const job = "job" in scene.task && reach !== "nothing" ? scene.task.job : undefined;
    if (job !== undefined && !outputs.has(job)) outputs.set(job, writtenBy(real, job));
    const written = (job !== undefined && (await outputs.get(job))) || [];
    return copies.use({ harness, scene, reach, written }, signal, async (copy) => {
      const standIns = new StandIns(scene.calls);
      const order = (variant.model ?? real.overrides.model)?.split(",");
      const model = order && keeping(order, variant.answering ?? [], (name) => name.trim()).join();
      const runtime = rehearsalRuntime(real, { copy, loaded: { harness, env }, standIns, model, events });
      try {
        const context = await withStore(await anySetup(runtime));
        const examining = { ...examination, scene, real, hasFiles: reach !== "nothing", signal };
        let ms = 0;
        const { run: played, verdict } = await examine(context, examining, async () => {
          const started = Date.now();
          return play(context, real.database, scene, signal).finally(() => {
            ms = Date.now() - started;
          });
        });
        const outcome = await rehearsalOf(context, played, isTraced);
        return { ...outcome, ...verdict, refused: [...standIns.refused], ms };
      } finally {
        await runtime.close();
      }
    });
  };
}

function reachIn(harness: LoadedHarness, scene: Scene, checks: Check[]): FilesNeeded {
  const job = "job" in scene.task ? harness.jobs.get(scene.task.job) : undefined;
  return reachOf(castOf(harness, scene), job, checks);
}

/** Returns every agent that may take part in the scene. */
export function castOf(harness: LoadedHarness, { task }: Scene): Agent[] {
  const job = "job" in task ? harness.jobs.get(task.job) : undefined;
  if ("job" in task) return agentsBelow(harness, job ? agentsOf(job) : []);
  if (task.agent !== undefined)
    return agentsBelow(harness, [harness.agents.get(task.agent) ?? harness.plainAgent]);
  const signalled = [...harness.agents.values()].filter(({ signals }) => signals.length > 0);
  return agentsBelow(harness, [harness.defaultAgent, ...signalled]);
}
