// The one path that every tool call takes: vet, have judged, ask, record, run, record.

import { parseJson } from "../documents/json.ts";
import { asJson, type Scope, type StepOptions } from "../journal/scope.ts";
import { Blocked, messageOf, UnknownOutcome, Unready } from "../journal/stops.ts";
import { decide } from "../policy/decide.ts";
import { whyHeld, withoutFindings } from "./guards.ts";
import { leaveMark, type Mark } from "./marks.ts";
import type { AnyTool, ScopedCall } from "./scoped-tool.ts";
import type { Outcome } from "./tool.ts";
import { type Call, type Caller, type Passed, type Vetted, vetCall } from "./vet-call.ts";

export const TOOL_STEP = "tool";

/** What a tool's step records. */
export type Attempted =
  | (Vetted & { kind: "judge" | "ask" })
  | { kind: "entered"; args: unknown; flags: Mark[] }
  | ({ kind: "ended"; flags?: Mark[] } & Outcome);

const UNKNOWN =
  "This call was interrupted, so its outcome is unknown: it may or may not have taken effect. Do not simply repeat it. Find out first, or report it.";

export const REJECTED = "A person rejected this call.";
const LAPSED = "This call was approved before. What it would do has changed since, so that approval lapsed.";

/** Refusals that quote a rule, and nothing of the call. */
const BY_RULE = /^(Refused\.|Denied\. The rule)/;

/** Why a person may not be shown this call's arguments, if they may not. */
export function whyCallHeld(
  { tool, args }: Call,
  { tools, guards }: Caller,
  isJudged: boolean,
): string | undefined {
  if (guards.length === 0) return undefined;
  const hasEffect = tools.find(({ name }) => name === tool)?.effect !== "none";
  return whyHeld(guards, parseJson(args) ?? args, hasEffect && !isJudged);
}

/** A call's failure is a value. This throws only when the run must stop. */
export async function callTool(scope: Scope, call: Call, caller: Caller): Promise<Outcome> {
  const passed: Passed = { judged: false };
  try {
    return await pass(scope, call, caller, passed);
  } catch (error) {
    if (!(error instanceof UnknownOutcome) || (await caller.context()).warrant === "author") throw error;
    if (passed.approved === undefined)
      return record(scope, call, caller, passed, { text: UNKNOWN, failed: true });
    const text = `This approved call was interrupted, so its outcome is unknown. It is not run again. Check whether it took effect, and say so: your answer goes to the agent.\n\n${passed.approved}`;
    const answer = await scope.ask("unknown", { kind: "question", text });
    return { text: `${UNKNOWN} A person has looked, and says: ${answer.text}`, failed: true };
  }
}

async function pass(scope: Scope, call: Call, caller: Caller, passed: Passed): Promise<Outcome> {
  const tool = caller.tools.find(({ name }) => name === call.tool);
  for (;;) {
    const { attempted, isLive } = await attempt(scope, call, tool, caller, passed);
    if (attempted.kind === "judge") {
      const objections = await caller.judge(scope, attempted.subject);
      if (objections.length > 0) {
        const text = `Refused. ${objections.join(" ")}`;
        // An author's call has no agent to correct it, so its failure goes to a person.
        const isAuthors = (await caller.context()).warrant === "author";
        return record(scope, call, caller, passed, {
          text: isAuthors ? withoutFindings(text) : text,
          failed: true,
        });
      }
      passed.judged = true;
    } else if (attempted.kind === "ask") {
      const shown = passed.approved === undefined ? attempted.text : `${attempted.text}\n\n${LAPSED}`;
      const { decision, text } = await scope.ask("approval", { kind: "approval", text: shown });
      if (decision !== "approved")
        return { text: `${REJECTED}${text && ` Their note: ${text}`}`, failed: true };
      passed.approved = attempted.text;
    } else {
      for (const flag of attempted.flags ?? []) await leaveMark(scope, flag);
      if (attempted.kind === "ended") {
        const { text, failed, isUnknown, blobs, value } = attempted;
        if (isUnknown) throw new UnknownOutcome(call.tool, text);
        return { text, failed, blobs, value };
      }
      const outcome = await enter(scope, call, tool, caller, {
        args: attempted.args as never,
        isReentry: !isLive,
      });
      return outcome.failed ? record(scope, call, caller, passed, outcome) : outcome;
    }
  }
}

