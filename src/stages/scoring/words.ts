// This file holds all that a model is told when each criterion is asked about on its own. A few words can change a
// small model's answers, so measure any change here with bench/labelled.
import { fenced } from "../../agent/words.ts";
import type { Scorecard } from "../../checks/scorecard.ts";
import type { Criterion, Rubric } from "../../harness/harness.ts";

export const [YES, NO] = ["yes", "no"];
export const LETTERS = [..."ABCDEFGHIJ"];

/** This system prompt replaces the briefing, which would bias the model one way or the other. */
export const GO_BY_THE_TEXT = "You judge documents against criteria. Go only by what the text says.";

function heading({ title, wording }: Criterion): string {
  return [`Criterion: ${title}`, wording.about].filter(Boolean).join("\n");
}

function lettered({ wording }: Criterion): string {
  const options = wording.levels.map((text, index) => `${LETTERS[index]}. ${text}`);
  return [...options, "Which fits? Answer with one letter."].join("\n");
}

export function whichLevel(criterion: Criterion): string {
  return `${heading(criterion)}\n${lettered(criterion)}`;
}

export function whichSentence(criterion: Criterion): string {
  const { about, levels } = criterion.wording;
  return [
    heading(criterion),
    ...(about ? [] : levels.map((text) => `- ${text}`)),
    "Quote the sentence of the item that is the best evidence for this criterion.",
  ].join("\n");
}

export function passages(texts: string[]): string {
  return `Text:\n${texts.map((text) => `"${text}"`).join("\n")}`;
}

function subject({ title, wording }: Criterion): string {
  return `Criterion: ${wording.about || title}`;
}

export function whichLevelAlone(criterion: Criterion): string {
  return `${subject(criterion)}\n${lettered(criterion)}`;
}

export function doesItShow(criterion: Criterion, level: string): string {
  return `${subject(criterion)}\nDoes the text explicitly show this: "${level}"? Answer yes or no.`;
}

export function scoreOne({ id, title, text }: Criterion, guide: string): string {
  return `${fenced("criterion", id, `## ${title}\n${text}`)}\nScore this criterion alone. ${guide}`;
}

export function writeNotes(notes: Rubric["notes"]): string {
  const asked = Object.entries(notes).map(([name, text]) => `- ${name}: ${text}`);
  const shape = Object.keys(notes).map((name) => `"${name}": ["…"]`);
  return `Write these notes on the item, briefly. Leave a list empty if there is nothing to say.\n${asked.join("\n")}\nReply with JSON alone: {${shape.join(", ")}}`;
}

export const NOTES_UNREAD = "Your notes were cut off, or were not one valid JSON object. Be shorter.";

export function withObjections(task: string, objections: string[]): string {
  if (objections.length === 0) return task;
  return `${task}\n\nYour earlier answer met these objections. Weigh them.\n${fenced("findings", undefined, objections.join("\n"))}`;
}

/** Formats a scorecard without the unchosen levels or JSON's punctuation, since each token takes time to read. */
export function scorecard({ scores, notes }: Scorecard): string {
  const scored = Object.values(scores).map(({ title, score, reason, quotes }) =>
    [`- ${title}: ${score} (${reason})`, ...quotes.map(({ text }) => `  "${text}"`)].join("\n"),
  );
  const noted = Object.entries(notes).map(([name, texts]) => `- ${name}: ${texts.join(" ") || "none"}`);
  return [...scored, ...noted].join("\n");
}

export const NOW_REVIEW = "The scoring is done. Your task now is another:";
export const IS_ANYTHING_WRONG = "Is one of these scores clearly wrong? Answer yes or no.";
