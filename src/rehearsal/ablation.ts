// An ablation takes one part out of a harness, to measure what that part is worth.
import type { Agent, Check, ContextFile, Job, LoadedHarness } from "../harness/harness.ts";

export interface Ablation {
  kind: "reviewer" | "check" | "reflection" | "skill" | "context";
  /** The name of a stage or a skill, a check's kind and place, or the path of an agent's file or a context file. */
  name: string;
}

/** Returns the parts that a run of this job, or of these agents alone, can use. */
export function ablationsOf(harness: LoadedHarness, job: Job | undefined, agents: Agent[]): Ablation[] {
  const stages = job?.stages ?? [];
  const loadsSkills = agents.some(
    ({ tools, withheld }) => tools?.includes("Skill") ?? !withheld.includes("Skill"),
  );
  const offered = [...harness.skills.values()].filter(({ isOffered }) => isOffered && loadsSkills);
  const context = [harness, ...agents].flatMap((owner) => owner.context).concat(job?.knowledge ?? []);
  const names: Record<Ablation["kind"], string[]> = {
    reviewer: stages.filter(({ owes }) => owes.kind === "findings").map(({ name }) => name),
    check: [...stages, ...agents].flatMap(({ checks }) => checks.map(nameOf)),
    reflection: agents.filter(({ reflect }) => reflect).map(({ at }) => at.file),
    skill: [...agents.flatMap(({ skills }) => skills), ...offered.map(({ name }) => name)],
    context: context.map(({ path }) => path),
  };
  return Object.entries(names).flatMap(([kind, all]) =>
    [...new Set(all)].map((name) => ({ kind: kind as Ablation["kind"], name })),
  );
}

/** Changes `harness` in place, so load a copy for it. The part's files go too, so that no agent can find them. */
export function takeOut(harness: LoadedHarness, job: string | undefined, { kind, name }: Ablation): void {
  const agents = [harness.plainAgent, ...harness.agents.values()];
  const own = job === undefined ? undefined : harness.jobs.get(job);
  const stages = own?.stages ?? [];
  const others = (files: ContextFile[]): ContextFile[] => files.filter(({ path }) => path !== name);
  switch (kind) {
    case "reviewer":
      // The stage is skipped and not removed, so that later stages can still name it.
      for (const stage of stages)
        if (stage.name === name) stage.when = { ...stage.instructions, text: "false" };
      return;
    case "check":
      for (const owner of [...stages, ...agents])
        owner.checks = owner.checks.filter((check) => nameOf(check) !== name);
      return;
    case "reflection":
      for (const agent of agents) if (agent.at.file === name) agent.reflect = undefined;
      return;
    case "skill":
      for (const path of Object.keys(harness.files))
        if (path.startsWith(`${harness.skills.get(name)?.folder}/`)) delete harness.files[path];
      for (const agent of agents) agent.skills = agent.skills.filter((skill) => skill !== name);
      harness.skills.delete(name);
      return;
    case "context":
      for (const owner of [harness, ...agents]) owner.context = others(owner.context);
      if (own) own.knowledge = others(own.knowledge);
      delete harness.files[name];
  }
}

function nameOf({ kind, file, line }: Check): string {
  return `${kind} at ${file}:${line}`;
}