/** The name of the scope in which a tool of several steps works, beside the step that let it in. */
export function insideOf(tool: string): string {
  return `in-${tool}`;
}

async function attempt(
  scope: Scope,
  call: Call,
  tool: AnyTool | undefined,
  caller: Caller,
  passed: Passed,
): Promise<{ attempted: Attempted; isLive: boolean }> {
  let go: (Vetted & { kind: "go" }) | undefined;
  async function unless(signal: AbortSignal): Promise<Attempted | undefined> {
    const vetted = await vetCall(call, caller, passed, signal);
    if (vetted.kind === "refused") return { kind: "ended", text: caller.redact(vetted.text), failed: true };
    if (vetted.kind !== "go") return vetted;
    go = vetted;
    return undefined;
  }
  // A tool that this process lacks may have been begun by another, so it counts as the least repeatable.
  const effect = tool?.effect ?? "once";
  // To let a tool of several steps in does nothing yet, and the record of that is its intent.
  const kind = tool && "enter" in tool ? { effect: "none" as const, durable: effect === "once" } : { effect };
  const options = { ...optionsOf(call, caller, passed), ...kind, unless };
  const attempted = await scope.step<Attempted>(call.tool, options, async () => {
    if (!tool || !go) throw new Error("A call was run without being vetted.");
    const { args, context, flags } = go;
    if ("enter" in tool) return { kind: "entered", args, flags };
    try {
      const result = await tool.run(args, context);
      const outcome = typeof result === "string" ? { text: result, failed: false } : result;
      return { kind: "ended", ...asJson(outcome, caller.redact), ...(flags.length > 0 && { flags }) };
    } catch (error) {
      context.signal.throwIfAborted();
      if (error instanceof Blocked) throw error;
      return { kind: "ended", text: caller.redact(messageOf(error)), failed: true };
    }
  });
  return { attempted, isLive: go !== undefined };
}

async function enter(
  scope: Scope,
  call: Call,
  tool: AnyTool | undefined,
  caller: Caller,
  { args, isReentry }: { args: never; isReentry: boolean },
): Promise<Outcome> {
  const confirm: ScopedCall["confirm"] = async () => {
    const decision = await decide((await caller.context()).policy, {
      tool: call.tool,
      acts: [],
      isFree: true,
    });
    if (decision.verdict === "deny") throw new Error(`Denied. ${decision.reason}`);
    return undefined;
  };
  return scope.child(insideOf(call.tool), async (inner) => {
    if (!tool || !("enter" in tool)) {
      throw new Unready(
        `The run is in the middle of the tool ${call.tool}, which this process lacks. Resume it from the program that has it.`,
      );
    }
    const { context, redact } = caller;
    return asJson(await tool.enter(args, { scope: inner, isReentry, context, confirm, redact }), redact);
  });
}

/** Records a failure that no step of the tool holds, so that `show` can list it. */
async function record(
  scope: Scope,
  call: Call,
  caller: Caller,
  passed: Passed,
  outcome: Outcome,
): Promise<Outcome> {
  await scope.step<Attempted>("outcome", optionsOf(call, caller, passed), () => ({
    kind: "ended",
    ...outcome,
  }));
  return outcome;
}

function optionsOf(call: Call, caller: Caller, passed: Passed): StepOptions<Attempted> {
  return {
    effect: "none",
    input: { tool: call.tool, args: call.args },
    tag: TOOL_STEP,
    instead(attempted) {
      const why = whyCallHeld(call, caller, passed.judged);
      return why && attempted?.kind === "ended" && attempted.failed && BY_RULE.test(attempted.text)
        ? withoutFindings(attempted.text)
        : why;
    },
  };
}
