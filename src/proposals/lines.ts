// This file works on a change line by line: it joins two people's changes, and keeps a file's own line ends.
import { diffArrays } from "diff";
import { bomOf, lineEndOf, plain } from "../tools/files/rewrite.ts";

/** Past this, to find the smallest difference takes seconds, so the whole text counts as changed. */
const MOST_CHANGED_LINES = 2000;

/** The lines from `start` up to `end` give way to `lines`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

const linesOf = (text: string): string[] => text.match(/[^\r\n]*(\r\n?|\n)|[^\r\n]+/g) ?? [];

function hunksOf(before: string, after: string): Hunk[] {
  const [old, lines] = [linesOf(before), linesOf(after)];
  const parts = diffArrays(old, lines, { maxEditLength: MOST_CHANGED_LINES });
  if (!parts) return [{ start: 0, end: old.length, lines }];
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const end = added ? at : at + value.length;
    if (added || removed) {
      if (hunks.at(-1)?.end !== at) hunks.push({ start: at, end, lines: [] });
      const hunk = hunks.at(-1) as Hunk;
      hunk.end = end;
      if (added) hunk.lines = value;
    }
    at = end;
  }
  return hunks;
}

function applied(text: string, hunks: Hunk[]): string {
  const lines = linesOf(text);
  for (const { start, end, lines: next } of hunks.toSorted((a, b) => b.start - a.start))
    lines.splice(start, end - start, next.join(""));
  return lines.join("");
}

/** Returns `text`, which has plain line ends, with the BOM and line ends of `file`. An unchanged line keeps its bytes. */
export function inMannerOf(file: string, text: string): string {
  const [bom, lineEnd] = [bomOf(file), lineEndOf(file) ?? "\n"];
  const hunks = hunksOf(plain(file), text).map((hunk) => ({
    ...hunk,
    lines: hunk.lines.map((line) => line.replace("\n", lineEnd)),
  }));
  return bom + applied(file.slice(bom.length), hunks);
}

/** Returns a text with both sides' changes to `base`, or undefined if they changed the same place differently. */
export function merged(base: string, mine: string, theirs: string): string | undefined {
  const others = hunksOf(base, theirs);
  const made = new Set(others.map((hunk) => JSON.stringify(hunk)));
  const own = hunksOf(base, mine).filter((hunk) => !made.has(JSON.stringify(hunk)));
  const clash = (a: Hunk, b: Hunk): boolean => a.start === b.start || (a.start < b.end && b.start < a.end);
  // A last line without a line end would run into whatever the other side added after it.
  const runsOn = (a: Hunk, b: Hunk): boolean => a.end === b.start && a.lines.at(-1)?.endsWith("\n") === false;
  const isTorn = own.some((a) => others.some((b) => clash(a, b) || runsOn(a, b) || runsOn(b, a)));
  return isTorn ? undefined : applied(base, [...own, ...others]);
}
