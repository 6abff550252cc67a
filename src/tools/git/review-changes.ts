// What a run has changed, for a reader.
import { join } from "node:path";
import { mayRead } from "../../policy/decide.ts";
import type { Policy } from "../../policy/policy.ts";
import { type Baseline, changedSince, diffSince } from "./changes.ts";
import { findRepository } from "./repository.ts";
import { entriesOf, gitIn } from "./run-git.ts";

/** New files are in it whole. Of a file that the reader may not read, or does not want, it has only the name. */
export async function diffFor(
  policy: Policy,
  baseline: unknown,
  isWanted: (path: string) => boolean,
): Promise<string> {
  const changed = await changedSince(policy, baseline as Baseline);
  const isOpen = (path: string): boolean => mayRead(policy, join(policy.workspace, path));
  const withheld = changed.flatMap((path) =>
    !isOpen(path)
      ? `${path} has changed, and may not be read.`
      : isWanted(path)
        ? []
        : `${path} has changed, and is left out here.`,
  );
  const diff = await diffSince(policy, baseline as Baseline, changed.filter(isOpen).filter(isWanted));
  return [diff, ...withheld].filter(Boolean).join("\n") || "This run has changed nothing.";
}

/** Throws where there is no repository, since there nothing can be committed. */
export async function uncommittedChanges(policy: Policy, baseline: unknown): Promise<string[]> {
  const git = gitIn(policy.workspace, process.env);
  const found = await findRepository(git);
  if (!("top" in found) || !(baseline as Baseline).repository)
    throw new Error("The workspace is in no git repository that Pitwall can use.");
  const status = entriesOf(
    await git(["status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=all", "--", "."]),
  );
  const dirty = new Set(status.map((entry) => entry.slice("XY ".length + found.prefix.length)));
  return (await changedSince(policy, baseline as Baseline)).filter((path) => dirty.has(path));
}
