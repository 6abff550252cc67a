// The program of a query's process. The build leaves no file to start it from, so these functions are sent as
// their source text: each may use only its arguments and the globals, and this file may import only types.
import type * as Driver from "@photostructure/sqlite";
import type { QueryLimits, Relation, Rows } from "./engine.ts";
import type { TypedTable } from "./typed-table.ts";

export interface SqliteTask {
  /** The driver's entry file. */
  driver: string;
  parent: number;
  /** A file, or tables whose rows follow the task on stdin, each as a line of JSON. */
  source: string | (Omit<TypedTable, "rows"> & { count: number })[];
  /** Without one, the relations are listed. */
  query?: string;
  limits: QueryLimits;
  bytes: number;
  storeMarks: [table: string, column: string][];
  words: Record<"oneSelect" | "ownStore" | "tooSlow" | "tooLarge", string>;
}

type Load = NodeJS.Require;
type Connection = Driver.DatabaseSyncInstance;

/** It reads a `SqliteTask` from the first line of stdin, and writes a line of JSON to stdout or else the reason to stderr. */
export function childProgram(): string {
  return `(${main})(require, ${watch}, ${open}, ${fill}, ${listRelations}, ${select})`;
}

function main(
  load: Load,
  watcher: typeof watch,
  opener: typeof open,
  filler: typeof fill,
  lister: typeof listRelations,
  selector: typeof select,
): void {
  const fs: typeof import("node:fs") = load("node:fs");
  const threads: typeof import("node:worker_threads") = load("node:worker_threads");
  const input = fs.readFileSync(0);
  let offset = 0;
  const nextLine = (): string => {
    const start = offset;
    offset = input.indexOf(10, start) + 1;
    return input.toString("utf8", start, offset);
  };
  const task: SqliteTask = JSON.parse(nextLine());
  const driver: typeof Driver = load(task.driver);
  // An orderly end would close the connection, and SQLite might then tidy away a log.
  const end = (): boolean => process.kill(process.pid, "SIGKILL");
  try {
    const { source } = task;
    // The time limit is for the query, so it starts once the tables are in memory.
    const filled = typeof source === "string" ? source : filler(driver, source, nextLine);
    new threads.Worker(`(${watcher})(require)`, { eval: true, workerData: task });
    const { connection, isTorn } =
      typeof filled === "string" ? opener(load, driver, filled) : { connection: filled, isTorn: () => false };
    connection.exec("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY");
    const marked = connection.prepare("SELECT 1 FROM pragma_table_info(?) WHERE name = ?");
    if (task.storeMarks.every((mark) => marked.get(...mark))) throw new Error(task.words.ownStore);
    const result =
      task.query === undefined ? lister(connection) : selector(driver, connection, task.query, task);
    if (isTorn()) throw new Error("The database changed while it was read. Run the query again.");
    process.stdout.write(`${JSON.stringify(result)}\n`, end);
  } catch (error) {
    process.stderr.write((error as Error).message, end);
  }
}

/** On a second thread, as the first is inside SQLite. The limits then hold even if Pitwall is killed. */
function watch(load: Load): void {
  const task: SqliteTask = load("node:worker_threads").workerData;
  const deadline = performance.now() + task.limits.seconds * 1000;
  setInterval(() => {
    const isLarge = process.memoryUsage.rss() > task.bytes;
    if (!isLarge && performance.now() < deadline && process.ppid === task.parent) return;
    try {
      load("node:fs").writeSync(2, isLarge ? task.words.tooLarge : task.words.tooSlow);
    } finally {
      process.kill(process.pid, "SIGKILL");
    }
  }, 20);
}

/** Even a read-only connection creates a WAL database's -wal and -shm files, unless it is opened as here. */
function open(
  load: Load,
  driver: typeof Driver,
  file: string,
): { connection: Connection; isTorn(): boolean } {
  const fs: typeof import("node:fs") = load("node:fs");
  const changed = (): bigint => fs.statSync(file, { bigint: true }).ctimeNs;
  const before = changed();
  const header = Buffer.alloc(20);
  fs.readSync(fs.openSync(file, "r"), header);
  const hasLog = fs.existsSync(`${file}-wal`);
  // No program has it open, so there is no lock to take. One that comes meanwhile shows in the file's time.
  const isIdle = header.readUInt16BE(0) === 0 || (hasLog ? !fs.existsSync(`${file}-shm`) : header[19] === 2);
  const hasOrphanLog = isIdle && hasLog && header[19] === 2;
  const manner = hasOrphanLog ? "vfs=unix-none" : isIdle ? "immutable=1" : "readonly_shm=1";
  const url = `${load("node:url").pathToFileURL(file)}?mode=ro&${manner}`;
  const connection = new driver.DatabaseSync(url, { readOnly: true, timeout: 5000, limits: { attach: 0 } });
  // This keeps the log's index in memory.
  if (hasOrphanLog) connection.exec("PRAGMA locking_mode = EXCLUSIVE");
  return { connection, isTorn: () => isIdle && changed() !== before };
}

