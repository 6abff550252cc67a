// The parts of an open harness, and the contexts that are built on them. Each context has all of the one before it.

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
import type { ModelPool } from "./model-pool.ts";
import type { Store, StoreKeeper } from "./store-keeper.ts";
import type { Toolbox } from "./toolbox.ts";

/** Serving, a worker and a rehearsal are each another choice of these parts. See library/open-runtime.ts. */
export interface Runtime extends Lifetime {
  /** The harness folder, as an absolute path. */
  folder: string;
  /** What the caller has asked for in place of the harness's own settings. */
  given: Overrides;
  harnesses: Harnesses;
  store: StoreKeeper;
  modelPool: ModelPool;
  toolbox: Toolbox;
  events: Events;
  /** The kinds of run that it can carry out. Most are loaded on first use. */
  kinds: { [Name in RunKind]?: () => Promise<Kind<Name>> };
  /** Exports what a run has done under a grant, which was given at the time `began`. */
  trace?(context: Context, grant: Grant, began: number): Promise<void>;
  /** Whether the owner's hooks fire. */
  firesHooks: boolean;
  /** Whether the harness's `notify` is told when a run stops. */
  notifies: boolean;
}

/** What one call of a verb works with: today's harness, as the caller has overridden it. */
export interface Setup extends Runtime {
  today: LoadedHarness;
  overrides: Overrides;
  /** The workspace's real path. */
  workspace: string;
  env: Environment;
  models: Models;
  modelsFor(agent: Agent): ModelChoice[];
}

/** A verb opens the store only once its call is known to be sound. */
export interface Context extends Setup, Store {}

/** The one context of a run. It is also the setting of the run's first agent. */
export interface RunContext<Name extends RunKind = RunKind> extends Context, Setting {
  lease: Lease;
  run: StoredRun;
  input: RunInput<Name>;
  /** The body fills it in, and it is stored whenever the run stops. */
  summary: Summary;
  /** Stores the summary now, so that `show` can tell how far a run has come. */
  save(): Promise<void>;
  /** The runs of items that are to go on before any new item is taken. */
  unfinished: StoredRun[];
}

/** What a kind of run does. Its input is described in records/run-input.ts. */
export interface Kind<Name extends RunKind> {
  /** It is entered again from its start after each pause, and returns the run's output. */
  body(scope: Scope, context: RunContext<Name>): Promise<unknown>;
  /** Does what is owed when the run stops, such as its report, and returns the stop to store. It must not throw. */
  finish?(context: Context, run: StoredRun, stop: Stop): Promise<Stop>;
}
