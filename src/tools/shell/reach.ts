// What one command may see and write: the policy, turned into the paths that are there as it starts.
import { existsSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { join, resolve } from "node:path";
import { isHidden } from "../../policy/decide.ts";
import { namesTool } from "../../policy/parse-pattern.ts";
import { fold, type PathPattern, pathPattern, pathTest } from "../../policy/path-pattern.ts";
import type { Permission, Policy, Sandbox } from "../../policy/policy.ts";
import { GIT_CONTROLS } from "../../policy/protection.ts";
import { repositoryOf } from "../../policy/repository.ts";
import { isSecret, realPath } from "../../policy/workspace.ts";
import type { ToolContext } from "../tool.ts";
import type { CommandEnvironment } from "./environment.ts";
import { ancestors, isUnder, isUnderAny, outermost } from "./places.ts";
import { toolchainFolders } from "./toolchains.ts";
import { list, walk } from "./walk.ts";

/** `hidden` beats `closed`, which beats `writable`. The first three are real paths; the rest may be links. */
export interface Reach {
  /** Folders that the command gets empty, as its own, but for what is opened in them. */
  veiled: string[];
  writable: string[];
  /** Those of `writable` that are to be folders, if they are not there yet. */
  folders: string[];
  readable: string[];
  /** Not to be written or made. */
  closed: string[];
  /** Closed, and where one is a link, the link itself must stay. */
  fixed: string[];
  hidden: string[];
}

export type Standing = Pick<ToolContext, "policy" | "warrant" | "bound">;
type Kind = "writable" | "closed" | "hidden";

export async function reachOf(
  standing: Standing,
  sandbox: Exclude<Sandbox, "off">,
  env: CommandEnvironment,
): Promise<Reach> {
  const { policy, warrant } = standing;
  const { workspace, harness } = policy;
  const homes = homeFolders(env);
  const veiled = [...homes, realPath("/tmp") ?? "/tmp"].filter(
    (path) => path !== "/" && !isUnder(path, workspace),
  );
  const [read = [], write = []] = [sandbox.read, sandbox.write].map((paths) => settle(paths, workspace));
  const written = write.flatMap((path) => realPath(path) ?? []);
  const toolchains = toolchainFolders(env, veiled, workspace);
  const reach: Reach = {
    veiled,
    writable: [],
    folders: [...written],
    readable: [workspace, ...read, ...write, ...toolchains, ...(isUnderAny(harness, homes) ? [] : [harness])],
    closed: harness !== workspace && isUnder(harness, workspace) ? [harness] : [],
    fixed: [
      ...policy.protected,
      ...(existsSync(join(workspace, ".git/HEAD")) ? [] : [join(workspace, ".git")]),
    ],
    hidden: [join(harness, ".pitwall")],
  };

  const repository = repositoryOf(workspace);
  // The history of a home folder holds its files' contents.
  if (repository && !homes.includes(repository.top))
    reach.readable.push(repository.folder, repository.common);

  const { globs, roots } = applyRules(standing, homes, reach);
  roots.push(workspace, harness, ...read, ...write);
  for (const root of outermost(roots.flatMap((path) => realPath(path) ?? []))) {
    const unlisted = await survey(root, globs, policy, reach);
    // Its owner could open such a folder again, and nobody has seen what is in it.
    reach.hidden.push(...unlisted);
  }
  for (const folder of new Set([...ancestors(workspace), ...toolchains])) {
    const secrets = (list(folder) ?? []).filter(({ name }) => isSecret(name) || /^credentials\b/.test(name));
    const paths = secrets.map(({ name }) => join(folder, name));
    reach.hidden.push(...paths.filter((path) => !isUnder(workspace, path)));
  }

  const editable = warrant === "rule" ? narrow(reach, standing) : [workspace, ...reach.writable];
  return { ...reach, writable: [...editable, ...written] };
}

interface Glob {
  kind: Kind;
  covers(path: string): boolean;
}

/** Adds what the rules name outright. Gives those with a wildcard, and the folders to search. */
function applyRules(standing: Standing, homes: string[], reach: Reach): { globs: Glob[]; roots: string[] } {
  const { workspace, permissions } = standing.policy;
  const globs: Glob[] = [];
  const roots: string[] = [];
  for (const rule of permissions) {
    const kind = kindOf(rule, standing);
    if (!kind) continue;
    const pattern = pathPattern(workspace, rule.specifier ?? "**");
    const base = baseOf(pattern, kind, workspace);
    if (base === undefined) continue;
    if (pattern.glob !== undefined) globs.push({ kind, covers: pathTest(pattern, kind !== "writable") });
    else if (kind === "writable") reach.writable.push(base);
    else reach[kind === "closed" ? "fixed" : kind].push(...spellingsOf(base));
    if (kind === "writable" && pattern.isFolder && !pattern.glob) reach.folders.push(base);
    if (kind === "writable" || (pattern.glob && base !== "/" && !isUnderAny(base, homes))) roots.push(base);
  }
  return { globs, roots };
}

/** Adds the secrets, the repositories and the rules' matches under `root`. Gives what it could not list. */
function survey(root: string, globs: Glob[], policy: Policy, reach: Reach): Promise<string[]> {
  return walk(root, (path, entry) => {
    const isLink = entry.isSymbolicLink();
    if (entry.name.startsWith(".") && isSecret(entry.name) && !isUnder(policy.workspace, path)) {
      reach.hidden.push(path);
      return false;
    }
    if (isLink && isUnderAny(path, policy.protected)) reach.fixed.push(path);
    const kinds = globs.filter(({ covers }) => covers(path)).map(({ kind }) => kind);
    for (const kind of kinds) if (kind !== "writable" || !isLink) reach[kind].push(path);
    if (entry.name !== ".git") return !kinds.includes("hidden");
    const isRepository = existsSync(join(path, "HEAD"));
    reach.fixed.push(...(isRepository ? gitControls(path) : [path]));
    return false;
  });
}

function gitControls(git: string): string[] {
  // Git reads config.worktree only where config says to, and the other two hold more repositories' controls.
  const optional = ["config.worktree", "modules", "worktrees"];
  const names = [...new Set([...GIT_CONTROLS, ...optional])];
  const hooks = (list(join(git, "hooks")) ?? []).filter((hook) => hook.isSymbolicLink());
  return [
    ...names.filter((name) => !optional.includes(name) || existsSync(join(git, name))),
    ...hooks.map(({ name }) => `hooks/${name}`),
  ].map((name) => join(git, name));
}

function kindOf(rule: Permission, { policy, warrant }: Standing): Kind | undefined {
  const edits = namesTool(rule, "Edit");
  const writes = rule.tool === "Write" && !isHidden(policy, "Write");
  if (rule.verdict === "allow") return edits || writes ? "writable" : undefined;
  if (rule.verdict === "ask" && warrant === "person") return undefined;
  if (rule.tool === "Read") return rule.specifier === undefined ? undefined : "hidden";
  return edits ? "closed" : undefined;
}

/** An allow does not follow a link in the workspace, which an earlier command may have made. */
function baseOf(pattern: PathPattern, kind: Kind, workspace: string): string | undefined {
  const base = join(pattern.root, pattern.literal);
  if (kind !== "writable") return base;
  const real = realPath(base);
  return real === base || !isUnder(base, workspace) ? real : undefined;
}

/** A path, and those that differ from it only by case or Unicode form. */
function spellingsOf(path: string): string[] {
  let found = ["/"];
  for (const part of path.split("/").filter(Boolean)) {
    found = found.flatMap((folder) =>
      (list(folder) ?? [])
        .filter(({ name }) => fold(name) === fold(part))
        .map(({ name }) => join(folder, name)),
    );
  }
  return [...new Set([path, ...found])];
}

function narrow(reach: Reach, { policy, bound }: Standing): string[] {
  const roots = [bound.Edit?.root, bound.Write?.root].filter((root) => typeof root === "string");
  if (roots.length === 0) return reach.writable;
  const folders = roots.flatMap((root) => realPath(resolve(policy.workspace, root)) ?? []);
  reach.folders.push(...folders);
  return [
    ...reach.writable.filter((path) => isUnderAny(path, folders)),
    ...folders.filter((folder) => isUnderAny(folder, reach.writable)),
  ];
}

/** The paths of a `sandbox` key. One in the workspace that a link takes out of it opens nothing. */
function settle(paths: string[], workspace: string): string[] {
  return paths
    .map((path) => path.replace(/\/\*\*$/, "/"))
    .filter((path) => !path.includes("*"))
    .map((path) =>
      /^~(\/|$)/.test(path) ? resolve(homedir(), `.${path.slice(1)}`) : resolve(workspace, path),
    )
    .filter((path) => !isUnder(path, workspace) || isUnder(realPath(path) ?? "/", workspace));
}

function homeFolders(env: CommandEnvironment): string[] {
  const homes = [homedir(), env.HOME ?? ""];
  try {
    homes.push(userInfo().homedir);
  } catch {
    // A container may run as a user who has no account.
  }
  // A service account's home may be a folder of the system's.
  const own = homes.filter((home) => home.startsWith("/") && !/^\/(dev|s?bin|usr(\/s?bin)?)?$/.test(home));
  return [...new Set(own.filter((home) => existsSync(home)).flatMap((home) => realPath(home) ?? []))];
}
