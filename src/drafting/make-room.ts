import { existsSync, mkdirSync } from "node:fs";
import { join, posix } from "node:path";
import type { Scope } from "../journal/scope.ts";
import type { Drafted } from "./propose-job.ts";

/** Makes the folder from which an accepted job takes its items. Returns a sentence that says what to do next. */
export function makeRoom(scope: Scope, workspace: string, { forEach, plan }: Drafted): Promise<string> {
  return scope.step("folder", { effect: "repeatable" }, () => {
    const isTable = typeof forEach !== "string";
    const folder = posix.dirname(isTable ? forEach.rows : forEach);
    const command = `the command "run ${plan.name}"`;
    if (existsSync(join(workspace, isTable ? forEach.rows : folder)))
      return `To use the job, give ${command}.`;
    mkdirSync(join(workspace, folder), { recursive: true });
    return `${isTable ? `Save the table as ${forEach.rows}` : `Put its items in ${folder}/`}, and give ${command}.`;
  });
}
