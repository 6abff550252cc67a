// What one call of a verb works with: today's harness, as the caller has overridden it.

import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { type ModelChoice, SAMPLE_MODEL } from "../harness/engines.ts";
import type { Agent, LoadedHarness } from "../harness/harness.ts";
import type { LoadedFolder } from "../harness/load-folder.ts";
import { resolveModels } from "../harness/model-names.ts";
import type { Environment } from "../harness/variables.ts";
import type { Models } from "../models/model.ts";
import { PitwallError } from "./pitwall-error.ts";
import type { Runtime, Store } from "./runtime.ts";
import type { Overrides } from "./stored.ts";

export const NO_MODEL = `No model is named. Add a line such as "model: ${SAMPLE_MODEL}" to the front matter of HARNESS.md, or pass --model.`;

export interface Choices {
  runtime: Runtime;
  today: LoadedHarness;
  overrides: Overrides;
  /** A real path. */
  workspace: string;
  env: Environment;
  models: Models;
  modelsFor(agent: Agent): ModelChoice[];
}

export type Context = Choices & Store;

export async function validToday(runtime: Runtime): Promise<LoadedFolder> {
  const today = await runtime.today();
  const errors = today.problems.filter(({ severity }) => severity === "error");
  if (errors.length === 0) return today;
  throw new PitwallError(
    `The harness has ${errors.length === 1 ? "an error" : `${errors.length} errors`}:`,
    errors,
  );
}

/** `earlier` are those with which a run was started. They hold until the caller gives others. */
export function choicesOf(runtime: Runtime, today: LoadedFolder, earlier: Overrides = {}): Choices {
  const { options } = runtime;
  const { harness } = today;
  const overrides = {
    model: options.model || process.env.PITWALL_MODEL || today.env.PITWALL_MODEL || earlier.model,
    workspace: options.workspace ? resolve(options.workspace) : earlier.workspace,
  };
  const replacement = overrides.model === undefined ? undefined : overridingModels(overrides.model, harness);
  return {
    runtime,
    today: harness,
    overrides,
    workspace: realFolder(overrides.workspace ?? resolve(runtime.folder, harness.workspace)),
    env: runtime.environment(today),
    models: runtime.models(today),
    // Engines come from today's files even for an older run: else a misspelt model would strand its items.
    modelsFor(agent) {
      const order = replacement ?? (harness.agents.get(agent.name) ?? agent).model ?? harness.model;
      if (!order) throw new PitwallError(NO_MODEL);
      return order;
    },
  };
}

export function overridingModels(names: string, harness: LoadedHarness): ModelChoice[] {
  const order = names.split(",").map((name) => ({ model: name.trim() }));
  return resolveModels(order, harness, (message) => {
    throw new PitwallError(message);
  });
}

function realFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(path);
  throw new PitwallError(
    `The workspace ${path} is not a folder. Correct "workspace" in HARNESS.md, or --workspace.`,
  );
}

/** For a change to a run that is no news to anybody. */
export function quietly(context: Context): Context {
  return { ...context, today: { ...context.today, notify: [] } };
}
