// The run of a job with items takes the runs of those items. This file has the table that joins the two.
import { type Sql, textsOf } from "./database.ts";
import { type Run, selectRuns } from "./runs.ts";

/** Returns the items of a job's run that are neither done nor cancelled. */
export function openItemsOf<S>(sql: Sql, run: string): Promise<Run<S>[]> {
  const own = "id IN (SELECT item FROM run_items WHERE run_items.run = ?)";
  return selectRuns(sql, `WHERE ${own} AND status NOT IN ('done', 'cancelled')`, run);
}

/** Yields all items of a job's run. They are read a page at a time, so only what the caller keeps stays in memory. */
export async function* eachItemOf<S>(sql: Sql, run: string): AsyncGenerator<Run<S>> {
  const page = "SELECT item FROM run_items WHERE run_items.run = ? AND item > ? ORDER BY item LIMIT 200";
  for (let after: string | undefined = ""; after !== undefined; ) {
    const items: Run<S>[] = await selectRuns(sql, `WHERE id IN (${page}) ORDER BY id`, run, after);
    yield* items;
    after = items.at(-1)?.id;
  }
}

/** Returns how many items a job's run has taken, and the run of the first. */
export async function countItems(sql: Sql, run: string): Promise<{ count: number; first: string | null }> {
  const statement = "SELECT COUNT(*) AS count, MIN(item) AS first FROM run_items WHERE run = ?";
  const [row] = await sql.query<{ count: number; first: string | null }>(statement, run);
  return row ?? { count: 0, first: null };
}

export function itemIdsOf(sql: Sql, run: string): Promise<string[]> {
  return textsOf(sql, "SELECT item FROM run_items WHERE run = ?", run);
}

/** Returns the job's runs that took an item. There are several if it failed or was interrupted in one. */
export function takersOf(sql: Sql, item: string): Promise<string[]> {
  return textsOf(sql, "SELECT run FROM run_items WHERE item = ?", item);
}

export async function addItem(sql: Sql, run: string, item: string): Promise<void> {
  await sql.query("INSERT INTO run_items (run, item) VALUES (?, ?) ON CONFLICT DO NOTHING", run, item);
}
