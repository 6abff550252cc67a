// A person has asked for a proposal to be different. The new one takes its place once it loads.

import { askAside } from "../agent/aside.ts";
import { objectSchema, refused, SOME_TEXT } from "../checks/contract.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { changesOf, EDITS_SCHEMA, type FileEdit } from "../proposals/edits.ts";
import { type Draft, type Proposal, titleOf } from "../proposals/proposal.ts";
import { proposerFor } from "../runs/proposer-for.ts";
import type { RunContext } from "../runtime/runtime.ts";
import * as words from "./words.ts";

/** Returns the new proposal's id. */
export async function revise(
  scope: Scope,
  setting: RunContext,
  { origin, reason, evidence, changes, detail }: Proposal,
  replaces: NonNullable<Draft["replaces"]>,
): Promise<string> {
  const proposer = await proposerFor(setting);
  const files = changes.map((change) => ({ ...change, now: proposer.read(change.path) }));
  const draft = await askAside<{ reason: string; changes: FileEdit[] }, Draft>(scope, setting, {
    name: "revise",
    instructions: words.REVISING,
    prompt: words.revision(reason, files, replaces.note),
    schema: objectSchema({ reason: SOME_TEXT, changes: EDITS_SCHEMA }),
    async check(answer) {
      // Only these, since an edit's error quotes its file, and no agent's rules about reading hold here.
      const read = (path: string): string | null => {
        const text = proposer.read(path);
        if (text === null || files.some((file) => file.path === path)) return text;
        throw new Error("Change only the files of the proposal, or add new ones.");
      };
      const edited = changesOf(answer.changes, read);
      if (!edited.ok) return refused(edited.problem);
      const made: Draft = {
        origin,
        title: titleOf(answer.reason),
        reason: answer.reason,
        evidence: `${evidence}\nRevised at the request of ${replaces.by}: ${replaces.note}`.trim(),
        changes: edited.value,
        detail,
        replaces,
      };
      const vetted = await proposer.vet(made);
      return vetted.ok ? { ok: true, value: made } : refused(vetted.problem);
    },
  });
  const offered = await proposer.offer(scope, draft);
  if (!offered.ok) throw new Blocked(`The revision cannot be offered. ${offered.problem}`);
  return offered.value;
}
