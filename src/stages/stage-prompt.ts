// A stage's prompt starts with what all items share, then has the item, and ends with what differs between stages and
// passes. That order lets a cache serve as much as possible.
import { contextBlocks, fenced } from "../agent/words.ts";
import { textShower } from "../documents/shown-text.ts";
import type { Stage } from "../harness/harness.ts";
import { render } from "../harness/templates.ts";
import { openFindings } from "./progress.ts";
import type { Reading } from "./reading.ts";
import * as words from "./words.ts";
import { variablesOf, type Work } from "./work.ts";

export type Paragraph = string | false | undefined;

export function joinParagraphs(paragraphs: Paragraph[]): string {
  return paragraphs.flatMap((text) => (text ? text.trim() || [] : [])).join("\n\n");
}

/** Returns the paragraphs that end the system prompt. `rubric` is the part of the rubric that is shown there. */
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

/** `shown` replaces the item's text when the item is to be shown in another form. */
export function materialOf(
  { input, item }: Work,
  shown = item ? textShower(item.document, false)() : "",
): Paragraph[] {
  return [
    ...Object.entries(input).map(([name, value]) => words.input(name, value)),
    item && fenced("item", item.name, shown),
    item && item.document.gaps.length > 0 && words.gaps(item.document.gaps),
  ];
}

/** Returns the paragraphs that show what earlier stages have left for this stage. */
export function handedOn(stage: Stage, { progress }: Work, readings: Reading[]): Paragraph[] {
  return [
    ...readings.map(({ kind, name, text }) => fenced(kind, name, text)),
    stage.owes.kind === "findings" && words.oldFailures(Object.values(progress.oldFailures).flat()),
    words.stillOpen(openFindings(progress)),
  ];
}
