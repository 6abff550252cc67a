// Turns what a caller asks of a table into the order and the filters that the store lists its rows by.

import { PitwallError } from "../harness/pitwall-error.ts";
import { suggest } from "../harness/problems.ts";
import * as filters from "../store/result-filters.ts";
import { SORTS, type Test } from "../store/result-order.ts";
import type { Selection } from "../store/result-pages.ts";
import { fold } from "../store/results.ts";
import type { Status } from "../store/runs.ts";
import { type Column, choiceAmong, hasRubric, verdictChoices } from "./columns.ts";
import { indexResults, KINDS, placeOfValue, wordsOf } from "./index-results.ts";
import type { Table } from "./open-table.ts";

const MOST_WORDS = 20;
const LONGEST_FILTER = 1000;
/** This before a name says that it is a column's, and not one of the sorts. */
const OF_VALUES = "values.";

export interface ResultQuery {
  /** One of the sorts, or a column's name. A column that is named like a sort is written as in "values.date". */
  sort?: (typeof SORTS)[number] | (string & {});
  order?: "asc" | "desc";
  verdict?: string;
  /** An empty one finds those that nobody has decided. */
  decision?: string;
  status?: Status;
  /** In a job with `trust`: only the results that are sure, or only those that are not. */
  sure?: boolean;
  /** Words that must all be in an item's name or its text, in any order and any case. */
  search?: string;
  /**
   * A condition for each of some columns, or for `total`: a choice, a part of a text, or a number or a date, which may
   * be a range as in "3..5" or "100..". An empty one finds the results without a value.
   */
  where?: Record<string, string>;
  limit?: number;
  /** The `next` of the page before. */
  after?: string;
}

/** Indexes the table if the query needs that. */
export async function selectionOf(table: Table, query: ResultQuery): Promise<Selection> {
  const { sort: named = "date", order, verdict, decision, status, search = "", where = {} } = query;
  if ([search, ...Object.values(where)].some(({ length }) => length > LONGEST_FILTER))
    throw new PitwallError(`A search or a filter may have at most ${LONGEST_FILTER} characters.`);
  const words = fold(search).split(" ").filter(Boolean);
  if (words.length > MOST_WORDS) throw new PitwallError(`A search may have at most ${MOST_WORDS} words.`);
  const sort = SORTS.find((each) => each === named && !isOwnTotal(table, each)) ?? {
    cell: columnNamed(table, named, SORTS).name,
  };
  const indexed = [
    ...Object.entries(where).map(([name, condition]) => testOf(table, name, condition.trim())),
    ...words.map((word) => filters.mentions(word, wordsOf(word))),
  ];
  if (indexed.length > 0 || typeof sort === "object") await indexResults(table);
  const tests = [
    verdict !== undefined && filters.hasVerdict(verdict),
    decision !== undefined && filters.hasDecision(decision),
    status !== undefined && filters.hasStatus(status),
    query.sure !== undefined && filters.isSure(table.thresholds, query.sure),
    ...indexed,
  ].filter((test) => test !== false);
  const usual = named === "total" ? "desc" : undefined;
  const verdicts = verdictChoices(table.job);
  return { job: table.job.name, sort, order: order ?? usual, verdicts, tests };
}

/** In a job without a rubric, "total" means the column of that name, as it does for an invoice. */
function isOwnTotal(table: Table, name: string): boolean {
  return (
    name === "total" && !hasRubric(table.columns) && table.columns.some((column) => column.name === name)
  );
}

function columnNamed({ columns }: Table, written: string, others: readonly string[] = []): Column {
  const named = (prefix: string): Column | undefined => columns.find(({ name }) => prefix + name === written);
  const column = named(OF_VALUES) ?? named("");
  if (column) return column;
  const name = written.startsWith(OF_VALUES) ? written.slice(OF_VALUES.length) : written;
  const names = [...others, ...columns.map((each) => each.name)];
  throw new PitwallError(`The table has no column "${name}". ${suggest(name, names)}`);
}

function testOf(table: Table, written: string, condition: string): Test {
  if (written === "total" && hasRubric(table.columns))
    return filters.hasTotalWithin(...rangeIn(condition, (text) => numberIn(written, text)));
  const column = columnNamed(table, written);
  const { name, title, type, choices } = column;
  if (condition === "") return filters.hasNoCell(name);
  if (type === "text" && !choices) return filters.hasCellHolding(name, fold(condition));
  if (type === "text" || type === "boolean") {
    // A result from before the choices were changed may have a value that is no longer among them.
    const place = placeOfValue(column, choiceAmong(choices ?? [], condition) ?? condition);
    return filters.hasCellWithin(name, place, place);
  }
  const [kind, read] = type === "date" ? [KINDS.text, dateIn] : [KINDS.number, numberIn];
  const [least = kind, most = `${kind}~`] = rangeIn(condition, (text) =>
    placeOfValue(column, read(title, text)),
  );
  return filters.hasCellWithin(name, least, most);
}

/** Reads "3..5", "3..", "..5" or just "3". */
function rangeIn<T>(condition: string, read: (text: string) => T): [least?: T, most?: T] {
  const [, least = condition, most = condition] = /^(.*?)\s*\.\.\s*(.*)$/s.exec(condition) ?? [];
  const isOpen = (text: string): boolean => text === "" && condition !== "";
  return [isOpen(least) ? undefined : read(least), isOpen(most) ? undefined : read(most)];
}

function numberIn(title: string, text: string): number {
  if (text !== "" && Math.abs(Number(text)) < Number.MAX_SAFE_INTEGER) return Number(text);
  throw new PitwallError(`Filter "${title}" by a number or a range, such as 3..5, and not by "${text}".`);
}

function dateIn(title: string, text: string): string {
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return text;
  throw new PitwallError(
    `Filter "${title}" by a date or a range, such as 2027-01-04.., and not by "${text}".`,
  );
}
