// Lists a job's results from a place onwards. A page goes on from the last row of the one before, so its cost does not
// grow with the table, unless few rows pass its filters.
import type { Sql, SqlValue } from "./database.ts";
import { hashOf } from "./ids.ts";
import { type Ordering, reversed, type Stretch, stretchesOf, type Test } from "./result-order.ts";
import { LISTED, type Listed, type ListedRow, listed } from "./results.ts";

export interface Selection extends Ordering {
  job: string;
  tests: Test[];
}

/** Where a row stands in an order: the number of its stretch, and its values of that stretch's keys. */
export type Place = [stretch: number, ...keys: SqlValue[]];

export interface Placed {
  row: Listed;
  place: Place;
}

/** Returns up to `limit` rows that follow the place, or that open the listing. */
export function rowsAfter(
  sql: Sql,
  selection: Selection,
  place: Place | undefined,
  limit: number,
): Promise<Placed[]> {
  return walk(sql, selection, stretchesOf(selection.job, selection), place, limit);
}

/** Returns up to `limit` rows that come before the place, the nearest first. */
export async function rowsBefore(
  sql: Sql,
  selection: Selection,
  place: Place,
  limit: number,
): Promise<Placed[]> {
  const stretches = reversed(stretchesOf(selection.job, selection));
  const mirrored = ([stretch, ...keys]: Place): Place => [stretches.length - 1 - stretch, ...keys];
  const found = await walk(sql, selection, stretches, mirrored(place), limit);
  return found.map(({ row, place }) => ({ row, place: mirrored(place) }));
}

/** A row has a place even if the filters leave it out, as they do once it is decided in a view of the undecided. */
export async function placeOf(sql: Sql, selection: Selection, origin: string): Promise<Place | undefined> {
  const own = { ...selection, tests: [["results.origin = ?", origin] satisfies Test] };
  return (await rowsAfter(sql, own, undefined, 1))[0]?.place;
}

async function walk(
  sql: Sql,
  { job, tests: filters }: Selection,
  stretches: Stretch[],
  [first, ...last]: Place = [0],
  limit: number,
): Promise<Placed[]> {
  const found: Placed[] = [];
  for (const [number, { from = "results", holds, keys, direction }] of stretches.entries()) {
    if (number < first || found.length >= limit) continue;
    const tests: Test[] = [["results.job = ?", job], holds, ...filters];
    if (number === first && last.length > 0)
      tests.push([`(${keys}) ${direction === "desc" ? "<" : ">"} (${keys.map(() => "?")})`, ...last]);
    const rows = await sql.query<ListedRow & Record<`key${number}`, SqlValue>>(
      `SELECT ${LISTED}, ${keys.map((key, at) => `${key} AS key${at}`)} FROM ${from}
       WHERE ${tests.map(([condition]) => `(${condition})`).join(" AND ")}
       ORDER BY ${keys.map((key) => `${key} ${direction}`)} LIMIT ?`,
      ...tests.flatMap(([, ...values]) => values),
      limit - found.length,
    );
    for (const row of rows)
      found.push({ row: listed(row), place: [number, ...keys.map((_, at) => row[`key${at}`] ?? null)] });
  }
  return found;
}

/** A cursor is good only for the order in which it was made. */
function signOf(selection: Selection): string {
  return hashOf(JSON.stringify(stretchesOf(selection.job, selection))).slice(0, 6);
}

export function cursorOf(selection: Selection, place: Place): string {
  return Buffer.from(JSON.stringify([signOf(selection), ...place])).toString("base64url");
}

/** Returns nothing for a text that is no cursor of this order. */
export function placeIn(selection: Selection, cursor: string): Place | undefined {
  try {
    const [sign, number, ...values] = JSON.parse(Buffer.from(cursor, "base64url").toString());
    const keys = Number.isInteger(number) ? stretchesOf(selection.job, selection)[number]?.keys : undefined;
    const fits = (key: string, at: number): boolean =>
      typeof values[at] === (key === "total" ? "number" : "string");
    const isOwn = sign === signOf(selection) && keys?.length === values.length && keys?.every(fits);
    return isOwn ? [number, ...values] : undefined;
  } catch {
    return undefined;
  }
}
