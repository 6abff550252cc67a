// The file that a stage owes. It is judged by what is on disk, never by a model's word.
import { appendFileSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { askModel, type Respond } from "../agent/respond.ts";
import type { Setting } from "../agent/setting.ts";
import type { Checked } from "../checks/contract.ts";
import { textOfParts } from "../documents/parts.ts";
import { decodeText } from "../documents/text.ts";
import type { Stage } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import type { ToolCall } from "../models/model.ts";
import type { Permission } from "../policy/policy.ts";
import { placeInWorkspace } from "../policy/workspace.ts";
import { callTool } from "../tools/call-tool.ts";
import { write } from "../tools/files/write.ts";
import type { AnyTool } from "../tools/scoped-tool.ts";
import type { Caller } from "../tools/vet-call.ts";
import { isNameFor, releaseName, reserveName } from "./free-name.ts";
import type { Progress } from "./progress.ts";
import { codeBlocks, wholeFileAmong } from "./shown-file.ts";
import * as words from "./words.ts";
import { pathOf, type Work } from "./work.ts";

export interface Artifact {
  path: string;
  append: boolean;
  /** Its text when this pass began. */
  before: string | null;
}

/** Null if there is no such text file. */
export function readArtifact(workspace: string, path: string): string | null {
  const placed = placeInWorkspace(workspace, path);
  if (!placed.ok || !statSync(placed.absolute, { throwIfNoEntry: false })?.isFile()) return null;
  const text = decodeText(readFileSync(placed.absolute));
  return text.ok ? text.value : null;
}

/** Also enters its path in the run's progress, where rules, templates and `show` find it. */
export async function openArtifact(
  scope: Scope,
  stage: Stage,
  work: Work,
  { workspace, policy }: Setting,
): Promise<Artifact | undefined> {
  if (!stage.writes) return undefined;
  const named = await pathOf(stage.writes.path, work, workspace);
  const earlier = work.progress.artifacts[stage.name]?.path;
  const path = !isNumbered(stage)
    ? named
    : earlier && isNameFor(named, earlier)
      ? earlier
      : await scope.step("name", { effect: "none" }, async () => reserveName(await policy([]), named));
  const owner = Object.entries(work.progress.artifacts).find(
    ([name, other]) => name !== stage.name && other.path === path && other.text !== undefined,
  );
  if (owner)
    throw new Blocked(
      `The stage ${stage.name} would change ${path}, which the stage ${owner[0]} wrote. Give each its own file.`,
    );
  const before = await scope.step("artifact", { effect: "none" }, () => readArtifact(workspace, path));
  work.progress.artifacts[stage.name] = { path };
  return { path, append: stage.writes.append, before };
}

function isNumbered({ writes }: Stage): boolean {
  return !!writes && "overwrite" in writes && writes.overwrite === false;
}

/** Once its stage has passed. Others add to a file that is appended to, so its text is not watched for changes. */
export async function closeArtifact(
  scope: Scope,
  stage: Stage,
  { path, append }: Artifact,
  { workspace, policy }: Setting,
): Promise<Progress["artifacts"][string]> {
  if (append) return { path };
  const text = await scope.step("artifact", { effect: "none" }, async () => {
    if (isNumbered(stage)) releaseName(await policy([]), path);
    return readArtifact(workspace, path);
  });
  return { path, text: text ?? undefined };
}

/** The paths of the artifacts that are no longer as they passed. */
export function editedArtifacts(scope: Scope, { artifacts }: Progress, workspace: string): Promise<string[]> {
  return scope.step("artifacts", { effect: "none" }, () =>
    Object.values(artifacts).flatMap(({ path, text }) =>
      text !== undefined && readArtifact(workspace, path) !== text ? path : [],
    ),
  );
}

/** When the file was last written, if it is there. */
export function stampOf(scope: Scope, { path }: Artifact, workspace: string): Promise<number | null> {
  return scope.step(
    "stamp",
    { effect: "none" },
    () => statSync(join(workspace, path), { throwIfNoEntry: false })?.mtimeMs ?? null,
  );
}

/** A rule that comes from the `writes` of `stage`. */
type Grant = Permission & { stage: string };

/** A stage's own path is open to it, and each other stage's is closed. */
export async function grantsOf(stage: Stage, work: Work, workspace: string): Promise<Grant[]> {
  const own = work.progress.artifacts[stage.name]?.path;
  const grants: Grant[] = [];
  for (const { name, writes } of work.job.stages) {
    if (!writes) continue;
    // A path that rests on a later output is not known yet. That stage must still change its file itself.
    const path =
      work.progress.artifacts[name]?.path ??
      (await pathOf(writes.path, work, workspace).catch(() => undefined));
    if (!path || (name !== stage.name && path === own)) continue;
    const specifier = `/${path.replace(/[*?[\]\\!#]/g, "\\$&")}`;
    const { file, line } = writes.path;
    const sentence = `Only the stage ${name} writes ${path}.`;
    grants.push({
      stage: name,
      verdict: path === own ? "allow" : "deny",
      tool: "Edit",
      specifier,
      written: `Edit(${path})`,
      sentence,
      file,
      line,
    });
  }
  return grants;
}

/** The text that this pass wrote. */
export async function takeArtifact(
  scope: Scope,
  { path, append, before }: Artifact,
  workspace: string,
): Promise<Checked<string>> {
  const now = await scope.step("artifact", { effect: "none" }, () => readArtifact(workspace, path));
  const refuse = (problem: string): Checked<never> => ({ ok: false, problems: [problem] });
  if (now === null) return refuse(words.notWritten(path));
  if (now.trim() === "") return refuse(words.leftEmpty(path));
  if (now.trim() === before?.trim()) return refuse(words.notChanged(path));
  if (!append) return { ok: true, value: now };
  const kept = before?.trimEnd() ?? "";
  return now.startsWith(kept)
    ? { ok: true, value: now.slice(kept.length).trimStart() }
    : refuse(words.notAppended(path));
}

/** The call of Write that a reply stands for, if it shows the whole file with a change. */
export function writingShownFile(artifact: Artifact, workspace: string): Respond {
  return async (scope, dialogue, objections) => {
    const turn = await askModel(scope, dialogue, objections);
    const { reply } = turn;
    const call = reply.calls.length === 0 && (await callToWriteShown(scope, artifact, reply.text, workspace));
    if (!call) return turn;
    const [made] = await dialogue.use(scope, [call]);
    return { reply, fault: made?.failed ? textOfParts(made.content) : undefined };
  };
}

async function callToWriteShown(
  scope: Scope,
  { path, append }: Artifact,
  reply: string,
  workspace: string,
): Promise<ToolCall | undefined> {
  const blocks = append ? [] : codeBlocks(reply);
  if (blocks.length === 0) return undefined;
  const shown = await scope.step(
    "shown",
    { effect: "none" },
    () => wholeFileAmong(blocks, readArtifact(workspace, path) ?? "") ?? null,
  );
  if (shown === null) return undefined;
  return { id: "shown", tool: write.name, args: JSON.stringify({ file_path: path, content: `${shown}\n` }) };
}

/** For an agent that has no tool to write. Gives the cause, if a rule or a person does not let the file be written. */
export async function saveReply(
  scope: Scope,
  { path, append }: Artifact,
  text: string,
  author: Caller,
): Promise<string | undefined> {
  const call = { tool: write.name, args: JSON.stringify({ file_path: path, content: `${text.trim()}\n` }) };
  const context: Caller["context"] = async () => ({ ...(await author.context()), bound: {} });
  const saved = await callTool(scope, call, {
    ...author,
    context,
    guards: [],
    tools: [append ? appender : write],
  });
  return saved.failed ? words.notSaved(path, saved.text) : undefined;
}

/** One write to the file's end, so that runs side by side lose none of each other's text. */
const appender: AnyTool = {
  ...write,
  effect: "once",
  plan: ({ file_path, content }: { file_path: string; content: string }, { policy }) => ({
    acts: [{ kind: "write", path: join(policy.workspace, file_path) }],
    show: async () => `Add to the end of ${file_path}:\n${content}`,
  }),
  async run({ file_path, content }: { file_path: string; content: string }, { policy }) {
    const file = join(policy.workspace, file_path);
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(
      file,
      /[^\n]$/.test(readArtifact(policy.workspace, file_path) ?? "") ? `\n${content}` : content,
    );
    return `Added to ${file_path}.`;
  },
};
