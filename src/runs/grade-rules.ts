// This file grades each rule's strength and lists the trusted programs. A grade never claims more than is enforced.
import type { Agent, Guard, LoadedHarness, Rules, Sentence } from "../harness/harness.ts";
import { describeHook, nameOfHook } from "../harness/hooks.ts";
import { NO_RULES } from "../harness/rules.ts";
import { describeServer } from "../harness/servers.ts";
import { allHooks } from "../harness/staff.ts";
import { serverOf } from "../harness/tool-names.ts";
import { isHidden } from "../policy/decide.ts";
import { gradePermission } from "../policy/grade.ts";
import type { Permission, Policy } from "../policy/policy.ts";
import type { Setup } from "../runtime/runtime.ts";
import { agentsBelow } from "./cast.ts";
import { policyOf } from "./policy.ts";

export type GradedRule = {
  text: string;
  strength: "enforced" | "partial" | "judged" | "advisory";
  /** What enforces the rule and, if the rule is partial, how an agent could get round it. */
  by: string;
  file: string;
  line: number;
  /** The same for Claude Code. It is present once `init --claude` has registered the hook. */
  claudeCode?: { strength: "enforced" | "partial" | "advisory"; by: string };
};

export type RuleOwner = "harness" | "skill" | Agent;

/** Grades a rule in Claude Code. `rule` is undefined for a rule that is no permission. */
type AlsoGrade = (
  rule: Permission | undefined,
  owner: RuleOwner,
  policy: Policy,
  harness: LoadedHarness,
) => GradedRule["claudeCode"];

/** One of the owner's own programs, which no rule or sandbox confines. */
export type TrustedProgram = { kind: "hook" | "notify" | "server" | "tool"; name: string; what: string };

export function gradeRules(setup: Setup, inClaudeCode?: AlsoGrade): GradedRule[] {
  const { today } = setup;
  const all = [today.plainAgent, ...today.agents.values()];
  const owners: [Rules, Agent[], Agent[]][] = [
    [today.rules, [], all],
    ...all.map((agent): [Rules, Agent[], Agent[]] => [agent.rules, [agent], agentsBelow(today, [agent])]),
    ...[...today.skills.values()].map(({ name, permissions }): [Rules, Agent[], Agent[]] => {
      const whileStarted = permissions.map((rule) => ({
        ...rule,
        written: `${rule.written}, once ${name} is started`,
      }));
      return [{ ...NO_RULES, permissions: whileStarted }, [], all];
    }),
  ];
  const stated = owners.filter(([rules]) => Object.values(rules).some((list) => list.length > 0));
  return stated.flatMap(([rules, chain, bound]) => {
    const policy = policyOf(setup, today, today, chain);
    const has = (tool: string): boolean =>
      bound.some(({ tools, withheld }) => (tools?.includes(tool) ?? true) && !withheld.includes(tool));
    const isLoose = [...today.jobs.values()].some(({ stages }) =>
      stages.some(({ isSandboxed }) => !isSandboxed),
    );
    const graded: Policy = isLoose ? { ...policy, sandbox: "off" } : policy;
    const can = { shell: has("Bash") && !isHidden(policy, "Bash"), fetch: has("WebFetch") };
    const owner = chain[0] ?? (rules === today.rules ? "harness" : "skill");
    const also = (grade: GradedRule, rule?: Permission): GradedRule =>
      inClaudeCode ? { ...grade, claudeCode: inClaudeCode(rule, owner, policy, today) } : grade;
    const own = [
      ...rules.permissions.map((rule) => also(gradeOne(rule, graded, can, today), rule)),
      ...rules.guards.map((guard) => also(gradeGuard(guard, can.shell))),
      ...rules.advisory.map((rule) => also(gradeGuard({ ...rule, kind: "advisory" }, can.shell))),
    ];
    return own.sort((a, b) => a.file.localeCompare(b.file, "en") || a.line - b.line);
  });
}

function gradeOne(
  rule: Permission,
  policy: Policy,
  can: { shell: boolean; fetch: boolean },
  { servers }: LoadedHarness,
): GradedRule {
  const { file, line, verdict, written, sentence } = rule;
  const tag = `${verdict}: ${written}`;
  const server = serverOf(rule.tool);
  if (server !== undefined && !server.includes("*") && !(server in servers)) {
    const by = `${tag} binds nothing, since the server ${server} is not set up`;
    return { text: sentence || tag, strength: "advisory", by, file, line };
  }
  const { strength, by } = gradePermission(rule, policy, can);
  return { text: sentence || tag, strength, by: sentence ? `${tag}; ${by}` : by, file, line };
}

function gradeGuard(guard: Guard | (Sentence & { kind: "advisory" }), hasShell: boolean): GradedRule {
  const { sentence: text, file, line } = guard;
  const graded = (strength: GradedRule["strength"], by: string): GradedRule => ({
    text,
    strength,
    by,
    file,
    line,
  });
  if (guard.kind === "advisory") return graded("advisory", "the model's good will");
  if (guard.kind === "judge")
    return graded("judged", "a second model call, on each reply and each call with an effect");
  const by = `${guard.kind}: ${guard.pattern}; a match on each reply, output and call with an effect`;
  return hasShell
    ? graded("partial", `${by}. But a shell command can write the pattern without holding it`)
    : graded("enforced", by);
}

/** Hooks are listed here and never graded as rules, because a hook that fails or times out lets the action go on. */
export function trustedPrograms(harness: LoadedHarness): TrustedProgram[] {
  const program = (kind: TrustedProgram["kind"], name: string, what: string) => ({ kind, name, what });
  return [
    ...allHooks(harness).map((hook) =>
      program("hook", nameOfHook(hook), `${describeHook(hook)} (${hook.file}:${hook.line})`),
    ),
    ...harness.notify
      .filter(({ kind }) => kind === "command")
      .map(({ events, to, file, line }) => program("notify", events.join(", "), `${to} (${file}:${line})`)),
    ...Object.entries(harness.servers).map(([name, server]) =>
      program("server", name, describeServer(server)),
    ),
    ...harness.toolFiles.map((file) => program("tool", file, "code that runs inside Pitwall")),
  ];
}
