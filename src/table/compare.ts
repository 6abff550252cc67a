// Results are compared when their table is first read, and not while the job runs. So a result from before `same` was
// written or changed is treated like any other, and a job whose table nobody reads pays nothing.
import type { Item } from "../documents/item.ts";
import type { Job } from "../harness/harness.ts";
import { render, TemplateError } from "../harness/templates.ts";
import { runOfRow } from "../records/results.ts";
import { type RunInput, readInput, readItem } from "../records/run-input.ts";
import type { StoredRun } from "../records/summary.ts";
import { variablesOf } from "../stages/work.ts";
import type { Database } from "../store/database.ts";
import { type Compared, rowsWithSigns, setCompared, setSigns } from "../store/duplicates.ts";
import { hashOf } from "../store/ids.ts";
import { type Listed, rowsNotYet } from "../store/results.ts";
import { findRun } from "../store/runs.ts";
import { areAlike, signsOf, type Wording, wordingOf } from "./wording.ts";

/** With another number here, every stored result is compared again. */
const METHOD = 1;
const PAGE = 100;
const MOST_KEPT = 3 * PAGE;

/** Compares each result that is new, or has changed, with the job's other results. */
export async function compareResults(database: Database, job: Job): Promise<void> {
  const method = hashOf(`${METHOD} ${job.same?.text ?? ""}`).slice(0, 8);
  const kept = new Map<string, Wording | undefined>();
  async function wordingOfRow({ run: id }: Listed): Promise<Wording | undefined> {
    const run = kept.has(id) ? undefined : await findRun(database, id);
    const item = run && (await readItem(database, run));
    if (item) kept.set(id, wordingOf(item));
    return kept.get(id);
  }

  // A job that is running adds rows all the time. Those that come after the last full page wait for the next reader.
  for (let count = PAGE; count === PAGE; ) {
    const rows = await rowsNotYet(database, "compared", job.name, method, PAGE);
    count = rows.length;
    if (count === 0) return;
    if (kept.size > MOST_KEPT) kept.clear();
    const page: (Compared & { signs: number[] })[] = [];
    for (const row of rows) {
      const run = await runOfRow(database, row);
      const input = await readInput(database, run);
      const wording = input.kind === "item" ? wordingOf(input.item) : undefined;
      kept.set(row.run, wording);
      page.push({
        ...{ row, key: run.summary.subject?.key ?? null, alike: [] },
        same: input.kind === "item" && row.doneIn > 0 ? await sameOf(job, run, input) : null,
        layout: layoutOf(run.summary.subject?.fields ?? {}),
        signs: wording ? signsOf(wording, job.name) : [],
      });
    }
    // Signs are stored before they are looked up. So of two processes that compare at once, one sees the other's items.
    await database.transaction(async (sql) => {
      for (const { row, signs } of page) await setSigns(sql, row.origin, signs);
    });
    for (const { row, signs, alike } of page) {
      const own = kept.get(row.run);
      if (!own) continue;
      for (const other of await rowsWithSigns(database, row, signs)) {
        const theirs = await wordingOfRow(other);
        if (theirs && areAlike(own, theirs)) alike.push(other.origin);
      }
    }
    await database.transaction((sql) => setCompared(sql, method, page));
  }
}

/** Returns a hash of what `same` gives for a result, or null if that says nothing of the item. */
async function sameOf(
  job: Job,
  run: StoredRun,
  { item, input, date }: RunInput<"item">,
): Promise<string | null> {
  if (!job.same) return null;
  const { progress, changed = [] } = run.summary;
  const printed: string[] = [];
  const variables = variablesOf({ job, run: run.id, date, item, input, progress, changed });
  const text = await render(job.same, variables, (value) => {
    printed.push(value);
    return value;
  }).catch((error) => {
    // A result has no such value if its stage was skipped, or if it is older than the field.
    if (error instanceof TemplateError) return "";
    throw error;
  });
  const plain = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Cf}]/gu, "");
  const areAllNil = printed.length > 0 && printed.every((value) => value.trim() === "");
  return plain === "" || areAllNil ? null : hashOf(JSON.stringify([job.name, plain]));
}

function layoutOf(cells: Item["fields"]): string | null {
  const names = Object.keys(cells);
  return names.length > 0 ? hashOf(JSON.stringify(names)).slice(0, 12) : null;
}
