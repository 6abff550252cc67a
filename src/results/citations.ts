// Leads from a citation to its passage. Only what a run's `quotes` check has passed can be reached. No copy of a cited
// file is stored: it is read from the workspace, and only while it has the very bytes that were checked.
import { readFile, realpath, stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { CitedSource } from "../checks/citations.ts";
import { CHECK_STEP } from "../checks/contract.ts";
import { citedName } from "../documents/citation.ts";
import { plainDocument, type Quote, success } from "../documents/document.ts";
import { tooLarge } from "../documents/limits.ts";
import { documentsIn } from "../documents/read-document.ts";
import { notFound } from "../harness/pitwall-error.ts";
import { textsIn } from "../harness/templates.ts";
import { type JournalEntry, valuesOf } from "../journal/record.ts";
import { placeInWorkspace } from "../policy/workspace.ts";
import { itemResultOf, sortedItems } from "../records/results.ts";
import { readInput } from "../records/run-input.ts";
import type { StoredRun } from "../records/summary.ts";
import { namedRun } from "../runs/result-of.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Sql } from "../store/database.ts";
import { readEntries } from "../store/entries.ts";
import { hashOf } from "../store/ids.ts";
import type { OpenDocument } from "./documents.ts";

export interface Citation {
  /** The run whose check passed it. For the report of a job with items, that is an item's run. */
  run: string;
  /** The id by which the source's documents are asked for. */
  source: string;
  passage: Quote;
}

/** The console asks for a cited file page by page, so the last one's text is kept in memory for this long. */
const REMEMBERED_MS = 60_000;
let remembered: { key: string; documents: ReturnType<typeof documentsIn> } | undefined;

/** Markdown escapes marks and breaks lines, so only letters and figures are compared. */
const bare = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");

/** `quote` and `target` are the two parts of the citation, as it is written. */
export async function findCitation(
  { store }: Runtime,
  id: string,
  { quote, target }: { quote: string; target: string },
): Promise<Citation> {
  const own = await namedRun(store, id);
  const { database } = await store.open();
  const [words, name] = [bare(quote), citedName(target)];
  const items = await sortedItems(database, id, (item) =>
    textsIn(itemResultOf(item).stages).some((text) => bare(text).includes(words)) ? [item] : [],
  );
  for (const run of [own, ...items.flat()]) {
    const alike = (await sourcesOf(database, run))
      .filter((source) => source.name === name)
      .flatMap(({ hash, passages }) => passages.map((each) => ({ ...each, hash })))
      .filter((each) => bare(each.quote) === words);
    const found = alike.findLast((each) => each.quote === quote) ?? alike.at(-1);
    if (found) return { run: run.id, source: found.hash, passage: found.passage };
  }
  throw notFound(
    `This run has no record that code found these words in ${name}. Only a citation that has passed a "quotes" check leads to its passage.`,
  );
}

export async function documentsOfSource(runtime: Runtime, id: string, hash: string): Promise<OpenDocument[]> {
  const run = await namedRun(runtime.store, id);
  const { database } = await runtime.store.open();
  const source = (await sourcesOf(database, run)).findLast((each) => each.hash === hash);
  if (!source) throw notFound(`Run ${id} cites no such source.`);
  const { name, path, table } = source;
  if (table !== undefined) return [{ name, content: success(plainDocument(table)) }];
  if (path === undefined) throw notFound(`${name} holds a key or a password, so it is not shown here.`);

  const { overrides } = await readInput(database, run);
  const { harness } = await runtime.harnesses.today();
  const bytes = await bytesAt(overrides.workspace ?? resolve(runtime.folder, harness.workspace), path);
  if (!bytes || hashOf(bytes) !== hash)
    throw notFound(`${name} has been changed, moved or deleted since it was cited, so it is not shown here.`);
  const key = `${hash} ${name}`;
  if (remembered?.key !== key) {
    remembered = { key, documents: documentsIn(name, bytes) };
    setTimeout(() => {
      if (remembered?.key === key) remembered = undefined;
    }, REMEMBERED_MS).unref();
  }
  const read = await remembered.documents;
  if (!read.ok) return [{ name, content: read }];
  return read.value.documents.map(({ bytes: own, ...document }) => ({
    ...document,
    original: own && (async () => own),
  }));
}

/** Returns the oldest source first. A check's `value` may be a model's answer, but `cited` stands beside that, and only code writes it. */
async function sourcesOf(sql: Sql, run: StoredRun): Promise<CitedSource[]> {
  const sources: CitedSource[] = [];
  for (let revision = 1; revision <= run.revision; revision++) {
    const entries = await readEntries<JournalEntry>(sql, { run: run.id, revision });
    sources.push(
      ...valuesOf<{ cited?: CitedSource[] }>(entries, CHECK_STEP).flatMap(({ cited }) => cited ?? []),
    );
  }
  return sources;
}

async function bytesAt(workspace: string, path: string): Promise<Uint8Array | undefined> {
  const real = await realpath(workspace).catch(() => workspace);
  const placed = placeInWorkspace(real, path);
  if (!placed.ok) return undefined;
  const stats = await stat(placed.absolute).catch(() => undefined);
  return stats?.isFile() && !tooLarge(stats.size) ? readFile(placed.absolute) : undefined;
}
