// The orders in which a job's results can be listed. An order is a list of stretches, such as one for each verdict.
// Each row is in exactly one stretch, and an index gives each stretch's rows in order, so no listing sorts the table.
import type { SqlValue } from "./database.ts";
import { IS_SHOWN, NO_TOTAL } from "./results.ts";

export const SORTS = ["date", "item", "total", "verdict", "decision"] as const;

/** A condition on the table `results`, with the values for its question marks. */
export type Test = [condition: string, ...values: SqlValue[]];

type Direction = "asc" | "desc";

export interface Ordering {
  /** `cell` names a column of values. */
  sort: (typeof SORTS)[number] | { cell: string };
  order?: Direction;
  /** The job's verdicts, the best first. */
  verdicts: string[];
}

export interface Stretch {
  /** The tables to read, if `results` alone will not do. */
  from?: string;
  holds: Test;
  /** The columns by which its rows are ordered. No two rows have the same values in all of them. */
  keys: string[];
  direction: Direction;
}

const BY_TOTAL = ["total", "run"];

export function stretchesOf(job: string, { sort, order, verdicts }: Ordering): Stretch[] {
  if (typeof sort === "object") return byCell(job, sort.cell, order ?? "asc");
  const usual = usualStretches(sort, verdicts);
  const usualOrder = sort === "date" || sort === "total" ? "desc" : "asc";
  return (order ?? usualOrder) === usualOrder ? usual : reversed(usual);
}

export function reversed(stretches: Stretch[]): Stretch[] {
  return stretches
    .toReversed()
    .map((stretch) => ({ ...stretch, direction: stretch.direction === "asc" ? "desc" : "asc" }));
}

const falling = (holds: Test, keys = ["run"]): Stretch => ({ holds, keys, direction: "desc" });

function usualStretches(sort: (typeof SORTS)[number], verdicts: string[]): Stretch[] {
  const known = [...new Set(verdicts)];
  const isOther = (column: string): string =>
    `${column} > '' AND ${column} NOT IN (${["''", ...known.map(() => "?")]})`;
  switch (sort) {
    case "date":
      return [falling(["TRUE"])];
    case "item":
      return [{ holds: ["TRUE"], keys: ["folded", "run"], direction: "asc" }];
    case "total":
      return [
        falling([`total > ? AND ${IS_SHOWN}`, NO_TOTAL], BY_TOTAL),
        falling([`NOT (total > ? AND ${IS_SHOWN})`, NO_TOTAL]),
      ];
    case "verdict":
      return [
        ...known.map((verdict) => falling([`verdict = ? AND ${IS_SHOWN}`, verdict], BY_TOTAL)),
        falling([`${isOther("verdict")} AND ${IS_SHOWN}`, ...known], ["verdict", ...BY_TOTAL]),
        falling([`verdict = '' AND total > ? AND ${IS_SHOWN}`, NO_TOTAL], BY_TOTAL),
        falling([`NOT ((verdict > '' OR total > ?) AND ${IS_SHOWN})`, NO_TOTAL]),
      ];
    case "decision":
      return [
        ...known.map((verdict) => falling(["decision = ?", verdict])),
        { holds: [isOther("decision"), ...known], keys: ["decision", "run"], direction: "asc" },
        falling(["decision = ''"]),
      ];
  }
}

/** Holds for a row that shows a value in this column, for which the condition on the table `cells` holds too. */
export function hasCell(name: string, [condition, ...values]: Test = ["TRUE"]): Test {
  const cell = `SELECT 1 FROM cells own WHERE own.origin = results.origin AND own.name = ? AND ${condition}`;
  return [`(${IS_SHOWN} AND EXISTS (${cell}))`, name, ...values];
}

export function not([condition, ...values]: Test): Test {
  return [`NOT (${condition})`, ...values];
}

/** As in a spreadsheet, the rows without a value come last in either direction. */
function byCell(job: string, name: string, direction: Direction): Stretch[] {
  return [
    {
      // SQLite takes the tables of a cross join in the order given, which is the one that needs no sorting.
      from: "cells CROSS JOIN results",
      holds: [
        `cells.job = ? AND cells.name = ? AND results.origin = cells.origin AND ${IS_SHOWN}`,
        job,
        name,
      ],
      keys: ["cells.place", "cells.origin"],
      direction,
    },
    falling(not(hasCell(name))),
  ];
}
