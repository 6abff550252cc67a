import type { Agent, Job, LoadedHarness } from "../harness/harness.ts";
import { calleesOf } from "../harness/staff.ts";
import { SKILL } from "../tools/skill.ts";

/** Returns the given agents, and every agent that they can call directly or indirectly. */
export function agentsBelow(harness: LoadedHarness, tops: Agent[]): Agent[] {
  const found = new Set(tops);
  const forks = [...harness.skills.values()].flatMap(
    ({ fork }) => (fork && harness.agents.get(fork.agent)) ?? [],
  );
  for (const agent of found) {
    const hasSkills = agent.tools?.includes(SKILL) ?? true;
    for (const callee of [...calleesOf(harness, agent), ...(hasSkills ? forks : [])]) found.add(callee);
  }
  return [...found];
}

export function agentsOf(job: Job): Agent[] {
  return job.stages.flatMap(({ doer }) => (doer.kind === "agent" ? doer.agent : []));
}
