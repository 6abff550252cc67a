// Claude Code's permission rules and modes. An allow that cannot be kept is dropped; a limit that cannot be read is an error.
import { namesTool, parsePattern } from "../../policy/parse-pattern.ts";
import type { Permission, Verdict } from "../../policy/policy.ts";
import { matchesWildcard } from "../../policy/wildcard.ts";
import type { Loader } from "../loader.ts";
import type { At, Problems } from "../problems.ts";
import { notHonoured } from "./front-matter.ts";
import { meantTool, renamed, toolOf } from "./tool-list.ts";

const BY_ARGUMENT =
  /^\w+\(\s*(command|file_path|path|url|model|isolation|timeout|run_in_background|dangerouslyDisableSandbox)\s*:(?!\*\))/;

/** Claude Code runs these as shell commands, so a limit on the command is meant for them too. */
const GIT_TOOLS = { Commit: "git commit -m message", Push: "git push origin branch" };

export function readRule(
  verdict: Verdict,
  written: string,
  at: At,
  { tools, problems }: Loader,
): Permission[] {
  const drop = (why: string): [] =>
    problems.warning(at, `\`${verdict}: ${written}\` binds nothing: ${why}`) ?? [];
  const text =
    written.includes("(") || /^Ask|^Slash/.test(written) ? renamed(written.trim()) : written.trim();
  const name = toolOf(text);
  const isKnown =
    /^(mcp__|(Agent|Task|MultiEdit|NotebookEdit)$)/.test(name) ||
    tools.some((tool) => namesTool({ tool: name }, tool.name));
  if (!isKnown) {
    const meant = verdict !== "allow" && meantTool(name, tools);
    if (!meant) return drop(`Pitwall has no tool ${name}.`);
    return problems.error(at, `The rule \`${written}\` names no tool. Did you mean "${meant}"?`) ?? [];
  }
  if (BY_ARGUMENT.test(text)) return drop("Pitwall matches no rule against a named argument.");
  const parsed = parsePattern(text.replace(/^(?!Bash)(\w+)\(\*\)$/, "$1"));
  if (!parsed.ok) {
    if (verdict === "allow") return problems.warning(at, `${parsed.problem} It allows nothing.`) ?? [];
    return problems.error(at, parsed.problem) ?? [];
  }
  const rule = { ...parsed.value, verdict, written, file: at.file, line: at.line };
  return verdict === "allow" ? [rule] : [rule, ...implied({ ...rule, isImplied: true })];
}

function implied(rule: Permission): Permission[] {
  const { tool, specifier, written } = rule;
  // In Claude Code, a limit on a single folder's name holds at any depth.
  if ((tool === "Read" || tool === "Edit") && /^[^/*~]+\/\*\*$/.test(specifier ?? "") && specifier !== "./**")
    return [{ ...rule, specifier: `**/${specifier}`, written: `${written}, in subfolders` }];
  if (tool !== "Bash") return [];
  const pattern = (specifier ?? "*").replace(/:\*$/, " *");
  return Object.entries(GIT_TOOLS)
    .filter(([, command]) => matchesWildcard(pattern, command) || command.startsWith(`${pattern} `))
    .map(([name]) => ({ ...rule, tool: name, specifier: undefined, written: `${name}, as ${written}` }));
}

/** What a `permissionMode` or a `defaultMode` comes to. */
export function rulesOfMode(mode: unknown, at: At, problems: Problems): Permission[] {
  const rule = (verdict: Verdict, tool: string, specifier?: string): Permission => ({
    tool,
    specifier,
    verdict,
    written: `${tool}, by the mode ${mode}`,
    isImplied: true,
    file: at.file,
    line: at.line,
  });
  switch (mode) {
    case undefined:
    case "default":
    case "manual":
      return [];
    case "acceptEdits":
      return [rule("allow", "Edit", "/**")];
    case "plan":
      return ["Edit", ...Object.keys(GIT_TOOLS)].map((tool) => rule("deny", tool));
    case "auto":
    case "dontAsk":
    case "bypassPermissions":
      return (
        problems.warning(at, notHonoured(`the mode ${mode}`, "A call that no rule allows asks a person.")) ??
        []
      );
    default:
      return (
        problems.error(
          at,
          `${JSON.stringify(mode)} is no permission mode. Write default, acceptEdits or plan.`,
        ) ?? []
      );
  }
}

/** `allow`, `ask` and `deny`, and the other keys of a settings file's `permissions`. */
export function readPermissionMap(
  map: Record<string, unknown>,
  at: (...path: PropertyKey[]) => At,
  loader: Loader,
): Permission[] {
  const { problems } = loader;
  return Object.entries(map).flatMap(([key, value]) => {
    if (key === "defaultMode") return rulesOfMode(value, at(key), problems);
    if (key === "allow" || key === "ask" || key === "deny") {
      if (Array.isArray(value) && value.every((rule) => typeof rule === "string"))
        return value.flatMap((rule, index) => readRule(key, rule, at(key, index), loader));
      return problems.error(at(key), `"${key}" must be a list of rules, such as ["Read(private/**)"].`) ?? [];
    }
    if (/^(den|ask)/i.test(key)) problems.error(at(key), `Unknown key "${key}". Write "deny" or "ask".`);
    // The modes that these two switch off are never on.
    else if (!/^disable(BypassPermissions|Auto)Mode$/.test(key))
      problems.warning(at(key), notHonoured(`"permissions.${key}"`));
    return [];
  });
}
