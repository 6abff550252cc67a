// The task of reading fields from a whole item, from one part of it, or from the passages gathered from its parts.
import type { Task } from "../../agent/task.ts";
import { type Extraction, fieldsContract, missingFrom, outputOf } from "../../checks/fields/contract.ts";
import type { Prover } from "../../checks/fields/prove.ts";
import type { Checking } from "../../checks/run-checks.ts";
import { partsOf } from "../../documents/parts.ts";
import type { Span } from "../../documents/quotes/blocks.ts";
import type { Agent, Field, Stage } from "../../harness/harness.ts";
import { assertsOf } from "../../harness/job-variables.ts";
import { print } from "../../harness/templates.ts";
import { Blocked } from "../../journal/stops.ts";
import type { View } from "../long/passages.ts";
import { NO_PAGES, type Pages } from "../pages.ts";
import { joinParagraphs, materialOf, type Paragraph, standingOf } from "../stage-prompt.ts";
import type { Work } from "../work.ts";
import * as words from "./words.ts";

export interface Reader {
  stage: Stage;
  work: Work;
  agent: Agent;
  fields: Field[];
  prover: Prover;
  show(spans?: Span[]): string;
  /** The paragraphs that come before the item, and those that come after it. */
  instructions: Paragraph[];
  handedOn: Paragraph[];
  checking: Checking;
}

/** What the parts of a long item have given: its lists, and the passages that have its other values. */
export interface Gathered {
  view: View;
  lists: Extraction["lists"];
}

function taskFor(reader: Reader, asked: Field[], view: View | undefined, pages: Pages): Task {
  const { stage, work, agent, prover, show, instructions, handedOn, checking } = reader;
  const prompt = [
    ...instructions,
    ...materialOf(work, show(view?.spans)),
    view?.note,
    pages.note,
    ...handedOn,
  ];
  return {
    agent,
    contract: fieldsContract(asked, prover, view?.spans),
    standing: standingOf(work),
    prompt: partsOf(joinParagraphs(prompt), pages.pictures),
    attempts: stage.attempts,
    goesOnUnresolved: stage.goesOnUnresolved,
    checking,
    temperature: 0,
  };
}

/** A part may lack any field. It calls no tool, and is held to no check that concerns the whole. */
export function partTask(reader: Reader, view: View): Task {
  const optional = <T extends Field>(field: T): T => ({ ...field, required: false });
  const fields = reader.fields.map((field) =>
    optional(field.type === "each" ? { ...field, each: field.each.map(optional) } : field),
  );
  return taskFor({ ...reader, agent: { ...reader.agent, tools: [], checks: [] } }, fields, view, NO_PAGES);
}

/** The task's result is an `Extraction`. With `gathered`, the lists have been read already, and are not asked for. */
export function wholeTask(reader: Reader, pages: Pages, gathered?: Gathered): Task {
  const { stage, fields } = reader;
  const asked = gathered ? fields.filter(({ type }) => type !== "each") : fields;
  const task = taskFor(reader, asked, gathered?.view, pages);
  return {
    ...task,
    standing: [...(task.standing ?? []), assertsOf(stage).length > 0 ? words.MAY_BE_WRONG : ""],
    checks: stage.checks,
    async deliver(_, answer) {
      const extract = { ...(answer as Extraction), ...(gathered && { lists: gathered.lists }) };
      return { ok: true, value: { output: extract, text: checkedText(fields, extract) } };
    },
  };
}

/** Returns the output as the stage's checks see it. Throws `Blocked` if it lacks a required value. */
export function checkedText(fields: Field[], extract: Extraction): string {
  const missing = extract.lacking.length > 0 ? extract.lacking : missingFrom(fields, extract);
  const [first, ...others] = missing;
  if (first === undefined) return print(outputOf(fields, extract));
  const named = others.length > 0 ? `fields ${missing.slice(0, 5).join(", ")}` : `field ${first}`;
  throw new Blocked(
    extract.unproven.includes(first)
      ? `No quote from the item proves the required ${named}.`
      : `The model did not find the required ${named} in the item.`,
  );
}
