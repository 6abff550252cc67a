// A long item is scored part by part, only to gather the evidence. Its own scores are then given from that evidence.

import { fitTokens } from "../../agent/fit-tokens.ts";
import type { Scorecard } from "../../checks/scorecard.ts";
import type { Document, Quote } from "../../documents/document.ts";
import type { Scope } from "../../journal/scope.ts";
import { estimateTokens } from "../../models/tokens.ts";
import { leaveMark } from "../../tools/marks.ts";
import { readParts } from "../long/parts.ts";
import { passagesAround, type View } from "../long/passages.ts";
import type { InParts } from "../long/room.ts";
import * as words from "../words.ts";

export async function gatherEvidence(
  scope: Scope,
  document: Document,
  { parts, room }: InParts,
  scorePart: (scope: Scope, view: View) => Promise<Scorecard>,
): Promise<View> {
  const cards = await readParts(scope, parts, (inner, part, number) =>
    scorePart(inner, { spans: [part], note: words.onePart(number, parts.length) }),
  );
  const all = new Set(
    cards.flatMap(({ notes }) =>
      Object.entries(notes).flatMap(([name, texts]) => texts.map((text) => `- ${name}: ${text}`)),
    ),
  );
  const written = [...all].join("\n");
  const notes = fitTokens(written, room / 3);
  const { spans, left } = passagesAround(document, strongestFirst(cards), room - estimateTokens(notes));
  if (left > 0 || notes !== written) {
    const text = `The item's parts gave more evidence than the model's window holds. The scores rest on the strongest of it${left > 0 ? `, without ${left} weaker ${left === 1 ? "passage" : "passages"}` : ""}.`;
    await leaveMark(scope, { kind: "gap", text });
  }
  return { spans, note: words.gathered(parts.length, notes) };
}

/** The criteria take turns, so that one with many quotes cannot crowd out another. */
export function strongestFirst(cards: Scorecard[]): Quote[] {
  const ranked = Object.keys(cards[0]?.scores ?? {}).flatMap((id) =>
    cards
      .flatMap(({ scores }) => scores[id] ?? [])
      .sort((a, b) => b.score - a.score)
      .flatMap(({ quotes }) => quotes)
      .map((quote, rank) => ({ quote, rank })),
  );
  return ranked.sort((a, b) => a.rank - b.rank).map(({ quote }) => quote);
}
