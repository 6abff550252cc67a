// `pitwall hook` runs before each of Claude Code's calls. The launcher tries this entry first, which loads little code.
import { answer, type HookRules, type Unreadable } from "../claude-code/answer.ts";
import { cachedRules } from "../claude-code/rules-cache.ts";

/** Claude Code runs a hook wherever its shell has gone to, and names the project's top folder in this variable. */
export function projectFolder(): string {
  return process.env.CLAUDE_PROJECT_DIR || ".";
}

/** Returns false, having done nothing, if the harness has to be loaded. */
export function answerFromCache(folder = projectFolder()): boolean {
  const rules = cachedRules(folder);
  if (rules) void answerCall(rules);
  return rules !== undefined;
}

export async function answerCall(rules: HookRules | Unreadable): Promise<void> {
  const chunks: Buffer[] = [];
  await new Promise((resolve) => {
    process.stdin
      .on("data", (chunk) => chunks.push(chunk))
      .on("end", resolve)
      .on("error", resolve);
  });
  const output = await answer(Buffer.concat(chunks).toString(), rules);
  if (output) process.stdout.write(output);
}
