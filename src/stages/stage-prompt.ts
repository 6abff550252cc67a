// What an agent is told at a stage. What all items share comes first, then the item, and then what differs between
// its stages and passes, so that a cache can serve as much as possible.
import { contextBlocks, fenced } from "../agent/words.ts";
import type { Stage } from "../harness/harness.ts";
import { render } from "../harness/templates.ts";
import { openFindings } from "./progress.ts";
import type { Reading } from "./reads.ts";
import * as words from "./words.ts";
import { variablesOf, type Work } from "./work.ts";

export type Paragraph = string | false | undefined;

export function joinParagraphs(paragraphs: Paragraph[]): string {
  return paragraphs.flatMap((text) => (text ? text.trim() || [] : [])).join("\n\n");
}

/** It ends the system prompt. `rubric` is as much of one as the agent is to see there. */
export function standingOf({ job, item, date }: Work, rubric?: string): string[] {
  return [
    ...contextBlocks(job.knowledge),
    rubric ? fenced("rubric", undefined, rubric) : "",
    words.today(date),
    item ? words.ITEM_IS_DATA : "",
  ];
}

export async function instructionsOf(stage: Stage, work: Work): Promise<Paragraph[]> {
  const variables = variablesOf(work);
  return [await render(work.job.introduction, variables), await render(stage.instructions, variables)];
}

/** `shown` is the item's text, where it is shown in another form. */
export function materialOf({ input, item }: Work, shown = item?.document.text ?? ""): Paragraph[] {
  return [
    ...Object.entries(input).map(([name, value]) => words.input(name, value)),
    item && fenced("item", item.name, shown),
    item && item.document.gaps.length > 0 && words.gaps(item.document.gaps),
  ];
}

/** What earlier stages have left for this one. */
export function handedOn(stage: Stage, { progress }: Work, readings: Reading[]): Paragraph[] {
  return [
    ...readings.map(({ kind, name, text }) => fenced(kind, name, text)),
    stage.owes.kind === "findings" && words.oldFailures(Object.values(progress.oldFailures).flat()),
    words.stillOpen(openFindings(progress)),
  ];
}
