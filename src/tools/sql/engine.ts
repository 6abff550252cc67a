// What `Sql` needs of a kind of database.

export interface QueryLimits {
  rows: number;
  /** The most characters of a cell. */
  cell: number;
  seconds: number;
}

export interface Rows {
  columns: string[];
  /** One more than the limit, where there are more. A cell may be cut, to one character over its limit. */
  rows: (string | null)[][];
}

export interface Relation {
  /** As a query must write it, quoted if need be. */
  name: string;
  isView: boolean;
  /** Each entry has a column's name and its type. */
  columns: string[];
  /** Its primary and foreign keys, written in SQL. */
  keys: string[];
}

/** Each call has a connection of its own, which ends with it. Both throw, in words for the model. */
export interface Engine {
  dialect: string;
  relations(limits: QueryLimits, signal: AbortSignal): Promise<Relation[]>;
  select(query: string, limits: QueryLimits, signal: AbortSignal): Promise<Rows>;
}

export const ONE_SELECT = "Only one SELECT statement is allowed, and it must only read.";
export const OWN_STORE = "The database is Pitwall's own store, which Sql never opens.";

/** Tables and columns by which a store is known, whatever it is called and wherever it is. */
export const STORE_MARKS: [table: string, column: string][] = [
  ["runs", "fence"],
  ["revisions", "version"],
  ["entries", "revision"],
];

export function tooSlow(seconds: number): string {
  return `The query was stopped after ${seconds} s. Narrow it, and check that each join has a condition and each recursion an end.`;
}
