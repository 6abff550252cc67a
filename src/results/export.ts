// Writes a job's table to a file, or as the body of a response.

import {
  createWriteStream,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { PitwallError } from "../harness/pitwall-error.ts";
import { freeName } from "../policy/file-names.ts";
import { dateIn } from "../runs/date.ts";
import { exportsOf, noteExports } from "../store/exports.ts";
import { hashOf } from "../store/ids.ts";
import { htmlOf, markdownOf } from "../table/formats/markup.ts";
import { outlineOf } from "../table/formats/outline.ts";
import { csvOf, jsonLinesOf } from "../table/formats/text.ts";
import type { Table } from "../table/open-table.ts";
import { type Pages, pagesOf } from "../table/pages.ts";
import type { ResultQuery } from "../table/query.ts";
import { byRank } from "../table/rank.ts";
import type { Entry } from "../table/table.ts";

const FORMATS = ["xlsx", "csv", "jsonl", "html", "md"] as const;

export interface Exported {
  /** The absolute path. */
  file: string;
  rows: number;
  /** If a file that Pitwall did not write was in the way, or one that a person has changed, it now has this path. */
  kept: string | null;
}

/** `isSorted` says that the caller has chosen the order of the rows. Otherwise HTML and Markdown rank them, as a report does. */
export async function* tableAs(
  format: (typeof FORMATS)[number],
  table: Table,
  pages: Pages,
  isSorted = false,
): AsyncGenerator<Uint8Array> {
  if (format === "xlsx") yield await (await import("../table/formats/workbook.ts")).workbookOf(table, pages);
  else if (format === "html" || format === "md") {
    const entries: Entry[] = [];
    for await (const page of pages) entries.push(...page);
    if (!isSorted) entries.sort(byRank(table));
    const outline = outlineOf(table, entries, { date: dateIn(table.job.timezone), remaining: 0 });
    yield Buffer.from(format === "html" ? htmlOf(outline) : markdownOf(outline));
  } else
    for await (const text of format === "csv" ? csvOf(table, pages) : jsonLinesOf(pages))
      yield Buffer.from(text);
}

export async function exportTable(table: Table, to: string, query: ResultQuery): Promise<Exported> {
  const file = resolve(to);
  const format = FORMATS.find((name) => extname(file).toLowerCase() === `.${name}`);
  if (!format)
    throw new PitwallError(
      `Results cannot be written as ${to}. End the name in .xlsx, .csv, .jsonl, .html or .md.`,
    );
  const { database, job } = table;
  const known = await exportsOf(database, job.name);
  const exported: Exported = { file, rows: 0, kept: null };
  async function* counted(): AsyncGenerator<Entry[]> {
    for await (const page of pagesOf(table, query)) {
      exported.rows += page.length;
      yield page;
    }
  }
  const draft = join(dirname(file), `.${basename(file)}.${process.pid}.tmp`);
  try {
    mkdirSync(dirname(file), { recursive: true });
    const isSorted = (query.sort ?? query.order) !== undefined;
    await pipeline(tableAs(format, table, counted(), isSorted), createWriteStream(draft));
    const written = new Map([[file, hashOf(readFileSync(draft))]]);
    if (statSync(file, { throwIfNoEntry: false })?.size && hashOf(readFileSync(file)) !== known.get(file)) {
      exported.kept = freeName(`${file.slice(0, -extname(file).length)}-kept${extname(file)}`, existsSync);
      renameSync(file, exported.kept);
      written.set(exported.kept, "");
    }
    renameSync(draft, file);
    await noteExports(database, job.name, written);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    throw new PitwallError(
      `${to} cannot be written (${code}). If a program has it open, close it. Else choose another path.`,
    );
  }
  return exported;
}
