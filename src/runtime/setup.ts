import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { type ModelChoice, SAMPLE_MODEL } from "../harness/engines.ts";
import type { LoadedHarness } from "../harness/harness.ts";
import type { LoadedFolder } from "../harness/load-folder.ts";
import { resolveModels } from "../harness/model-names.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import type { MailClient } from "../mail/client.ts";
import type { Overrides } from "../records/run-input.ts";
import { environmentFor, validToday } from "./harnesses.ts";
import type { Context, Runtime, Setup } from "./runtime.ts";

export const NO_MODEL = `No model is named. Add a line such as "model: ${SAMPLE_MODEL}" to the front matter of HARNESS.md, or pass --model.`;

/** Throws a `PitwallError` if today's harness is not valid. */
export async function validSetup(runtime: Runtime, earlier?: Overrides): Promise<Setup> {
  return setupOf(runtime, await validToday(runtime.harnesses), earlier);
}

/** Skips validation, for a verb such as `cancel` that must also work while the harness has errors. */
export async function anySetup(runtime: Runtime): Promise<Setup> {
  return setupOf(runtime, await runtime.harnesses.today());
}

export async function withStore(setup: Setup): Promise<Context> {
  return { ...setup, ...(await setup.store.open()) };
}

/** Returns the client for today's mail account. Even an older run uses that one. */
export function mailOf({ mail, today, env }: Setup): Promise<MailClient> {
  return mail.client(today.mail, env);
}

/** `earlier` are the overrides with which a run was started. They hold until the caller gives others. */
export function setupOf(runtime: Runtime, today: LoadedFolder, earlier: Overrides = {}): Setup {
  const { given } = runtime;
  const { harness } = today;
  const overrides = {
    model: given.model || process.env.PITWALL_MODEL || today.env.PITWALL_MODEL || earlier.model,
    workspace: given.workspace ? resolve(given.workspace) : earlier.workspace,
  };
  const replacement = overrides.model === undefined ? undefined : overridingModels(overrides.model, harness);
  return {
    ...runtime,
    today: harness,
    overrides,
    workspace: realFolder(overrides.workspace ?? resolve(runtime.folder, harness.workspace)),
    env: environmentFor(today),
    models: runtime.modelPool.of(today),
    // Even an older run gets today's models. Otherwise its items could never recover from a misspelt model name.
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

/** Whether only scripts answer for an agent that names no model of its own. */
export function isScripted({ overrides, today }: Setup): boolean {
  const order = overrides.model === undefined ? today.model : overridingModels(overrides.model, today);
  return !!order?.every(({ model }) => model.startsWith("script/"));
}

function realFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(path);
  throw new PitwallError(
    `The workspace ${path} is not a folder. Correct "workspace" in HARNESS.md, or --workspace.`,
  );
}
