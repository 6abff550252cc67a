// What a person is told about a threshold, in the same words wherever that is.

import type { VerdictBy } from "../stages/judgement.ts";
import type { Standing } from "./standing.ts";

export function describeWithdrawal({ checked, matched }: NonNullable<Standing["withdrawn"]>): string {
  return `Of ${checked} sure results that were checked blind, only ${matched} matched the person's decision.`;
}

export function describeVerdictBy({ stage, model, person }: VerdictBy): string {
  return `${model}, at the stage ${stage}${person === null ? "" : `, approved by ${person}`}`;
}
