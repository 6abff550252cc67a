// What a job's templates may use, so that a misspelt variable is refused before any model is called.

import { isMap } from "../documents/json.ts";
import { checkAssertion } from "./assertion.ts";
import { EVIDENCE } from "./fields.ts";
import type { Check, Field, Input, Job, Stage } from "./harness.ts";
import type { Problems } from "./problems.ts";
import {
  checkCondition,
  checkTemplate,
  ELEMENT,
  type Template,
  textsIn,
  type Variables,
} from "./templates.ts";
import { CONFIDENCE, SURE } from "./trust.ts";

type Outline = Pick<Job, "stages" | "inputs" | "introduction" | "output" | "tables" | "same" | "failIf">;

/** `fail-if` sees these parts of a result, besides the job's variables. */
const GATE_VARIABLES = ["output", "disputed", "degraded"];

const each = (names: string[], value: Variables | true = true): Variables =>
  Object.fromEntries(names.map((name) => [name, value]));

export function variablesOf({ stages, inputs }: Pick<Job, "stages" | "inputs">, hasItem: boolean): Variables {
  const inputShape = ({ type }: Input): Variables | true =>
    type === "file" ? each(["name", "stem", "path", "text"]) : true;
  return {
    ...(hasItem && {
      item: {
        ...each(["key", "name", "text", "fields", "documents"]),
        mail: each(["from", "name", "to", "subject", "date", "id"]),
      },
    }),
    input: Object.fromEntries(Object.entries(inputs).map(([name, input]) => [name, inputShape(input)])),
    stages: Object.fromEntries(stages.map((stage) => [stage.name, shapeOf(stage)])),
    calls: each(stages.map(({ name }) => name)),
    artifacts: each(stages.flatMap(({ name, writes }) => (writes ? name : []))),
    run: each(["id", "changed", "followups"]),
    job: true,
    date: true,
  };
}

/** What a job that takes this job's results sees as `result`. */
export function resultShape(job: Job): Variables {
  const { stages = true } = variablesOf(job, false);
  return { stages, ...each(["verdict", "total", "decision", "note", "by", "sure", "duplicates"]) };
}

function shapeOf({ doer, owes }: Stage): Variables | true {
  if (doer.kind === "approval") return each(["approved", "note", "by", "at"]);
  switch (owes.kind) {
    case "text":
      return true;
    case "findings":
      return { findings: true };
    case "json":
      return isMap(owes.schema.properties) && !owes.schema.additionalProperties
        ? each(Object.keys(owes.schema.properties))
        : true;
    case "fields":
      return { ...fieldShapes(owes.fields), ...each([EVIDENCE, CONFIDENCE, SURE]) };
    case "scorecard": {
      const scores = each(
        owes.rubric.criteria.map(({ id }) => id),
        each(["title", "score", "reason", "quotes", CONFIDENCE]),
      );
      return {
        scores,
        notes: each(Object.keys(owes.rubric.notes)),
        ...each(["total", "verdict", "unmet", CONFIDENCE, SURE]),
      };
    }
  }
}

/** A list's records are known by their number, which `ELEMENT` stands for. */
function fieldShapes(fields: Field[]): Variables {
  return Object.fromEntries(
    fields.map((field) => {
      if (field.type !== "each") return [field.name, true];
      const record = fieldShapes(field.each);
      return [field.name, { [ELEMENT]: record, first: record, last: record }];
    }),
  );
}

export function templatesOf({ doer, instructions, reads, writes, checks }: Stage): Template[] {
  return [
    instructions,
    ...(doer.kind === "run" ? [doer.command] : doer.kind === "approval" ? [doer.question] : []),
    ...(doer.kind === "tool" ? textsIn(doer.args).map((text) => ({ ...doer.at, text })) : []),
    ...reads.flatMap((read) => (read.kind === "file" ? read.path : [])),
    ...(writes ? [writes.path] : []),
    ...checks.flatMap((check) => (check.kind === "command" ? check.command : [])),
  ];
}

export function assertsOf({ checks, doer }: Stage): (Check & { kind: "assert" })[] {
  return [...(doer.kind === "agent" ? doer.agent.checks : []), ...checks].filter(
    (check) => check.kind === "assert",
  );
}

export async function checkVariables(job: Outline, known: Variables, problems: Problems): Promise<void> {
  const templates = [
    job.introduction,
    job.stages.flatMap(templatesOf),
    job.output ?? [],
    job.same ?? [],
  ].flat();
  for (const template of templates) await checkTemplate(template, known, problems);
  if (job.failIf)
    await checkAssertion(job.failIf, { ...known, ...each(GATE_VARIABLES) }, problems, "fail-if");
  for (const [index, stage] of job.stages.entries()) {
    const { when } = stage;
    for (const template of templatesOf(stage)) warnOfLaterStages(template, job.stages.slice(index), problems);
    // A later stage is always nil here, so the condition could only be a slip.
    const stages = Object.fromEntries(Object.entries(known.stages ?? {}).slice(0, index));
    const tables = each(Object.keys(job.tables));
    for (const { expression } of assertsOf(stage))
      await checkAssertion(expression, { ...known, stages, tables, answer: shapeOf(stage) }, problems);
    if (when) await checkCondition(when, { ...known, stages }, problems);
  }
}

/** Going back forgets their outputs, so they are nil on a second pass too. */
function warnOfLaterStages(template: Template, later: Stage[], problems: Problems): void {
  const used: string[] = codeOf(template).match(/(?<=\bstages\.)[\p{L}\p{N}_-]+/gu) ?? [];
  for (const { name } of later.filter((stage) => used.includes(stage.name)))
    problems.warning(
      template,
      `stages.${name} is always nil here, since that stage has not run. Remove it: a stage that is sent back gets the findings or the note by itself.`,
    );
}

function codeOf({ text }: Template): string {
  return text.match(/\{[{%].*?[}%]\}/gs)?.join() ?? "";
}

export function usesChanged(templates: (Template | undefined)[]): boolean {
  return templates.some(
    (template) => template && /(?<![\w.-])run(?![\w-])(?!\.(id|followups))/.test(codeOf(template)),
  );
}

export function tracksChanges(
  { stages, introduction, output, failIf }: Outline,
  report: Template | undefined,
): boolean {
  const conditions = [failIf, ...stages.map(({ when }) => when)].map(asOutput);
  return (
    usesChanged([introduction, output, report, ...conditions, ...stages.flatMap(templatesOf)]) ||
    stages.some(({ reads }) => reads.some(({ kind }) => kind === "diff"))
  );
}

/** Turns a bare expression into a template that prints it. */
export function asOutput(when: Template | undefined): Template | undefined {
  return when && { ...when, text: `{{ ${when.text} }}` };
}
