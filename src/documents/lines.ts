import { type Attempt, type Document, failure, type Quote, quoteAt, success } from "./document.ts";
import { blockStarts, blocksAround } from "./quotes/blocks.ts";
import { EVIDENCE_RULE, isEvidence } from "./quotes/evidence.ts";
import { fold } from "./quotes/fold.ts";
import { withNegation } from "./quotes/negation.ts";
import { passageWeigher, TOO_SHORT } from "./quotes/weigh-passage.ts";

/** The number of the last line that has text. */
export function lineCount(document: Document): number {
  return linesOf(document).length;
}

/** One line as a quote. A problem is addressed to the model. */
export function quoteLine(document: Document, line: number): Attempt<Quote> {
  const lines = linesOf(document);
  const text = lines[line - 1];
  if (text === undefined) return failure(`There is no line ${line}. Cite a line from 1 to ${lines.length}.`);
  if (text.trim() === "")
    return failure(`Line ${line} is empty. Cite a line by the number shown before its text.`);
  // The number of a list item or a heading is no figure.
  const hasWords = isEvidence(fold(text.replace(/^[\s#]*\d{1,2}[.)]\s/, "")));
  const from = lines.slice(0, line - 1).reduce((offset, { length }) => offset + length + 1, 0);
  const span = { from, to: from + text.length };
  const problem = passageWeigher(document)(span, hasWords);
  const { text: shown } = quoteAt(document, line, text);
  if (problem === TOO_SHORT)
    return failure(
      `Line ${line} ("${shown}") is too short to be evidence. ${EVIDENCE_RULE} Cite a line that states the fact.`,
    );
  if (problem) return failure(`Line ${line} ("${shown}") is refused. ${problem}`);
  // A sentence that is wrapped may have its "not" on the line before.
  const kept = withNegation(
    document.text,
    span,
    blocksAround(blockStarts(document), document.text.length, span),
  );
  const first = line - (document.text.slice(kept.from, from).match(/\n/g) ?? []).length;
  return success(quoteAt(document, first, document.text.slice(kept.from, span.to)));
}

function linesOf({ text }: Document): string[] {
  const content = text.trimEnd();
  return content === "" ? [] : content.split("\n");
}
