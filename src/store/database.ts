export type SqlValue = string | number | Uint8Array | null;

/** Statements use `?` and only the SQL that SQLite and Postgres share. */
export interface Sql {
  query<Row = never>(statement: string, ...values: SqlValue[]): Promise<Row[]>;
}

export interface TransactionOptions {
  /** Its commit survives a power cut. Any commit survives the death of the process. */
  durable?: boolean;
  /** It changes only what these keys stand for, such as one run, so it may go side by side with one of other keys. */
  within?: string[];
  /** To commit it twice does no harm, so it may be tried again when the outcome of its commit is not known. */
  repeatable?: boolean;
}

export interface Database extends Sql {
  readonly dialect: "sqlite" | "postgres";
  /** The name holds no password, so it is safe to show. */
  readonly name: string;
  /**
   * Transactions take turns: claims and leases read and then write, and rely on that.
   * `work` must use the `sql` that it is given, and wait for nothing else. It runs again if its connection is lost.
   */
  transaction<T>(work: (sql: Sql) => Promise<T>, options?: TransactionOptions): Promise<T>;
  /** Returns a text that changes whenever any process writes to the store. */
  stamp(): Promise<string>;
  /** Rewrites the store, so that no byte of what was deleted stays in it. */
  compact(): Promise<void>;
  close(): Promise<void>;
}

const REMEDIES: [RegExp, string][] = [
  [/is full|no space/i, "Free some space, and resume."],
  [/locked|busy|lock timeout/i, "Another program is holding it. End that, and resume."],
  [/password must be a string/, "Put the password in its address."],
  [
    /permission denied for|no schema has been selected/,
    "Its user needs CREATE on the database, and must own Pitwall's schemas.",
  ],
];

/** The store itself cannot be used. A run that meets this error can go on once the store has been mended. */
export class StoreFault extends Error {
  constructor(name: string, cause: unknown) {
    const text = (cause as Error).message || String((cause as NodeJS.ErrnoException).code);
    const remedy = REMEDIES.find(([sign]) => sign.test(text))?.[1];
    super([`The store ${name} cannot be used: ${text}.`, remedy ?? []].flat().join(" "), { cause });
  }
}

/** Runs a query whose rows each have one text, such as an id, and returns those texts. */
export async function textsOf(sql: Sql, statement: string, ...values: SqlValue[]): Promise<string[]> {
  return (await sql.query<Record<string, string>>(statement, ...values)).flatMap(Object.values);
}
