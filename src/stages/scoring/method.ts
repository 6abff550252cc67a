// A stage's settings decide how its rubric is put to the model. Where they are silent, the model's profile decides.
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
  // Short questions use neither tools nor `cite`, so a stage that names either is assumed to need it.
  const suitsShort = isSmall && profile.isLocal && !agent.tools?.length && !owes.cite;
  const scoring = owes.scoring ?? (suitsShort ? "each" : "together");
  if (scoring === "each" && isSmall) return { kind: "short", cite: "quotes" };
  return { kind: scoring, cite: owes.cite ?? citeFor(profile) };
}

export async function profileFor(agent: Agent, { models, modelsFor }: Setting): Promise<Profile> {
  return (await models.profiles(modelsFor(agent)))[0];
}

/**
 * Records a choice that depends on the model, so that a stage which resumes with another model keeps that choice.
 * Release 0.1.0 recorded no choice, so a stage that it began gets `before`.
 */
export async function recordChoice<T>(scope: Scope, today: T, before: T): Promise<T> {
  if (scope.hasRecord && !scope.isNext("method")) return before;
  return scope.step("method", { effect: "none" }, () => today);
}
