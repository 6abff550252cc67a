import { resolve } from "node:path";
import { pathPattern, pathTest } from "./path-pattern.ts";
import type { Permission, Policy, Verdict } from "./policy.ts";
import { protection } from "./protection.ts";
import { realPath, within } from "./workspace.ts";

/** What the rules say of one act. `isUnsure`: the rule might apply. `closed`: a refusal that no rule made. */
export type ActVerdict =
  | { verdict: Verdict; rule: Permission; isUnsure?: boolean }
  | { verdict: "deny"; closed: string }
  | undefined;

/** It looks at the file system when it is made, so make one for each call, or each batch of paths. */
export function pathJudge(policy: Policy, access: "read" | "write"): (path: string) => ActVerdict {
  const whyClosed = protection(policy, access);
  const rules = policy.permissions
    .filter((rule) => speaksOf(rule, access))
    .map((rule) => {
      const pattern = pathPattern(policy.workspace, rule.specifier ?? "**");
      return { rule, isAbsolute: pattern.isAbsolute, covers: pathTest(pattern, rule.verdict !== "allow") };
    });
  const isInside = (path: string) => within(policy.workspace, path) !== undefined;
  const find = (verdict: Verdict, path: string) =>
    rules.find(
      ({ rule, isAbsolute, covers }) =>
        rule.verdict === verdict && (isAbsolute || verdict === "deny" || isInside(path)) && covers(path),
    )?.rule;

  return (given) => {
    if (given.includes("\0")) return { verdict: "deny", closed: "A path cannot hold a NUL character." };
    const path = resolve(policy.workspace, given);
    const shown = within(policy.workspace, path) || path;
    const real = realPath(path);
    if (real === undefined) return { verdict: "deny", closed: `${shown} is a link that leads nowhere.` };
    // The workspace may itself be reached through a link, whose name says nothing about the file.
    const link = isInside(real) && !isInside(path) ? real : path;

    const why = !policy.isUnfenced && (whyClosed(link) ?? whyClosed(real));
    if (why) return { verdict: "deny", closed: `${shown} is protected: ${why}.` };
    const denial = find("deny", path) ?? find("deny", real);
    if (denial) return { verdict: "deny", rule: denial };
    if (!policy.isUnfenced && !isInside(real) && !find("allow", real) && !find("ask", real)) {
      const rule = `${access === "read" ? "Read" : "Edit"}(/${real})`;
      return {
        verdict: "deny",
        closed: `${shown} is outside the workspace, and no rule such as ${rule} names it.`,
      };
    }
    const question = find("ask", path) ?? find("ask", real);
    if (question) return { verdict: "ask", rule: question };
    const leave = find("allow", link) && find("allow", real);
    return leave && { verdict: "allow", rule: leave };
  };
}

/** A limit on reading a path limits writing it too. */
function speaksOf({ tool, specifier, verdict }: Permission, access: "read" | "write"): boolean {
  if (tool === "Edit") return access === "write";
  return tool === "Read" && (access === "read" || (verdict !== "allow" && specifier !== undefined));
}
