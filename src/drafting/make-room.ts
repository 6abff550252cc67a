import { existsSync, mkdirSync } from "node:fs";
import { join, posix } from "node:path";
import type { Scope } from "../journal/scope.ts";
import type { Setup } from "../runtime/runtime.ts";
import { DroppedSamples } from "./dropped-samples.ts";
import type { Drafted } from "./propose-job.ts";

/**
 * Makes the folder from which an accepted job takes its items, and moves the samples that were dropped for it there.
 * Returns a sentence that says what to do next.
 */
export function makeRoom(
  scope: Scope,
  { folder: harness, workspace }: Pick<Setup, "folder" | "workspace">,
  { forEach, plan, dropped = [] }: Drafted,
): Promise<string> {
  return scope.step("folder", { effect: "repeatable" }, () => {
    const isTable = typeof forEach !== "string";
    const folder = posix.dirname(isTable ? forEach.rows : forEach);
    const command = `the command "run ${plan.name}"`;
    const isReady = dropped.length > 0 || existsSync(join(workspace, isTable ? forEach.rows : folder));
    mkdirSync(join(workspace, folder), { recursive: true });
    new DroppedSamples(harness).moveInto(join(workspace, folder), dropped);
    if (isReady) return `To use the job, give ${command}.`;
    return `${isTable ? `Save the table as ${forEach.rows}` : `Put its items in ${folder}/`}, and give ${command}.`;
  });
}
