// An artifact is the file that a stage must write. It is judged by what is on disk, never by what a model claims.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Setting } from "../agent/setting.ts";
import type { Checked } from "../checks/contract.ts";
import { refused } from "../checks/contract.ts";
import { decodeText } from "../documents/text.ts";
import type { Stage } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { asPattern } from "../policy/path-pattern.ts";
import type { Permission } from "../policy/policy.ts";
import { placeInWorkspace } from "../policy/workspace.ts";
import { isNameFor, releaseName, reserveName } from "./free-name.ts";
import type { Progress } from "./progress.ts";
import * as words from "./words.ts";
import { pathOf, type Work } from "./work.ts";

export interface Artifact {
  path: string;
  append: boolean;
  /** The file's text when this pass began. */
  before: string | null;
}

/** Returns null if there is no such text file. */
export function readArtifact(workspace: string, path: string): string | null {
  const placed = placeInWorkspace(workspace, path);
  if (!placed.ok || !statSync(placed.absolute, { throwIfNoEntry: false })?.isFile()) return null;
  const text = decodeText(readFileSync(placed.absolute));
  return text.ok ? text.value : null;
}

/** Also records the artifact's path in the run's progress, where rules, templates and `show` find it. */
export async function openArtifact(
  scope: Scope,
  stage: Stage,
  work: Work,
  { workspace, policy }: Setting,
): Promise<Artifact | undefined> {
  const { writes } = stage;
  if (!writes) return undefined;
  const named = await pathOf(writes.path, work, workspace);
  const earlier = work.progress.artifacts[stage.name]?.path;
  const path =
    writes.overwrite !== false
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
  const before = await scope.step("artifact", { effect: "none" }, async () => {
    if (!writes.append && writes.overwrite !== false) await work.owners?.claim(path, writes);
    return readArtifact(workspace, path);
  });
  work.progress.artifacts[stage.name] = { path };
  return { path, append: writes.append, before };
}

/** Records the artifact once its stage has passed. An appended file's text is not watched, since others add to it. */
export async function closeArtifact(
  scope: Scope,
  stage: Stage,
  { path, append }: Artifact,
  { workspace, policy }: Setting,
): Promise<Progress["artifacts"][string]> {
  if (append) return { path };
  const text = await scope.step("artifact", { effect: "none" }, async () => {
    if (stage.writes?.overwrite === false) releaseName(await policy([]), path);
    return readArtifact(workspace, path);
  });
  return { path, text: text ?? undefined };
}

/** Returns the paths of the artifacts that have changed since they passed their checks. */
export function editedArtifacts(scope: Scope, { artifacts }: Progress, workspace: string): Promise<string[]> {
  return scope.step("artifacts", { effect: "none" }, () =>
    Object.values(artifacts).flatMap(({ path, text }) =>
      text !== undefined && readArtifact(workspace, path) !== text ? path : [],
    ),
  );
}

/** Returns the time at which the file was last written, or null if it does not exist. */
export function stampOf(scope: Scope, { path }: Artifact, workspace: string): Promise<number | null> {
  return scope.step(
    "stamp",
    { effect: "none" },
    () => statSync(join(workspace, path), { throwIfNoEntry: false })?.mtimeMs ?? null,
  );
}

/** A rule that comes from the `writes` setting of the named stage. */
type Grant = Permission & { stage: string };

/** Returns rules that let a stage edit its own artifact, and deny it the artifacts of the other stages. */
export async function grantsOf(stage: Stage, work: Work, workspace: string): Promise<Grant[]> {
  const own = work.progress.artifacts[stage.name]?.path;
  const grants: Grant[] = [];
  for (const { name, writes } of work.job.stages) {
    if (!writes) continue;
    // A path that depends on a later output is not known yet and gets no rule. Its stage must still change the file.
    const path =
      work.progress.artifacts[name]?.path ??
      (await pathOf(writes.path, work, workspace).catch(() => undefined));
    if (!path || (name !== stage.name && path === own)) continue;
    const { file, line } = writes.path;
    const rule = { tool: "Edit", specifier: `/${asPattern(path)}`, written: `Edit(${path})`, file, line };
    const sentence = `Only the stage ${name} writes ${path}.`;
    grants.push({ ...rule, sentence, stage: name, verdict: path === own ? "allow" : "deny" });
  }
  return grants;
}

/** Returns the text that this pass wrote, or a problem if the file is missing, empty or unchanged. */
export async function takeArtifact(
  scope: Scope,
  { path, append, before }: Artifact,
  workspace: string,
): Promise<Checked<string>> {
  const now = await scope.step("artifact", { effect: "none" }, () => readArtifact(workspace, path));

  if (now === null) return refused(words.notWritten(path));
  if (now.trim() === "") return refused(words.leftEmpty(path));
  if (now.trim() === before?.trim()) return refused(words.notChanged(path));
  if (!append) return { ok: true, value: now };
  const kept = before?.trimEnd() ?? "";
  return now.startsWith(kept)
    ? { ok: true, value: now.slice(kept.length).trimStart() }
    : refused(words.notAppended(path));
}
