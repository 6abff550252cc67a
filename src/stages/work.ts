import { callerOf } from "../agent/caller.ts";
import { helpersOf } from "../agent/helpers.ts";
import { runAgent } from "../agent/loop.ts";
import type { Setting } from "../agent/setting.ts";
import type { Checking } from "../checks/run-checks.ts";
import type { Document } from "../documents/document.ts";
import { type Item, itemText, type TakenResult } from "../documents/item.ts";
import type { Agent, Job, Stage, Writes } from "../harness/harness.ts";
import { render, type Template } from "../harness/templates.ts";
import { Blocked } from "../journal/stops.ts";
import { placeInWorkspace } from "../policy/workspace.ts";
import type { Caller } from "../tools/vet-call.ts";
import { byStage, type Progress } from "./progress.ts";

/** The state of one run through a job's stages. */
export interface Work {
  job: Job;
  run: string;
  date: string;
  /** `document` is all of the item's documents as one text. */
  item?: Item & { document: Document };
  /** Only the run of an item has this. */
  owners?: ArtifactOwners;
  input: Record<string, unknown>;
  progress: Progress;
  /** The value of `run.changed`, as it was last measured. */
  changed: string[];
}

export interface ArtifactOwners {
  /** Makes the path this item's. Throws `Blocked` if another item still needs the file. */
  claim(path: string, writes: Writes): Promise<void>;
  /** Returns the key of another item that has claimed the path since this one did. */
  rivalFor(path: string): Promise<string | undefined>;
}

export function variablesOf(work: Omit<Work, "item"> & { item?: Item }): object {
  const { job, run, date, item, input, progress, changed } = work;
  return {
    item: item && itemVariables(item),
    result: item?.result ? resultVariables(item.result) : null,
    input,
    stages: byStage(job, progress.outputs, null),
    calls: byStage(job, progress.calls, []),
    artifacts: Object.fromEntries(
      job.stages.map(({ name }) => [name, progress.artifacts[name]?.path ?? null]),
    ),
    run: { id: run, changed, followups: progress.followups },
    job: job.name,
    date,
  };
}

function itemVariables(item: Item): object {
  const { key, name, fields } = item;
  const documents = item.documents.flatMap(({ name, content }) =>
    content.ok ? { name, text: content.value.text } : [],
  );
  const { references: _, ...mail } = item.mail ?? { references: [] };
  return { key, name, fields, text: itemText(item), documents, mail: item.mail ? mail : null };
}

function resultVariables({ origin: _, ...seen }: TakenResult): object {
  return seen;
}

/** Returns the agent whose rules and bindings apply to a stage. A stage without one uses the briefing on its own. */
export function agentOf({ doer }: Stage, { harness }: Setting): Agent {
  return doer.kind === "agent" ? doer.agent : harness.plainAgent;
}

/** Returns the caller for calls that the harness's author wrote. They need no `allow`, but `deny` and `ask` apply. */
export function authorOf(stage: Stage, setting: Setting): Caller {
  const agent = agentOf(stage, setting);
  return callerOf(setting, agent, { warrant: "author", judge: helpersOf(runAgent, setting, agent).judge });
}

export function checkingOf(stage: Stage, work: Work, setting: Setting): Checking {
  return {
    caller: { ...authorOf(stage, setting), guards: [] },
    variables: variablesOf(work),
    before: work.progress.before,
    queries: queriesOf(work),
    tables: work.job.tables,
  };
}

export function queriesOf({ job, progress }: Pick<Work, "job" | "progress">): Checking["queries"] {
  const calls = job.stages.flatMap(({ name }) => progress.calls[name] ?? []);
  return calls.filter(({ tool }) => tool === "Sql").map(({ result, failed }) => (failed ? null : result));
}

/** Renders a path relative to the workspace. A value in it may name a file or a folder, but may not contain "..". */
export async function pathOf(template: Template, work: Work, workspace: string): Promise<string> {
  const refuse = (cause: string): Blocked => new Blocked(`${template.file}:${template.line}: ${cause}`);
  const values: string[] = [];
  const path = (
    await render(template, variablesOf(work), (text) => values[values.push(text) - 1] ?? "")
  ).trim();
  const odd = values.find((value) => /(^|[\\/])\.\.($|[\\/])|\p{Cc}/u.test(value));
  if (odd !== undefined) throw refuse(`${JSON.stringify(odd.slice(0, 100))} cannot be part of a path.`);
  const placed = placeInWorkspace(workspace, path);
  if (!placed.ok) throw refuse(placed.problem);
  return placed.relative;
}
