// These are the commands `hook` and `init --claude`.
import { realpathSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { hasBriefing, loadRules } from "../claude-code/load-rules.ts";
import { register } from "../claude-code/register.ts";
import { EXAMPLES } from "../drafting/examples.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { messageOf } from "../journal/stops.ts";
import { EMBEDDED_MODEL } from "../models/local/embedded.ts";
import { init } from "./init.ts";
import { answerCall, projectFolder } from "./quick-hook.ts";
import { type Flags, findHarness, print } from "./session.ts";
import { lines } from "./terminal.ts";

export async function hook(flags: Flags): Promise<void> {
  if (process.stdin.isTTY)
    throw new PitwallError(
      'Claude Code runs this command, with a call on standard input. "pitwall init --claude" sets that up.',
    );
  const load = async () => loadRules(flags.C ?? findHarness(projectFolder()), flags.workspace);
  await answerCall(await load().catch((error) => ({ problem: messageOf(error), mendable: [] })));
}

/** Starts a harness first, if an example is named or the folder has none. */
export async function initClaude(flags: Flags, example?: string, dir?: string): Promise<void> {
  const folder = resolve(dir ?? flags.C ?? example ?? findHarness());
  const isNew = example !== undefined || !hasBriefing(folder);
  let started: { result: object; text: string } | undefined;
  // Rules need no model. So a harness that is started only to hold them names the default one, which its first call downloads.
  const model = flags.model || process.env.PITWALL_MODEL || (example ? undefined : EMBEDDED_MODEL);
  if (isNew)
    await init({ ...flags, model, C: folder }, example, dir, (_, result, describe) => {
      started = { result: result as object, text: describe() };
    });
  // With rules that cannot be read, the hook would deny each call.
  const rules = await loadRules(folder);
  if ("problem" in rules)
    throw new PitwallError(`Mend the harness first, and then try again.\n${rules.problem}`);
  const place = { folder: rules.policy.harness, workspace: realpathSync.native(rules.policy.workspace) };
  const written = register(place, dirname(EXAMPLES));
  print(flags, { ...started?.result, folder, written }, () =>
    lines([
      started?.text ?? null,
      ...written.map((file) => `Wrote ${relative(".", file)}.`),
      written.length === 0 && "The hook and the skill are there already.",
      'Claude Code is held to this harness\'s deny and ask rules. "pitwall check" says how strong each is there.',
    ]),
  );
}
