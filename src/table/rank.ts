import { isVerdict, verdictChoices } from "./columns.ts";
import type { Table } from "./open-table.ts";
import type { Entry } from "./table.ts";

/** Puts the best result first. The verdict counts before the total, since an item that misses a must-have may have a high total. */
export function byRank({ job, columns }: Table): (a: Entry, b: Entry) => number {
  // A choice that is read from a document, such as its kind, ranks nothing.
  const isRead = columns.some((column) => column.source === "field" && isVerdict(job, column));
  const verdicts = isRead ? [] : verdictChoices(job);
  const placeOf = ({ row }: Entry): number => {
    const place = verdicts.indexOf(row.verdict ?? "");
    return place >= 0 ? place : verdicts.length + Number(row.status !== "done");
  };
  return (a, b) => placeOf(a) - placeOf(b) || (b.row.total ?? 0) - (a.row.total ?? 0);
}
