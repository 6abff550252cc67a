// This file defines the parts of an open harness, and the contexts built on them. Each context extends the last.

import type { Setting } from "../agent/setting.ts";
import type { ModelChoice } from "../harness/engines.ts";
import type { Agent, LoadedHarness } from "../harness/harness.ts";
import type { Environment } from "../harness/variables.ts";
import type { Scope } from "../journal/scope.ts";
import type { Models } from "../models/model.ts";
import type { Overrides, RunInput } from "../records/run-input.ts";
import type { StoredRun, Summary } from "../records/summary.ts";
import type { Grant, Lease, Stop } from "../store/lease.ts";
import type { RunKind } from "../store/runs.ts";
import type { Events } from "./events.ts";
import type { Harnesses } from "./harnesses.ts";
import type { Lifetime } from "./lifetime.ts";
import type { MailKeeper } from "./mail-keeper.ts";
import type { ModelPool } from "./model-pool.ts";
import type { Store, StoreKeeper } from "./store-keeper.ts";
import type { Toolbox } from "./toolbox.ts";

/** A server, a worker and a rehearsal each choose these parts differently. See library/open-runtime.ts. */
export interface Runtime extends Lifetime {
  /** The harness folder, as an absolute path. */
  folder: string;
  /** What the caller has asked for in place of the harness's own settings. */
  given: Overrides;
  harnesses: Harnesses;
  store: StoreKeeper;
  modelPool: ModelPool;
  toolbox: Toolbox;
  mail: MailKeeper;
  events: Events;
  /** Returns a job's table of results, or undefined if there is no such job. A rehearsal reads the real store's. */
  resultsOf: Setting["resultsOf"];
  /** The kinds of run that this runtime can execute. Most are loaded on first use. */
  kinds: { [Name in RunKind]?: () => Promise<Kind<Name>> };
  /** Exports to OpenTelemetry what a run has done under this grant. `began` is the time at which that work began. */
  trace?(context: Context, grant: Grant, began: number): Promise<void>;
  firesHooks: boolean;
  /** Whether notices are sent to the harness's `notify` when a run stops. */
  notifies: boolean;
}

/** One call of a verb works with a setup: today's harness, with the caller's overrides. */
export interface Setup extends Runtime {
  today: LoadedHarness;
  overrides: Overrides;
  /** The workspace's real path. */
  workspace: string;
  env: Environment;
  models: Models;
  modelsFor(agent: Agent): ModelChoice[];
}

/** A context adds the open store. A verb opens the store only after it has validated its arguments. */
export interface Context extends Setup, Store {}

/** The context of one run. It also serves as the `Setting` of the run's first agent. */
export interface RunContext<Name extends RunKind = RunKind> extends Context, Setting {
  lease: Lease;
  run: StoredRun;
  input: RunInput<Name>;
  /** The run's body fills the summary in, and the summary is stored whenever the run stops. */
  summary: Summary;
  /** Stores the summary now, so that `show` can tell how far a run has come. */
  save(): Promise<void>;
}

/** The behaviour of one kind of run. The schema of its input is in records/run-input.ts. */
export interface Kind<Name extends RunKind> {
  /** Does the run's work and returns its output. The body is replayed from its start after each pause. */
  body(scope: Scope, context: RunContext<Name>): Promise<unknown>;
  /** Does the last work of a run that stops, such as its report, and returns the `Stop` to store. It must not throw. */
  finish?(context: Context, run: StoredRun, stop: Stop): Promise<Stop>;
}
