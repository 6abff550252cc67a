// How a rubric is put to the model: what the stage asks for, or else what suits the model's profile.
import type { Setting } from "../../agent/setting.ts";
import { citeFor } from "../../checks/citing.ts";
import type { Agent, Cite, Owed } from "../../harness/harness.ts";
import type { Scope } from "../../journal/scope.ts";
import type { Profile } from "../../models/model.ts";

export type Scored = Owed & { kind: "scorecard" };

/** `short` is `scoring: each` for a small model, whose questions are each answered in a word. */
export type Method = { kind: "together" | "each"; cite: Cite } | { kind: "short"; cite: "quotes" };

export function methodFor(owes: Scored, agent: Agent, profile: Profile): Method {
  const isSmall = profile.size !== "large";
  // Short questions use neither tools nor `cite`, so a stage that names one of them is taken to need it.
  const suitsShort = isSmall && profile.isLocal && !agent.tools?.length && !owes.cite;
  const scoring = owes.scoring ?? (suitsShort ? "each" : "together");
  if (scoring === "each" && isSmall) return { kind: "short", cite: "quotes" };
  return { kind: scoring, cite: owes.cite ?? citeFor(profile) };
}

export async function profileFor(agent: Agent, { models, modelsFor }: Setting): Promise<Profile> {
  return (await models.profiles(modelsFor(agent)))[0];
}

/**
 * Records a choice that rests on the model, so that a stage which goes on with another model goes on as it began.
 * Release 0.1.0 recorded none, and a stage that it began gets `before`.
 */
export async function recordChoice<T>(scope: Scope, today: T, before: T): Promise<T> {
  if (scope.hasRecord && !scope.isNext("method")) return before;
  return scope.step("method", { effect: "none" }, () => today);
}
