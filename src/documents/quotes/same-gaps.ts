import { type Folded, type Gap, WORD_CHARACTER } from "./fold.ts";

const WORD = new RegExp(`^${WORD_CHARACTER}{2}$`, "u");

/** Whether a quote, whose characters stand in the source from `start`, also parts and joins them alike. */
function sameGaps(source: Folded, quote: Folded, start: number): boolean {
  // A minus that the quote leaves off is a cut, which is found with the other cuts.
  if (quote.gaps[0] === "sign" && source.gaps[start] !== "sign") return false;
  for (let at = 1; at < quote.key.length; at++) {
    const [theirs = "none", ours = "none"] = [source.gaps[start + at], quote.gaps[at]];
    if (theirs !== ours && !alike(theirs, ours, quote, at) && !alike(ours, theirs, quote, at)) return false;
  }
  return true;
}

function alike(one: Gap, other: Gap, quote: Folded, at: number): boolean {
  switch (one) {
    case "none":
      return other === "wrap" || (["space", "break", "ornament"].includes(other) && !spaceMatters(quote, at));
    case "space":
    case "break":
      return other === "break" || other === "ornament";
    case "hyphen":
    case "wrap":
      return other === "wrap" || other === "dash";
    case "ornament":
      // Between figures, a dash makes a range.
      return other === "dash" && !/^\p{Nd}{2}$/u.test(quote.key.slice(at - 1, at + 1));
    default:
      return false;
  }
}

/** Space around punctuation comes and goes in extraction. In a word or a figure it changes the sense. */
function spaceMatters({ key, gaps }: Folded, at: number): boolean {
  const before = key.slice(Math.max(at - 2, 0), at);
  const after = key.slice(at, at + 2);
  return (
    WORD.test(key.slice(at - 1, at + 1)) ||
    (/\p{Nd}[,:']$|\.$/u.test(before) && /^\p{Nd}/u.test(after)) ||
    (/\p{Nd}$/u.test(before) && /^[.,]\p{Nd}/u.test(after) && gaps[at + 1] === "none")
  );
}

/** Yields each place in the source's key at which the quote stands. */
export function* occurrences(
  source: Folded,
  quote: Folded,
  from = 0,
  to: number = source.key.length,
): Generator<number> {
  const key = source.key.slice(0, to);
  for (let at = key.indexOf(quote.key, from); at >= 0; at = key.indexOf(quote.key, at + 1)) {
    if (sameGaps(source, quote, at)) yield at;
  }
}
