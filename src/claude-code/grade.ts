// This file says how strong a rule is in Claude Code, where the hook judges each call and Pitwall's sandbox is absent.
import { join } from "node:path";
import type { Agent, LoadedHarness } from "../harness/harness.ts";
import { serverOf } from "../harness/tool-names.ts";
import { isHidden, pathVerdict } from "../policy/decide.ts";
import { namesTool } from "../policy/parse-pattern.ts";
import type { Permission, Policy } from "../policy/policy.ts";
import type { GradedRule, RuleOwner } from "../runs/grade-rules.ts";
import { inClaudeCode } from "./load-rules.ts";

type Grade = NonNullable<GradedRule["claudeCode"]>;

/** Claude Code has a tool that does the work of each of these. */
const SHARED_TOOLS = [
  "Read",
  "Glob",
  "Grep",
  "Write",
  "Edit",
  "Bash",
  "WebFetch",
  "Agent",
  "Skill",
  "AskUser",
];

const advisory = (by: string): Grade => ({ strength: "advisory", by });

/** `rule` is undefined for a rule that is no permission. `policy` has all the rules that hold together with it. */
export function gradeInClaudeCode(
  rule: Permission | undefined,
  owner: RuleOwner,
  policy: Policy,
  harness: LoadedHarness,
): Grade {
  if (!rule || rule.verdict === "allow") return advisory("the hook applies only deny and ask");
  const applied = inClaudeCode(rule);
  if (owner === "skill" || applied.length === 0) return advisory("the hook leaves this rule to Claude Code");
  const isAbout = (tools: string[]): boolean =>
    applied.some((each) => tools.some((tool) => namesTool(each, tool)));
  if (!serverOf(rule.tool) && !isAbout([...SHARED_TOOLS, ...harness.agents.keys()]))
    return advisory(`Claude Code has no tool ${rule.tool}`);

  const ways = [...agentWays(owner, harness.defaultAgent)];
  const hasShell = !isHidden(policy, "Bash");
  if (hasShell && isAbout(["Bash"]) && applied.some(({ specifier }) => specifier))
    ways.push("a script, or another spelling of the command, gets round a pattern");
  else if (hasShell && !isAbout(["Bash"]))
    ways.push("a shell command can do the same, as no sandbox holds it");
  if (rule.tool === "Read" && rule.specifier)
    ways.push("Grep and Glob in a folder above still see the files");
  if (rule.tool === "Read") ways.push("a file that a person mentions with @ is read without a call");
  const mayWrite = (file: string): boolean =>
    (pathVerdict({ ...policy, isUnfenced: true }, "write", join(policy.harness, file)) ?? "allow") ===
    "allow";
  const open = [rule.file, ".claude/settings.json", ".claude/settings.local.json"].find(mayWrite);
  if (open) ways.push(`no rule keeps Claude Code from editing ${open}`);
  const by = "the hook, before each call";
  return ways.length > 0
    ? { strength: "partial", by: `${by}; but ${ways.join("; and ")}` }
    : { strength: "enforced", by };
}

function agentWays(owner: RuleOwner, defaultAgent: Agent): string[] {
  if (typeof owner === "string" || owner === defaultAgent) return [];
  return [`it binds only an agent that is named ${owner.name} there`];
}
