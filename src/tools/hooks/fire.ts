// The hooks of one event are one step of the journal, so a replay finds what they said and fires none again.
import { devNull } from "node:os";
import { type Hook, type HookEvent, matches } from "../../harness/hooks.ts";
import type { Scope } from "../../journal/scope.ts";
import { Halted, UnknownOutcome } from "../../journal/stops.ts";
import { type HookReplies, isGate, readOutput, SILENCE, together } from "./read-output.ts";
import type { HookFolders } from "./run-hook.ts";

const HOOK_STEP = "hook";

/** What the hooks of one session are run with. */
export interface HookSite extends HookFolders {
  session: string;
  redact(text: string): string;
  /** Must not throw. */
  notice(text: string): void;
}

/** The hooks that apply at one place in a run. */
export interface Hooks extends HookSite {
  all: Hook[];
  /** What each is told, whatever its event. */
  common?: object;
}

export interface Occasion {
  event: HookEvent;
  /** What a matcher is compared with. */
  names: string[];
  /** What the hooks are told, and which of them are. It is not called on replay. */
  prepare(matching: Hook[], signal: AbortSignal): Promise<{ input: object; chosen: Hook[] }>;
}

const INTERRUPTED = "A hook was interrupted, and is not fired again.";

export function occasionOf(event: HookEvent, name: string, input: object): Occasion {
  return { event, names: [name], prepare: async (chosen) => ({ input, chosen }) };
}

/** Throws `Halted` if a hook says that all work must stop. */
export async function fire(scope: Scope, hooks: Hooks | undefined, occasion: Occasion): Promise<HookReplies> {
  const { event } = occasion;
  const matching = hooks ? matchingOf(hooks, occasion) : [];
  if (!hooks || matching.length === 0) return SILENCE;
  let prepared = { input: {}, chosen: matching };
  async function unless(signal: AbortSignal): Promise<HookReplies | undefined> {
    prepared = await occasion.prepare(matching, signal);
    return prepared.chosen.length > 0 ? undefined : SILENCE;
  }
  const options = { effect: "once", input: { event }, tag: HOOK_STEP, unless, redact: hooks.redact } as const;
  const said = await scope
    .step(event, options, ({ signal }) => runAll(hooks, event, prepared, signal))
    .catch((error): HookReplies => {
      if (!(error instanceof UnknownOutcome)) throw error;
      return isGate(event) ? { ...SILENCE, blocks: [INTERRUPTED] } : SILENCE;
    });
  if (said.halt) throw new Halted(said.halt);
  return said;
}

/** For what happens outside any run, where nothing is replayed and nothing is left to decide. */
export async function announce(hooks: Hooks, occasion: Occasion, signal: AbortSignal): Promise<void> {
  const matching = matchingOf(hooks, occasion);
  if (matching.length > 0)
    await runAll(hooks, occasion.event, await occasion.prepare(matching, signal), signal);
}

function matchingOf({ all }: Hooks, { event, names }: Occasion): Hook[] {
  return all.filter((hook) => hook.event === event && matches(hook, names));
}

async function runAll(
  hooks: Hooks,
  event: HookEvent,
  { input, chosen }: { input: object; chosen: Hook[] },
  signal: AbortSignal,
): Promise<HookReplies> {
  const { runHook } = await import("./run-hook.ts");
  const told = {
    session_id: hooks.session,
    transcript_path: devNull,
    cwd: hooks.workspace,
    permission_mode: "default",
    hook_event_name: event,
    ...hooks.common,
    ...input,
  };
  const distinct = new Map(
    chosen.map((hook) => [JSON.stringify([hook.command, hook.args, hook.isAsync]), hook]),
  );
  const all = await Promise.all(
    [...distinct.values()].map(async (hook) => readOutput(hook, await runHook(hook, told, hooks, signal))),
  );
  const said = together(all);
  for (const text of said.notices) hooks.notice(hooks.redact(text));
  return said;
}
