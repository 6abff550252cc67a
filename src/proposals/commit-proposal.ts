import { mkdirSync } from "node:fs";
import { privateFolder } from "../tools/git/changes.ts";
import { makeCommit } from "../tools/git/make-commit.ts";
import { findRepository, plantedProgram } from "../tools/git/repository.ts";
import { entriesOf, gitIn } from "../tools/git/run-git.ts";
import type { ToolContext } from "../tools/tool.ts";
import { type Proposal, signature } from "./proposal.ts";

/** Commits the files of an approved proposal, and no others. Returns a sentence that says what was done. */
export async function commitProposal(proposal: Proposal, by: string, given: ToolContext): Promise<string> {
  const { harness, workspace } = given.policy;
  const git = gitIn(harness, given.env, given.signal);
  const found = await findRepository(git);
  if ("skipped" in found)
    return `Nothing was committed, since ${found.skipped.replace("workspace", "harness")}.`;
  const danger = await plantedProgram(git, found, workspace);
  if (danger) throw new Error(danger);
  const paths = proposal.changes.map(({ path }) => path);
  const ignored = entriesOf(
    await git(["check-ignore", "-z", "--stdin"], { input: paths.join("\0"), no: [1] }),
  );
  // The person has seen exactly these files, so no baseline is needed to tell their edits from a run's.
  const context = {
    ...given,
    policy: { ...given.policy, workspace: harness },
    baseline: { tree: null, repository: null },
  };
  mkdirSync(privateFolder(context.policy), { recursive: true });
  const message = [proposal.title, proposal.reason, `${signature(proposal, by)}.`]
    .filter(Boolean)
    .join("\n\n");
  const files = paths.filter((path) => !ignored.includes(path));
  const made = await makeCommit(message, files, { ...found, git }, context);
  return made ? `Committed as ${made.id.slice(0, 10)}.` : "There was nothing for git to commit.";
}
