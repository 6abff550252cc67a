// This file holds all that a model is told when it drafts a job. The texts are short, for the sake of a small model.
import { fenced } from "../agent/words.ts";

export const OUTLINING = `A person describes a job that is done on one document at a time. Say what kind of job it is.
item: what one document is, in one or two words.
kind:
- "score" if the job judges how good or how suitable each document is
- "extract" if it copies facts out of each document, such as names, dates and amounts
- "sort" if it puts each document in a category
name: a name for the job, in one or two words.`;

const SCORING = `Write a rubric for the person's job. Give one criterion for each thing that the person cares about, and add none of your own.
title: two or three words.
fully: what a document says if it meets the criterion fully, in under 15 words. Name something that can be quoted, such as "names the tools used and a result". Never write only "good" or "excellent".
partly: what a document says if it meets the criterion only in part, in under 15 words.
verdicts: one word each for the best, the middling and the worst documents. Use the person's words if there are any.`;

const EXTRACTING = `List the values that the person's job copies from each document. Give one field for each value that the person asks for, and add none of your own.
name: one or two words.
description: which value is meant, in under 10 words. Copy no value from the sample.
type: "date" for a calendar date, "number" for an amount or a count, "boolean" for yes or no, and "text" for all else, such as a name or a reference number.`;

const SORTING = `List the labels that the person's job gives each document. A label is one question, such as "topic", and its options are the possible answers, of which a document gets exactly one. Use the person's own labels and options, and add no label of your own.
name: one or two words.
meaning: when the option applies, in under 12 words.`;

/** For each kind of job, what every model is told, and what only a large one is. */
const DETAILING = {
  score: [SCORING, "essential: true only if the person says that a document fails without this."],
  extract: [
    EXTRACTING,
    "lists: only for values that repeat as rows in one document, such as an invoice's lines. Usually there are none.",
  ],
  sort: [SORTING, 'Add the option "other" where a document could fit none.'],
};

export function detailing(kind: keyof typeof DETAILING, isSmall: boolean): string {
  return DETAILING[kind].slice(0, isSmall ? 1 : 2).join("\n");
}

export interface Asked {
  description: string;
  /** What the person asked to have changed in earlier drafts, oldest first. */
  notes: string[];
  sample?: string;
  earlier?: unknown;
}

export function request({ description, notes, sample, earlier }: Asked): string {
  return [
    sample && `${fenced("sample", undefined, sample)}\nThe sample only shows what a document looks like.`,
    fenced("job", undefined, description),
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

export function tooFewOptions(label: string): string {
  return `The label "${label}" needs at least two different options.`;
}
