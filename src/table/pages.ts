// Reads a table a page at a time, and finds the rows next to one.
import { PitwallError } from "../harness/pitwall-error.ts";
import { requireRun, runOfRow } from "../records/results.ts";
import { hasDecision, hasStatus } from "../store/result-filters.ts";
import {
  cursorOf,
  type Place,
  type Placed,
  placeIn,
  placeOf,
  rowsAfter,
  rowsBefore,
  type Selection,
} from "../store/result-pages.ts";
import { nameIn } from "./names.ts";
import type { Table } from "./open-table.ts";
import { type ResultQuery, selectionOf } from "./query.ts";
import { type Entry, entryOf } from "./table.ts";

export const LONGEST_PAGE = 500;

export type Pages = AsyncIterable<Entry[]> | Entry[][];

export interface Page {
  entries: Entry[];
  next: string | null;
  /** The `after` of the page before, which is empty if that is the first. The first page has null. */
  previous: string | null;
}

export async function pageOf(table: Table, query: ResultQuery & { limit: number }): Promise<Page> {
  const { database } = table;
  const selection = await selectionOf(table, query);
  const start = startOf(selection, query);
  const found = await rowsAfter(database, selection, start, query.limit + 1);
  const { entries, next } = await filled(table, selection, found, query.limit);
  if (!start) return { entries, next, previous: null };
  const before = (await rowsBefore(database, selection, found[0]?.place ?? start, query.limit + 1))[
    query.limit
  ];
  return { entries, next, previous: before ? cursorOf(selection, before.place) : "" };
}

/** Yields all rows that match, or the first `limit` of them, a page at a time. */
export async function* pagesOf(table: Table, query: ResultQuery = {}): AsyncGenerator<Entry[]> {
  const selection = await selectionOf(table, query);
  let start = startOf(selection, query);
  for (let left = query.limit ?? Number.POSITIVE_INFINITY; left > 0; left -= LONGEST_PAGE) {
    const limit = Math.min(left, LONGEST_PAGE);
    const found = await rowsAfter(table.database, selection, start, limit + 1);
    const { entries, next } = await filled(table, selection, found, limit);
    yield entries;
    if (next === null) return;
    start = found[limit - 1]?.place;
  }
}

function startOf(selection: Selection, { after }: ResultQuery): Place | undefined {
  const start = after ? placeIn(selection, after) : undefined;
  if (after && !start) throw new PitwallError('"after" must be the "next" of a page with the same sort.');
  return start;
}

/** `found` has one row more than the page if there is a next page. */
async function filled(
  table: Table,
  selection: Selection,
  found: Placed[],
  limit: number,
): Promise<Omit<Page, "previous">> {
  const entries: Entry[] = [];
  for (const { row } of found.slice(0, limit))
    entries.push(await entryOf(table, await runOfRow(table.database, row), row));
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { entries, next: last ? cursorOf(selection, last.place) : null };
}

export interface Neighbour {
  run: string;
  name: string | null;
}

export interface Neighbours {
  previous: Neighbour | null;
  next: Neighbour | null;
  /** The next result that is done and has no decision. After the last one, it is the first. */
  undecided: Neighbour | null;
}

/** Returns the rows around the item whose first run was `origin`, among those that match. */
export async function neighboursOf(table: Table, query: ResultQuery, origin: string): Promise<Neighbours> {
  const { database, job } = table;
  const selection = await selectionOf(table, query);
  const place = await placeOf(database, selection, origin);
  async function first(found: Placed[]): Promise<Neighbour | null> {
    const run = found.find(({ row }) => row.origin !== origin)?.row.run;
    const subject = run === undefined ? undefined : (await requireRun(database, run)).summary.subject;
    return run === undefined ? null : { run, name: subject ? nameIn(job, subject) : null };
  }
  const open = { ...selection, tests: [...selection.tests, hasDecision(""), hasStatus("done")] };
  return {
    previous: place ? await first(await rowsBefore(database, selection, place, 1)) : null,
    next: await first(await rowsAfter(database, selection, place, 1)),
    undecided:
      (await first(await rowsAfter(database, open, place, 1))) ??
      (await first(await rowsAfter(database, open, undefined, 1))),
  };
}
