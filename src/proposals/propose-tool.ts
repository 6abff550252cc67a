import { isAbsolute, join } from "node:path";
import { mayReadHarnessFile } from "../policy/decide.ts";
import type { Policy } from "../policy/policy.ts";
import { within } from "../policy/workspace.ts";
import type { ScopedTool } from "../tools/scoped-tool.ts";
import { changesOf, EDITS_SCHEMA, type FileEdit } from "./edits.ts";
import { type Proposer, titleOf } from "./proposal.ts";
import * as words from "./words.ts";

export const PROPOSE = "Propose";

interface Args {
  reason?: string;
  evidence?: string;
  changes?: FileEdit[];
}

/** `paths` are the harness's files. */
export function proposeTool(paths: string[], proposer: () => Promise<Proposer>): ScopedTool<Args> {
  return {
    name: PROPOSE,
    description: words.PROPOSE_DESCRIPTION,
    input: {
      type: "object",
      properties: { reason: { type: "string" }, evidence: { type: "string" }, changes: EDITS_SCHEMA },
      additionalProperties: false,
    },
    // A person reads the proposal, so it counts as an effect and the rules about what an agent says apply.
    effect: "repeatable",
    isFree: true,
    async enter({ reason = "", evidence = "", changes: edits = [] }, { scope, context }) {
      const { policy } = await context();
      if (edits.length === 0)
        return {
          text: words.formats(paths.filter((path) => mayReadHarnessFile(policy, path))),
          failed: false,
        };
      if (reason.trim() === "") return { text: words.NO_REASON, failed: true };
      const { read, offer } = await proposer();
      // An edit's error quotes the file, so an edit must not become a way round a rule against reading it.
      const readIfAllowed = (path: string): string | null => {
        if (mayReadHarnessFile(policy, path)) return read(path);
        throw new Error("A rule keeps you from reading this file, so you cannot change it.");
      };
      const own = edits.map((edit) => ({ ...edit, file_path: fromHarness(policy, edit.file_path) }));
      const changes = await scope.step("edit", { effect: "none" }, () => changesOf(own, readIfAllowed));
      const offered = changes.ok
        ? await offer(scope, {
            origin: PROPOSE,
            title: titleOf(reason),
            reason,
            evidence,
            changes: changes.value,
          })
        : changes;
      return offered.ok
        ? { text: words.proposed(offered.value), failed: false }
        : { text: words.notProposed(offered.problem), failed: true };
    },
  };
}

/** Makes a path relative to the harness. A model may give an absolute path, or one relative to the workspace. */
function fromHarness({ harness, workspace }: Policy, path: string): string {
  const isBelow = isAbsolute(path) || within(workspace, harness);
  return (isBelow && within(harness, isAbsolute(path) ? path : join(workspace, path))) || path;
}
