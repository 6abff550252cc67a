// A rehearsal copies only as much of the workspace as it needs, since copying is its main cost besides the model.
import type { Agent, Check, Job } from "../harness/harness.ts";

/** A run that can touch no file gets empty folders. Only one that may run git gets a repository. */
export type FilesNeeded = "nothing" | "files" | "git";

const FILE_TOOLS = ["Read", "Glob", "Grep", "Write", "Edit", "Search", "Sql", "Skill", "AskUser"];
const OF_TEXT: Check["kind"][] = ["headings", "matches", "avoid"];

/** `agents` are all the agents that can take part, and `more` are the checks of the examination. */
export function reachOf(agents: Agent[], job: Job | undefined, more: Check[]): FilesNeeded {
  const stages = job?.stages ?? [];
  const checks = [...[...agents, ...stages].flatMap((owner) => owner.checks), ...more].map(
    ({ kind }) => kind,
  );
  const tools = agents.flatMap((agent) => agent.tools ?? "Bash");
  const needsGit =
    job?.tracksChanges ||
    tools.some((tool) => !FILE_TOOLS.includes(tool)) ||
    stages.some(({ doer }) => doer.kind === "run" || doer.kind === "tool") ||
    checks.some((kind) => kind === "command" || kind === "committed");
  if (needsGit) return "git";
  const needsFiles =
    tools.length > 0 ||
    checks.some((kind) => !OF_TEXT.includes(kind)) ||
    stages.some(
      ({ writes, reads }) => writes || reads.some(({ kind }) => kind === "file" || kind === "diff"),
    );
  return needsFiles ? "files" : "nothing";
}
