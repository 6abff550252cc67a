// This file holds all that a model is told when it drafts a job. The texts are short, for the sake of a small model.
import { fenced } from "../agent/words.ts";

export const OUTLINING = `A person describes a job that is done on one document at a time. Say what kind of job it is.
item: the everyday word for one such document, such as "letter" or "order form".
points: each thing that the person wants to know about a document, in one to three words. Leave none out, and add none. A question is one point, however many answers it may have. The final verdict is no point.
kind:
- "score" if the person wants to rank the documents, or to pick the good or suitable ones
- "read" if the person wants facts from each document, or a category for it`;

const SCORING = `Write a rubric for the person's job, with one criterion for each point.
title: the point.
fully: what a document tells us if it meets the criterion fully, in under 12 words. Start with "states" or "describes". Invent no example.
partly: what it tells us if it meets the criterion only in part, in under 12 words.
verdicts: one word each for the best, the middling and the worst documents. Use the person's words if there are any.`;

const READING = `List the values that the person's job records for each document, with one field for each point.
name: the point.
type:
- "choice" if the answer is one of a few categories or grades, which the reader must decide
- "date" for a calendar date, "number" for an amount or a count, and "boolean" for yes or no
- "text" only for words that are copied from the document, such as a name or an address
options: for a choice, its possible answers. Use the person's own if there are any. For another type, [].
description: which value is meant, in under 15 words.`;

/** For each kind of job, what every model is told, and what only a large one is. */
const DETAILING = {
  score: [SCORING, "essential: true only if the person says that a document fails without this."],
  read: [
    READING,
    `For a choice, the description may be longer: say when each option applies, and add "other" where none might.
lists: only for values that repeat as rows in one document, such as an invoice's lines. Usually there are none.`,
  ],
};

export function detailing(kind: keyof typeof DETAILING, isSmall: boolean): string {
  return DETAILING[kind].slice(0, isSmall ? 1 : 2).join("\n");
}

export interface Asked {
  description: string;
  /** What the person asked to have changed in earlier drafts, oldest first. */
  notes: string[];
  sample?: string;
  points?: string[];
  earlier?: unknown;
}

export function request({ description, notes, sample, points, earlier }: Asked): string {
  return [
    sample &&
      `${fenced("sample", undefined, sample)}\nThe sample only shows what a document looks like. Copy nothing from it.`,
    fenced("job", undefined, description),
    points && `The points: ${JSON.stringify(points)}`,
    earlier && fenced("draft", undefined, JSON.stringify(earlier)),
    notes.length > 0 &&
      `The person asked for these changes to the draft. Make them, and keep the rest.\n${fenced("changes", undefined, notes.join("\n"))}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export const NO_NAMES = "Give each entry a name of one or two words.";

export function sameLevels(title: string): string {
  return `"${title}" says the same for "fully" and "partly". Let "partly" ask for less.`;
}

export function tooFewOptions(field: string): string {
  return `The choice "${field}" needs at least two different options.`;
}
