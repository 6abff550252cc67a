// A call is judged first by what is protected, then by the deny, ask and allow rules, and last by the default.
import { join } from "node:path";
import { coversHost, domainOf, hostOf } from "./hosts.ts";
import { judgeCommand } from "./judge-command.ts";
import { type ActVerdict, pathJudge } from "./judge-path.ts";
import { namesTool } from "./parse-pattern.ts";
import type { Act, Permission, Policy, PolicyDecision, Verdict } from "./policy.ts";
import { matchesWildcard } from "./wildcard.ts";
import { within } from "./workspace.ts";

export interface PlannedCall {
  tool: string;
  acts: Act[];
  isFree: boolean;
}

export async function decide(policy: Policy, call: PlannedCall): Promise<PolicyDecision> {
  // Whoever may write a file may read it to do so, and each limit on reading it is a limit on writing too.
  const written = new Set(call.acts.flatMap((act) => (act.kind === "write" ? act.path : [])));
  const acts = call.acts.filter((act) => act.kind !== "read" || !written.has(act.path));
  const ofActs = await Promise.all(acts.map((act) => judge(policy, act)));
  const ofName = strictest(policy, (rule) => rule.specifier === undefined && isAbout(rule, call));

  for (const finding of ofActs) {
    if (finding && "closed" in finding) return { verdict: "deny", reason: finding.closed };
  }
  for (const verdict of ["deny", "ask"] as const) {
    const finding = [ofName, ...ofActs].find((each) => each?.verdict === verdict);
    if (finding && "rule" in finding) return { verdict, reason: explain(finding.rule, finding.isUnsure) };
  }
  // A rule that allows reading a file does not allow another tool to commit it.
  const isAllowed = ofActs.map((finding) => finding && "rule" in finding && isAbout(finding.rule, call));
  const isCovered = isAllowed.includes(true) && acts.every((act, at) => isAllowed[at] || act.kind === "read");
  if (call.isFree || ofName || isCovered) return { verdict: "allow" };
  return { verdict: "ask", reason: `No rule allows this call of ${call.tool}.` };
}

/** Undefined where no rule speaks. A protected path is denied, as is one outside the workspace that no rule names. */
export function pathVerdict(policy: Policy, access: "read" | "write", path: string): Verdict | undefined {
  return pathJudge(policy, access)(path)?.verdict;
}

/** Whether the rules let this path be read without asking a person. */
export function mayRead(policy: Policy, path: string): boolean {
  return (pathVerdict(policy, "read", path) ?? "allow") === "allow";
}

/** Rules are about the workspace, so a harness file that lies outside it may always be read. `path` is from the harness. */
export function mayReadHarnessFile(policy: Policy, path: string): boolean {
  const file = join(policy.harness, path);
  return within(policy.workspace, file) === undefined || mayRead(policy, file);
}

/** A tool that is denied by its bare name is not offered to the model. */
export function isHidden(policy: Policy, toolName: string): boolean {
  return policy.permissions.some(
    (rule) => rule.verdict === "deny" && rule.specifier === undefined && namesTool(rule, toolName),
  );
}

/** Whether an allow or an ask names this very host, with no wildcard. */
export function namesHost(policy: Policy, url: string): boolean {
  return policy.permissions.some(({ tool, verdict, specifier }) => {
    const isExact = tool === "WebFetch" && verdict !== "deny" && !specifier?.includes("*");
    return isExact && coversHost(domainOf(specifier), hostOf(url));
  });
}

/** Names a rule as it was written, with its file and line. */
export function cite({ verdict, written, file, line }: Permission): string {
  return `\`${verdict}: ${written}\` (${file}:${line})`;
}

function judge(policy: Policy, act: Act): ActVerdict | Promise<ActVerdict> {
  switch (act.kind) {
    case "read":
    case "write":
      return pathJudge(policy, act.kind)(act.path);
    case "command":
      return judgeCommand(policy, act.command);
    case "fetch":
      return strictest(
        policy,
        ({ tool, specifier }) => tool === "WebFetch" && coversHost(domainOf(specifier), hostOf(act.url)),
      );
    case "agent":
      return strictest(
        policy,
        ({ tool, specifier }) => tool === "Agent" && matchesWildcard(specifier ?? "*", act.name),
      );
    case "skill":
      // Claude Code writes `Skill(name *)` for the skill with any arguments.
      return strictest(
        policy,
        ({ tool, specifier = "*" }) =>
          tool === "Skill" && matchesWildcard(specifier.replace(/^\/|[ :]\*$/g, ""), act.name),
      );
  }
}

function isAbout(rule: Permission, { tool, acts }: PlannedCall): boolean {
  return namesTool(rule, tool) || (rule.tool === "Agent" && acts.some((act) => act.kind === "agent"));
}

function strictest(policy: Policy, applies: (rule: Permission) => boolean): ActVerdict {
  const rules = policy.permissions.filter(applies);
  const of = (verdict: Verdict) => rules.find((rule) => rule.verdict === verdict);
  const rule = of("deny") ?? of("ask") ?? of("allow");
  return rule && { verdict: rule.verdict, rule };
}

function explain(rule: Permission, isUnsure = false): string {
  if (isUnsure) return `What this command runs cannot be told from its text, so it may break ${cite(rule)}.`;
  const outcome = rule.verdict === "deny" ? "forbids this" : "wants a person's approval for this";
  return `The rule ${cite(rule)} ${outcome}${rule.sentence ? `: "${rule.sentence}"` : "."}`;
}
