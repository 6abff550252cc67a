import { addSpend, Meter } from "../agent/meter.ts";
import { replay } from "../journal/replay.ts";
import type { Scope } from "../journal/scope.ts";
import { requireRun } from "../records/results.ts";
import { itemIn, type RunInput, readInput } from "../records/run-input.ts";
import type { RunResult } from "../records/shown.ts";
import { hasStages, newSummary, type StoredRun, type Summary } from "../records/summary.ts";
import { mayBeEmpty } from "../runtime/may-be-empty.ts";
import type { Context, Kind, Runtime, Setup } from "../runtime/runtime.ts";
import { validSetup, withStore } from "../runtime/setup.ts";
import type { Grant } from "../store/lease.ts";
import { type RunKind, setSummary } from "../store/runs.ts";
import { marksIn } from "../tools/marks.ts";
import { startRun } from "./claims.ts";
import { concluded } from "./conclude.ts";
import { resultOf } from "./result-of.ts";
import { settingOfRun } from "./setting-of-run.ts";

export interface Conditions {
  /** The meter of the job's run, when the run to execute is one of its items. */
  meter?: Meter;
  /** Aborting this signal stops the run. The default is the runtime's own signal. */
  signal?: AbortSignal;
  /** If this is set, an error in the store leaves the run interrupted instead of failed, so it can be tried again. */
  triesAgain?: boolean;
  /** This replaces the runtime's own kind, for a run that is given more than its stored input. */
  kind?: Kind<"ask"> | Kind<"for-each"> | Kind<"examination">;
}

export async function execute(context: Context, grant: Grant, conditions: Conditions = {}): Promise<void> {
  const { database, events } = context;
  const { signal = context.signal, triesAgain } = conditions;
  const run = await requireRun(database, grant.run);
  const input = await readInput(database, run);
  // The compiler cannot see that a run's kind and its input go together.
  const kind = (conditions.kind ?? (await context.kinds[run.kind]?.())) as Kind<RunKind> | undefined;
  if (!kind || input.kind !== run.kind) throw new Error(`Run ${run.id} cannot be carried out here.`);
  const start = input.carried ?? newSummary(itemIn(input));
  let summarise = (): Summary => start;
  if (run.kind !== "item" && run.kind !== "for-each") events.tell({ type: "run", run: run.id });

  const lease = context.leases.hold(grant);
  const body = async (scope: Scope): Promise<void> => {
    const harness = await context.harnesses.version(database, run.version);
    const meter = new Meter("the run", input.budget ?? harness.budget, conditions.meter).resume(
      scope.history(),
    );
    const summary = { ...structuredClone(start), output: null as unknown, failedIf: undefined };
    summarise = () => {
      const flags = [...start.flags, ...marksIn(scope, "flag").map(({ rule, on }) => ({ rule, on }))];
      return {
        ...summary,
        spend: addSpend(summary.spend, meter.spend),
        flags: [...new Map(flags.map((flag) => [JSON.stringify(flag), flag])).values()],
        gaps: hasStages(run) ? summary.gaps : [...new Set(marksIn(scope, "gap").map(({ text }) => text))],
      };
    };
    const save = (): Promise<void> => lease.write((sql) => setSummary(sql, run.id, summarise()));
    const setting = settingOfRun(context, { lease, harness, meter, input });
    summary.output = await kind.body(scope, { ...context, ...setting, lease, run, input, summary, save });
  };

  const began = Date.now();
  const abort = (): void => lease.abort(signal.reason);
  events.began?.(run.id);
  signal.addEventListener("abort", abort);
  if (signal.aborted) abort();
  await replay(lease, body, (ending) => {
    const again = triesAgain && ending.isStoresFault && { status: "running" as const, error: null };
    return (kind.finish ?? concluded)(context, run, { ...ending, ...again, summary: summarise() });
  }).finally(() => signal.removeEventListener("abort", abort));
  await context.trace?.(context, grant, began);
}

/** Starts a run, executes it until it stops, and returns its result. */
export async function startAndExecute(
  setup: Setup,
  name: string,
  input: RunInput<RunKind>,
): Promise<RunResult> {
  const context = await withStore(setup);
  const grant = await startRun(context, name, input);
  await execute(context, grant);
  return resultOf(context, grant.run);
}

/** Returns a context for resuming a run, with the overrides that the run was started with. */
export async function contextOfRun(runtime: Runtime, run: StoredRun): Promise<Context> {
  const { overrides } = await readInput((await runtime.store.open()).database, run);
  // A draft of `new`, and its revision, may be made in a folder that has no harness yet.
  const isDraft = run.kind === "new" || run.kind === "ruling";
  return withStore(await validSetup(isDraft ? mayBeEmpty(runtime) : runtime, overrides));
}
