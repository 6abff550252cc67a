import type { ModelChoice } from "../harness/engines.ts";
import type { Guard } from "../harness/harness.ts";
import type { Scope, StepOptions } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import type { Answered, Request } from "../models/model.ts";
import { jsonIn } from "../tools/arguments.ts";
import { whyHeld } from "../tools/guards.ts";
import { MODEL_STEP } from "./meter.ts";
import type { Setting } from "./setting.ts";
import type { Transcript } from "./transcript.ts";

/** Recorded in the place of a reply, so that a replay compacts where the run did, whatever today's window. */
export interface Crowded {
  kind: "crowded";
  overflowed: boolean;
}

export class TooLong extends Blocked {}

export interface Speaker {
  order: ModelChoice[];
  guards: Guard[];
  /** False while a reply may not be shown until it has been checked. */
  isStreamed: boolean;
  followUp?: Answered["followUp"];
}

/** The options of a step that asks a model. A reply that a rule holds back is recorded, and not shown. */
export function modelStep<T extends Answered | Crowded>({ guards }: Speaker): StepOptions<T> {
  const instead = (outcome?: Answered | Crowded): string | undefined =>
    outcome?.kind === "answered" && outcome.reply.text && guards.length > 0
      ? whyHeld(guards, [outcome.reply.text, jsonIn(outcome.reply.text)], true)
      : undefined;
  return { effect: "none", tag: MODEL_STEP, instead };
}

/** The agent's next reply, with room made for it first. */
export async function nextReply(
  scope: Scope,
  setting: Setting,
  speaker: Speaker,
  transcript: Transcript,
  request: () => Request,
): Promise<Answered> {
  for (let hasOverflowed = false, isCompacted = false; ; isCompacted = true) {
    const isCrowded = transcript.makeRoom() && !isCompacted;
    const outcome = await scope.step<Answered | Crowded>("turn", modelStep(speaker), async ({ signal }) => {
      if (isCrowded) return { kind: "crowded", overflowed: false };
      try {
        return await callModel(setting, speaker, request(), signal);
      } catch (error) {
        if (error instanceof TooLong && transcript.canShrink && !hasOverflowed)
          return { kind: "crowded", overflowed: true };
        throw error;
      }
    });
    if (outcome.kind === "answered") return outcome;
    if (outcome.overflowed) transcript.overflowed();
    hasOverflowed ||= outcome.overflowed;
    const summary = await scope.step<Answered>("summary", modelStep(speaker), ({ signal }) =>
      callModel(setting, { ...speaker, isStreamed: false }, transcript.summaryRequest, signal),
    );
    transcript.compact(summary.reply.text);
  }
}

export function callModel(
  { models, meter, session, stage, blobs, tell }: Setting,
  { order, isStreamed, followUp }: Speaker,
  request: Request,
  outer: AbortSignal,
): Promise<Answered> {
  return meter.spendOn(outer, followUp ? 0 : 1, async (signal) => {
    tell({ type: "turn", stage });
    const outcome = await models.call(order, request, {
      signal,
      owner: session,
      blobs,
      onText: isStreamed ? (text) => tell({ type: "text", text }) : undefined,
      onMiss: (miss, wait) => tell({ type: "miss", ...miss, wait: wait ?? null }),
    });
    if (outcome.kind !== "answered") throw new (outcome.kind === "too-long" ? TooLong : Error)(outcome.error);
    if (outcome.usage.usd === null && meter.limits("usd"))
      tell({ type: "notice", text: usdCannotHold(outcome.reply.model) });
    return followUp ? { ...outcome, followUp } : outcome;
  });
}

export function usdCannotHold(model: string): string {
  return (
    `The usd budget cannot hold for ${model}, whose price is not known. ` +
    'Give it a "price" under "models:", or set a budget of tokens.'
  );
}