/** The tables are only ever in memory, so they leave no copy that `forget` would have to find. */
function fill(
  driver: typeof Driver,
  tables: Exclude<SqliteTask["source"], string>,
  nextLine: () => string,
): Connection {
  const connection = new driver.DatabaseSync(":memory:", { limits: { attach: 0 } });
  const quote = (name: string): string => `"${name.replaceAll('"', '""')}"`;
  connection.exec("BEGIN");
  for (const { name, columns, count } of tables) {
    // SQLite does not tell names apart by case.
    const taken = new Set<string>();
    const typed = columns.map((column) => {
      let own = column.name;
      for (let number = 2; taken.has(own.toLowerCase()); number++) own = `${column.name} (${number})`;
      taken.add(own.toLowerCase());
      return `${quote(own)} ${column.type}`;
    });
    connection.exec(`CREATE TABLE ${quote(name)} (${typed})`);
    const insert = connection.prepare(`INSERT INTO ${quote(name)} VALUES (${columns.map(() => "?")})`);
    for (let row = 0; row < count; row++) insert.run(...JSON.parse(nextLine()));
  }
  connection.exec("COMMIT");
  return connection;
}

function listRelations(connection: Connection): Relation[] {
  const all = <Row>(statement: string, ...values: string[]): Row[] =>
    connection.prepare(statement).all(...values);
  const quote = (name: string): string =>
    /^[a-z_]\w*$/i.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
  const list = (names: string): string => (JSON.parse(names) as string[]).map(quote).join(", ");
  return all<{ name: string; type: string }>(
    "SELECT name, type FROM pragma_table_list WHERE type <> 'shadow' AND name NOT GLOB 'sqlite_*' ORDER BY name",
  ).flatMap(({ name, type }) => {
    try {
      const columns = all<{ name: string; type: string; pk: number }>(
        "SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden <> 1",
        name,
      );
      const primary = columns.filter(({ pk }) => pk > 0).sort((a, b) => a.pk - b.pk);
      const foreign = all<{ parent: string; ours: string; theirs: string }>(
        `SELECT "table" AS parent, json_group_array("from" ORDER BY seq) AS ours,
           json_group_array("to" ORDER BY seq) FILTER (WHERE "to" IS NOT NULL) AS theirs
         FROM pragma_foreign_key_list(?) GROUP BY id`,
        name,
      );
      const keys = foreign.map(
        ({ parent, ours, theirs }) =>
          `FOREIGN KEY (${list(ours)}) REFERENCES ${quote(parent)}${theirs === "[]" ? "" : `(${list(theirs)})`}`,
      );
      if (primary.length > 0)
        keys.unshift(`PRIMARY KEY (${primary.map((column) => quote(column.name)).join(", ")})`);
      const typed = columns.map((column) => `${quote(column.name)} ${column.type}`.trim());
      return { name: quote(name), isView: type === "view", columns: typed, keys };
    } catch {
      // A view of a dropped table, or a table of an extension that is not here: no query could read it.
      return [];
    }
  });
}

function select(
  { constants }: typeof Driver,
  connection: Connection,
  query: string,
  { limits, words }: SqliteTask,
): Rows {
  const skipped = /^(?:[\s;]|--[^\n]*|\/\*[\s\S]*?(?:\*\/|$))*/;
  // The authorizer is not asked about VACUUM or EXPLAIN.
  if (!/^(select|with|values)\b/i.test(query.replace(skipped, ""))) throw new Error(words.oneSelect);
  // A virtual table prepares its own writes when it is first used, which must be before the authorizer is set.
  connection.prepare("SELECT count(*) FROM pragma_table_list").get();
  const reading = [constants.SQLITE_SELECT, constants.SQLITE_READ, constants.SQLITE_RECURSIVE];
  let refusal: string | undefined;
  connection.setAuthorizer((action, first, second) => {
    const isCall = action === constants.SQLITE_FUNCTION;
    const isAllowed = isCall
      ? !/^(load_extension|fts3_tokenizer|optimize|sqlite_log)$/i.test(second ?? "")
      : reading.includes(action) ||
        // As pragma_table_info() and full-text tables use them.
        (action === constants.SQLITE_PRAGMA &&
          /^(table_(x?info|list)|index_(x?info|list)|foreign_key_list|data_version|page_size)$/.test(
            first ?? "",
          ));
    if (isAllowed) return constants.SQLITE_OK;
    refusal = isCall ? `${words.oneSelect} ${second}() can have effects.` : words.oneSelect;
    return constants.SQLITE_DENY;
  });
  const textOf = (value: unknown): string | null => {
    if (value instanceof Uint8Array) return `[${value.length} bytes]`;
    // A copy, since a slice would keep the whole string in memory.
    return value === null ? null : Buffer.from(String(value).slice(0, limits.cell + 1)).toString();
  };
  try {
    const statement = connection.prepare(query);
    // The driver ignores all after the first statement. This is that statement, with NULL for each parameter.
    const first = statement.expandedSQL ?? "";
    if (!query.startsWith(first)) throw new Error("A query cannot have parameters. Write out each value.");
    if (query.slice(first.length).replace(skipped, "") !== "") throw new Error(words.oneSelect);
    statement.setReadBigInts(true);
    statement.setReturnArrays(true);
    const rows: Rows["rows"] = [];
    for (const row of statement.iterate()) {
      if (rows.push((row as unknown[]).map(textOf)) > limits.rows) break;
    }
    return { columns: statement.columns().map(({ name }) => name), rows };
  } catch (error) {
    throw refusal ? new Error(refusal) : error;
  }
}
