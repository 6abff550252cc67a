// Why a person should look at a result before they rely on it. Every format marks the same things in the same words.

import { WITHHELD } from "../records/withheld.ts";
import type { ResultRow } from "./table.ts";

export interface Doubt {
  /** A word or two, for a narrow column. */
  mark: string;
  text: string;
}

const UNFINISHED: Partial<Record<ResultRow["status"], string>> = {
  waiting: "It waits for a person.",
  cancelled: "It was cancelled.",
};

export function doubtsOf(row: ResultRow): Doubt[] {
  const { status, error, findings, duplicates, ambiguous, gaps, outdated, superseded } = row;
  const doubts: [mark: string, texts: (string | false)[]][] = [
    [status, [status !== "done" && (error ?? UNFINISHED[status] ?? "It has not ended.")]],
    ["blind check", [row.withheld && WITHHELD]],
    ["disputed", findings],
    ["duplicate", [duplicates.length > 0 && `It seems to be the same as ${duplicates.join(", ")}.`]],
    ["ambiguous", ambiguous.map((path) => `The item's spelling of ${path} has two meanings.`)],
    ["degraded", gaps],
    ["outdated", [outdated && "It was made with an older rubric, schema or fields."]],
    ["superseded", [superseded && "A later version of this item has been taken."]],
  ];
  return doubts.flatMap(([mark, texts]) => texts.flatMap((text) => (text === false ? [] : { mark, text })));
}

export function marksOf(row: ResultRow): string {
  return [...new Set(doubtsOf(row).map(({ mark }) => mark))].join(", ");
}
