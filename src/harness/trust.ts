// A job's `trust`, and the corrections for a model's lean that a rubric may hold.
import * as z from "zod";
import type { Correction, Criterion, Job, Stage } from "./harness.ts";
import { text } from "./keys.ts";
import { byPrecedence } from "./precedence.ts";
import { type At, type Problems, suggest } from "./problems.ts";

/** The output of a rubric or of `fields` has these beside what the model answered. */
export const [CONFIDENCE, SURE] = ["confidence", "sure"];

const SHARE = "must be a share such as 90%";
const PERCENT = /^(\d+(?:[.,]\d+)?)\s*%$/;

const share = z.preprocess(
  (given) => {
    const written = PERCENT.exec(String(given))?.[1];
    return written === undefined ? given : Number(`${written.replace(",", ".")}e-2`);
  },
  z.number(SHARE).min(0, SHARE).max(1, SHARE),
);

export const trustKey = z.strictObject({
  agree: share.refine((agree) => agree >= 0.5 && agree <= 0.99, "must be from 50% to 99%").default(0.9),
  check: share.default(0.1),
});

export function checkTrust(job: Job, at: At, problems: Problems): void {
  const { trust, stages, forEach, failIf } = job;
  if (!trust) return;
  if (!forEach) problems.error(at, '"trust" is learned over many items, so it needs "for-each".');
  const first = byPrecedence(job).find(givesVerdict);
  if (first?.owes.kind !== "scorecard" && first?.owes.kind !== "fields")
    problems.error(
      at,
      `"trust" needs a verdict that has a confidence: a rubric with "verdicts", or a choice in "fields".${first ? ` The stage ${first.name} has a "schema", which has none.` : ""}`,
    );
  if (trust.check === 0 || !first) return;
  const risk =
    "could give away the verdict of a blind check. Move it to a job that takes this job's results, which waits for the check.";
  for (const { name, when } of stages)
    if (when && readsAnswer(when.text, first))
      problems.warning(when, `The stage ${name} runs only for some verdicts, so what it does ${risk}`);
  if (failIf) problems.warning(failIf, `The exit code of "fail-if" ${risk}`);
}

/** Whether an expression reads a verdict, a total, or anything that this stage's model answered. */
function readsAnswer(expression: string, { name }: Stage): boolean {
  const [, ...keys] = withDots(expression).split(`stages.${name}.`);
  const isAnswer = (key: string): boolean => !key.startsWith(SURE) && !key.startsWith(CONFIDENCE);
  return /\.(verdict|total)\b/.test(expression) || keys.some(isAnswer);
}

/** Turns `stages["score"].sure` into `stages.score.sure`. */
function withDots(expression: string): string {
  return expression.replace(/\[["'](.*?)["']\]/g, ".$1");
}

function givesVerdict({ owes }: Stage): boolean {
  if (owes.kind === "scorecard") return owes.rubric.verdicts.length > 0;
  if (owes.kind === "fields")
    return owes.fields.some(({ type }) => type === "boolean" || Array.isArray(type));
  const properties = owes.kind === "json" ? Object.values(owes.schema.properties ?? {}) : [];
  return properties.some((schema) => schema?.enum || schema?.type === "boolean");
}

/** Whether this `when` is about the `sure` of that stage. */
export function asksIfSure(when: string | undefined, { name }: Stage): boolean {
  return withDots(when ?? "").includes(`stages.${name}.${SURE}`);
}

const byLevel = <T extends z.ZodType>(value: T) => z.record(z.string(), value).optional();
const correction = z.strictObject({ favour: byLevel(z.number().positive()), regrade: byLevel(z.number()) });

export const correctionsKey = z.record(text, z.record(text, correction));

export function checkCorrections(
  corrections: Record<string, Record<string, Correction>>,
  criteria: Criterion[],
  at: (...path: string[]) => At,
  problems: Problems,
): void {
  const ids = criteria.map(({ id }) => id);
  for (const [model, own] of Object.entries(corrections))
    for (const [id, { favour = {}, regrade = {} }] of Object.entries(own)) {
      const levels = criteria.find((criterion) => criterion.id === id)?.levels;
      const named = [...Object.keys(favour), ...Object.entries(regrade).flat()];
      const unknown = named.find((level) => !levels?.map(String).includes(String(level)));
      if (!levels)
        problems.error(at(model, id), `This corrects an unknown criterion "${id}". ${suggest(id, ids)}`);
      else if (unknown !== undefined)
        problems.error(at(model, id), `"${id}" has no level ${unknown}. Correct or remove this line.`);
    }
}
