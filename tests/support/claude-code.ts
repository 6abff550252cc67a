import { answer } from "../../src/claude-code/answer.ts";
import { loadRules } from "../../src/claude-code/load-rules.ts";

/** What Claude Code gives to a PreToolUse hook. */
export const hookInput = (cwd, tool_name, tool_input, others) =>
  JSON.stringify({ session_id: "s", hook_event_name: "PreToolUse", cwd, tool_name, tool_input, ...others });

/** Returns `[decision, reason]` from a hook's output. Silence is the decision "none". */
export function decisionIn(output) {
  if (output === "") return ["none", ""];
  const { permissionDecision, permissionDecisionReason } = JSON.parse(output).hookSpecificOutput;
  return [permissionDecision, permissionDecisionReason];
}

/** Returns the hook for this harness as a function in this process. Its rules go through JSON, as in the cache. */
export async function hookOf(root, cwd = root) {
  const rules = JSON.parse(JSON.stringify(await loadRules(root)));
  return async (...call) => decisionIn(await answer(hookInput(cwd, ...call), rules));
}
