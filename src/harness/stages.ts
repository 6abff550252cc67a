import { readChecks } from "./checks.ts";
import type { Doer, Owed, Read, Stage } from "./harness.ts";
import { namedJob } from "./job-links.ts";
import type { Loader } from "./loader.ts";
import type { Stretch } from "./markdown.ts";
import { readOwed } from "./owed.ts";
import { suggest } from "./problems.ts";
import { checkCombination, earlierStage, type StageKeys, type Surroundings } from "./stage-keys.ts";
import { checkToolName } from "./tool-names.ts";
import { asksIfSure } from "./trust.ts";

export interface WrittenStage {
  name: string;
  keys: StageKeys;
  instructions: Stretch;
}

export async function readStage(
  loader: Loader,
  { name, keys, instructions }: WrittenStage,
  around: Surroundings,
): Promise<Stage> {
  const { values, at } = keys;
  checkCombination(keys, loader.problems);
  const owes = await readOwed(loader, keys, around);
  checkOwnPath(loader, keys, around);
  const checks = readChecks(values.checks, at, loader.problems);
  if (
    keys.has("unresolved") &&
    !keys.has("review") &&
    !keys.has("fields") &&
    !checks.some(({ kind }) => kind === "assert")
  )
    loader.problems.error(
      at("unresolved"),
      '"unresolved" has no effect without "review", "fields" or an "assert". Remove it.',
    );
  return {
    name,
    doer: readDoer(loader, keys, around),
    instructions,
    reads: readReads(loader, keys, owes, around),
    unread: values.reads?.flatMap((read) => (read.startsWith("!") ? read.slice(1) : [])) ?? [],
    seesPages: values.sees === "pages",
    owes,
    writes: values.writes
      ? {
          path: { ...at("writes"), text: values.writes },
          append: values.append ?? false,
          overwrite: values.overwrite,
        }
      : undefined,
    checks,
    attempts: values.attempts,
    goesOnUnresolved: values.unresolved === "continue",
    when: values.when ? { ...at("when"), text: values.when } : undefined,
    isSandboxed: values.sandbox !== "off",
  };
}

function readReads(loader: Loader, { values, at }: StageKeys, owes: Owed, around: Surroundings): Read[] {
  const named = values.reads
    ?.filter((read) => !read.startsWith("!"))
    .map((read): Read => {
      const job = namedJob(read, around.jobs, at("reads"), loader.problems);
      if (job !== undefined) return { kind: "results", job };
      if (/[./{*]/.test(read)) return { kind: "file", path: { ...at("reads"), text: read } };
      if (read === "diff") return { kind: "diff" };
      earlierStage(loader, read, at("reads"), around);
      return { kind: "stage", name: read };
    });
  // Exclusions alone name nothing to read. An empty list does: nothing.
  // A second opinion is given what the first was given. It would lean towards an answer that it had read.
  const first = around.earlier.find(
    (stage) => stage.owes.kind === owes.kind && asksIfSure(values.when, stage),
  );
  const usual = first?.reads ?? readsAfter(around.earlier.at(-1));
  const own = named && (named.length > 0 || values.reads?.length === 0) ? named : usual;
  const reads = [...own, ...reviewed(owes)];
  return [...new Map(reads.map((read) => [JSON.stringify(read), read])).values()];
}

/** Findings or a decision say little without the work that they concern. */
function readsAfter(stage: Stage | undefined): Read[] {
  if (!stage) return [];
  const work = stage.doer.kind === "approval" ? stage.reads : reviewed(stage.owes);
  return [...work, { kind: "stage", name: stage.name }];
}

function reviewed(owes: Owed): Read[] {
  return owes.kind === "findings" ? [{ kind: "stage", name: owes.of }] : [];
}

/** Stages may share a file if each only adds to it, or if `when` may choose between them. */
function checkOwnPath({ problems }: Loader, { values, at }: StageKeys, { earlier }: Surroundings): void {
  const rival = earlier.find(
    ({ writes, when }) =>
      writes &&
      writes.path.text === values.writes &&
      values.overwrite !== false &&
      !(writes.append && values.append) &&
      !(when && values.when),
  );
  if (rival)
    problems.error(
      at("writes"),
      `The stage ${rival.name} writes this file, and no other may change it. Name another, or give both "append: true".`,
    );
}

function readDoer(loader: Loader, { values, at }: StageKeys, around: Surroundings): Doer {
  if (values.run)
    return { kind: "run", command: { ...at("run"), text: values.run }, timeout: values.timeout };
  if (values.tool) {
    checkToolName(values.tool, at("tool"), { ...around.known, agents: [] }, loader.problems);
    return { kind: "tool", tool: values.tool, args: values.args ?? {}, at: at("args") };
  }
  if (values.approval) {
    const backTo = values["back-to"];
    if (backTo) earlierStage(loader, backTo, at("back-to"), around);
    return { kind: "approval", question: { ...at("approval"), text: values.approval }, backTo };
  }
  const plain = values.fields ? { ...around.plainAgent, tools: [] } : around.plainAgent;
  const agent = values.agent === undefined ? plain : around.agents.get(values.agent.normalize());
  if (!agent) {
    const remedy =
      around.agents.size > 0 ? suggest(values.agent ?? "", around.agents.keys()) : "Create it in agents/.";
    loader.problems.error(at("agent"), `Unknown agent "${values.agent}". ${remedy}`);
  }
  return { kind: "agent", agent: agent ?? around.plainAgent };
}
