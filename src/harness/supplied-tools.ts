// A program can give a harness tools of its own, which a command that looks only at the folder cannot see.
import type { Permission } from "../policy/policy.ts";
import type { LoadedFolder } from "./load-folder.ts";
import { errorsIn } from "./problems.ts";
import { namesNoTool } from "./tool-names.ts";

/**
 * Returns the rules that name no known tool, and are probably about one that a program supplies. A name that is close
 * to a known one is taken for a slip. So is one with a capital first, as the built-in tools have.
 */
export function rulesForSuppliedTools({ harness, problems }: LoadedFolder): Permission[] {
  const errors = errorsIn(problems).filter(({ message }) => !message.includes("Did you mean"));
  return [harness, ...harness.agents.values()]
    .flatMap(({ rules }) => rules.permissions)
    .filter((rule) => /^[a-z][\w-]*$/.test(rule.tool))
    .filter((rule) => errors.some(({ message }) => message.startsWith(namesNoTool(rule))));
}
