import { pathVerdict } from "../../policy/decide.ts";
import { bytesOf } from "../files/contents.ts";
import { planReading } from "../files/plan-reading.ts";
import { permit } from "../files/reach.ts";
import type { Tool } from "../tool.ts";
import { describeRows, describeSchema } from "./describe.ts";
import type { Engine, QueryLimits } from "./engine.ts";
import { isTableFile, tablesInFile } from "./file-tables.ts";
import { type Location, locate } from "./locate.ts";
import { RESULTS, typedTable } from "./typed-table.ts";

interface Args {
  query: string;
  database: string;
  rows?: number;
  /** The time limit, in seconds. */
  timeout?: number;
}

const USUAL: QueryLimits = { rows: 200, cell: 1000, seconds: 10 };
const LONGEST_QUERY = 100_000;
const SHARE_FOR_SCHEMA = 0.5;

export const sql: Tool<Args> = {
  name: "Sql",
  description: "Run one SELECT statement on a read-only database.",
  input: {
    type: "object",
    properties: { query: { type: "string", minLength: 1 } },
    required: ["query"],
    additionalProperties: false,
  },
  settings: {
    database: { type: "string", minLength: 1 },
    rows: { type: "integer", minimum: 1, maximum: 10_000 },
    timeout: { type: "number", minimum: 0.1, maximum: 3600 },
  },
  mustBind: "database",
  attempts: 3,
  effect: "none",
  isFree: true,
  async introduce({ database = "" }, context) {
    const location = await locate(database, context);
    const verdict = location.kind === "file" && pathVerdict(context.policy, "read", location.file.named);
    if (verdict === "deny" || verdict === "ask")
      return "The dialect is SQLite. A rule guards the database, so its schema is not shown.";
    const engine = await engineFor(location, false);
    const relations = await engine.relations(USUAL, context.signal);
    return describeSchema(engine.dialect, relations, context.room * SHARE_FOR_SCHEMA);
  },
  async plan({ query, database }, context) {
    const location = await locate(database, context);
    if (location.kind === "file") return planReading(`${query}\n\non`, location.file, context.policy);
    return { acts: [], show: async () => `${query}\n\non ${location.name}` };
  },
  async run({ query, database, rows = USUAL.rows, timeout = USUAL.seconds }, context) {
    // Each parser would stop reading there, and might not stop where the database does.
    if (query.includes("\0")) throw new Error("A query cannot hold a NUL character.");
    if (query.length > LONGEST_QUERY)
      throw new Error(`A query can have at most ${LONGEST_QUERY} characters.`);
    const location = await locate(database, context);
    if (location.kind === "file") await permit("Sql", "read", location.file, context);
    const limits = { ...USUAL, rows, seconds: timeout };
    const engine = await engineFor(location, true);
    return describeRows(await engine.select(query, limits, context.signal), limits, context.room);
  },
};

/** Describing a table needs only its columns, so its rows are loaded only `withRows`. */
async function engineFor(location: Location, withRows: boolean): Promise<Engine> {
  if (location.kind === "postgres") return (await import("./postgres.ts")).postgresEngine(location);
  const { sqliteEngine } = await import("./sqlite.ts");
  if (location.kind === "results") {
    const { columns, read } = location.table;
    return sqliteEngine([withRows ? await read() : { name: RESULTS, columns: await columns(), rows: [] }]);
  }
  const { file } = location;
  if (!isTableFile(file.named)) return sqliteEngine(file.absolute);
  const tables = await tablesInFile(file.named, bytesOf(file));
  if (!tables.ok) throw new Error(`Sql's database, ${file.relative}, cannot be read. ${tables.problem}`);
  const typed = tables.value.map((table) => typedTable(table.name, table));
  return sqliteEngine(withRows ? typed : typed.map((table) => ({ ...table, rows: [] })));
}
