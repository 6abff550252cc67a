import type { Database, Sql } from "./database.ts";

/** Entry N takes a store from format N to N + 1. A released entry never changes: add one. */
const MIGRATIONS: string[][] = [
  [
    "CREATE TABLE versions (hash TEXT PRIMARY KEY, files TEXT NOT NULL, saved BIGINT NOT NULL)",
    `CREATE TABLE runs (
      id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL,
      status TEXT NOT NULL, error TEXT, revision INTEGER NOT NULL, summary TEXT NOT NULL, report TEXT,
      started BIGINT NOT NULL, ended BIGINT,
      owner TEXT, fence INTEGER NOT NULL, expires BIGINT, cancelling INTEGER NOT NULL DEFAULT 0,
      queued INTEGER NOT NULL DEFAULT 0, deaths INTEGER NOT NULL DEFAULT 0, baseline TEXT, exclusive TEXT)`,
    "CREATE INDEX runs_exclusive ON runs (exclusive) WHERE exclusive IS NOT NULL AND status IN ('running', 'waiting')",
    "CREATE INDEX runs_listed ON runs (id) WHERE kind <> 'item'",
    "CREATE INDEX runs_status ON runs (status, id) WHERE kind <> 'item'",
    "CREATE INDEX runs_unfinished ON runs (name, kind) WHERE status IN ('running', 'waiting', 'failed', 'blocked')",
    "CREATE INDEX runs_running ON runs (id) WHERE status = 'running'",
    "CREATE INDEX runs_of_job ON runs (name, id) WHERE kind IN ('job', 'item')",
    "CREATE INDEX runs_owned ON runs (owner) WHERE owner IS NOT NULL",
    "CREATE UNIQUE INDEX runs_report ON runs (report) WHERE report IS NOT NULL",
    `CREATE TABLE revisions (
      run TEXT NOT NULL, number INTEGER NOT NULL, version TEXT NOT NULL, input TEXT NOT NULL,
      PRIMARY KEY (run, number))`,
    `CREATE TABLE entries (
      run TEXT NOT NULL, revision INTEGER NOT NULL, position INTEGER NOT NULL,
      path TEXT NOT NULL, type TEXT NOT NULL, data TEXT NOT NULL, at BIGINT NOT NULL,
      PRIMARY KEY (run, revision, position)) WITHOUT ROWID`,
    `CREATE TABLE questions (
      id TEXT PRIMARY KEY, run TEXT NOT NULL, revision INTEGER NOT NULL, path TEXT NOT NULL,
      question TEXT NOT NULL, answer TEXT)`,
    "CREATE INDEX questions_run ON questions (run, revision)",
    "CREATE INDEX questions_open ON questions (id) WHERE answer IS NULL",
    "CREATE TABLE texts (hash TEXT PRIMARY KEY, text TEXT NOT NULL)",
    "CREATE TABLE text_owners (hash TEXT NOT NULL, run TEXT NOT NULL, PRIMARY KEY (hash, run)) WITHOUT ROWID",
    "CREATE INDEX text_owners_run ON text_owners (run)",
    "CREATE TABLE ledger (job TEXT NOT NULL, identity TEXT NOT NULL, run TEXT NOT NULL, PRIMARY KEY (job, identity)) WITHOUT ROWID",
    "CREATE UNIQUE INDEX ledger_run ON ledger (run)",
    `CREATE TABLE results (
      run TEXT PRIMARY KEY, job TEXT NOT NULL, folded TEXT NOT NULL, standard TEXT NOT NULL,
      verdict TEXT NOT NULL, total DOUBLE PRECISION NOT NULL, decision TEXT NOT NULL, decisions TEXT NOT NULL) WITHOUT ROWID`,
    "CREATE INDEX results_run ON results (job, run)",
    "CREATE INDEX results_folded ON results (job, folded, run)",
    "CREATE INDEX results_total ON results (job, total, run)",
    "CREATE INDEX results_verdict ON results (job, verdict, run)",
    "CREATE INDEX results_ranked ON results (job, verdict, total, run)",
    "CREATE INDEX results_decision ON results (job, decision, run)",
    "CREATE TABLE run_items (run TEXT NOT NULL, item TEXT NOT NULL, PRIMARY KEY (run, item)) WITHOUT ROWID",
    "CREATE INDEX run_items_item ON run_items (item)",
    `CREATE TABLE proposals (
      id TEXT PRIMARY KEY, run TEXT NOT NULL, step TEXT NOT NULL, origin TEXT NOT NULL,
      proposal TEXT NOT NULL, ruling TEXT, UNIQUE (run, step))`,
    "CREATE INDEX proposals_open ON proposals (id) WHERE ruling IS NULL",
    "CREATE TABLE turns (run TEXT PRIMARY KEY, conversation TEXT NOT NULL, owner TEXT, ending TEXT) WITHOUT ROWID",
    "CREATE INDEX turns_conversation ON turns (conversation, run)",
    "CREATE INDEX turns_open ON turns (run) WHERE ending IS NULL",
    "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    `CREATE TABLE notices (
      id TEXT PRIMARY KEY, run TEXT NOT NULL, recipient TEXT NOT NULL, notice TEXT NOT NULL,
      attempts INTEGER NOT NULL, due BIGINT) WITHOUT ROWID`,
    "CREATE INDEX notices_due ON notices (due) WHERE due IS NOT NULL",
    "CREATE INDEX notices_run ON notices (run)",
    "CREATE TABLE workers (owner TEXT PRIMARY KEY, files INTEGER NOT NULL, seen BIGINT NOT NULL) WITHOUT ROWID",
    `CREATE TABLE tokens (
      hash TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, made BIGINT NOT NULL,
      owner TEXT, expires BIGINT) WITHOUT ROWID`,
  ],
  [
    "CREATE TABLE blobs (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL)",
    "CREATE TABLE blob_owners (hash TEXT NOT NULL, run TEXT NOT NULL, PRIMARY KEY (hash, run)) WITHOUT ROWID",
    "CREATE INDEX blob_owners_run ON blob_owners (run)",
    ...["person", "key"].map((column) => `ALTER TABLE turns ADD COLUMN ${column} TEXT`),
    "CREATE INDEX turns_person ON turns (person, conversation, run)",
    "ALTER TABLE runs ADD COLUMN origin TEXT",
    "CREATE INDEX runs_origin ON runs (origin) WHERE origin IS NOT NULL",
    "ALTER TABLE results ADD COLUMN origin TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE results ADD COLUMN done_in INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE results ADD COLUMN restored TEXT",
    `UPDATE results SET origin = run,
      done_in = COALESCE((SELECT revision FROM runs WHERE id = results.run AND status = 'done'), 0)`,
    "CREATE UNIQUE INDEX results_origin ON results (origin)",
    "ALTER TABLE results ADD COLUMN compared TEXT NOT NULL DEFAULT ''",
    ...["item", "same", "alike", "layout"].map((column) => `ALTER TABLE results ADD COLUMN ${column} TEXT`),
    "CREATE INDEX results_compared ON results (job, compared, run)",
    "CREATE INDEX results_same ON results (same, origin) WHERE same IS NOT NULL",
    "CREATE INDEX results_alike ON results (alike, origin) WHERE alike IS NOT NULL",
    "CREATE INDEX results_layout ON results (job, layout, run) WHERE layout IS NOT NULL",
    "CREATE TABLE signs (sign BIGINT NOT NULL, origin TEXT NOT NULL, PRIMARY KEY (sign, origin)) WITHOUT ROWID",
    "CREATE INDEX signs_origin ON signs (origin)",
    "ALTER TABLE results ADD COLUMN confidence DOUBLE PRECISION",
    "ALTER TABLE results ADD COLUMN judge TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE results ADD COLUMN opinions TEXT NOT NULL DEFAULT '{}'",
    "ALTER TABLE results ADD COLUMN fitted INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE results ADD COLUMN withheld INTEGER NOT NULL DEFAULT 0",
    "CREATE INDEX results_withheld ON results (job, origin) WHERE withheld = 1",
    "ALTER TABLE results ADD COLUMN indexed TEXT NOT NULL DEFAULT ''",
    "CREATE INDEX results_undecided ON results (job, decision, verdict, total, run)",
    "CREATE INDEX results_indexed ON results (job, indexed, run)",
    `CREATE TABLE cells (
      origin TEXT NOT NULL, name TEXT NOT NULL, job TEXT NOT NULL, place TEXT NOT NULL, text TEXT NOT NULL,
      PRIMARY KEY (origin, name)) WITHOUT ROWID`,
    "CREATE INDEX cells_place ON cells (job, name, place, origin)",
    "CREATE TABLE words (origin TEXT PRIMARY KEY, name TEXT NOT NULL, words TEXT NOT NULL)",
    "CREATE TABLE history (number INTEGER PRIMARY KEY, version TEXT NOT NULL, since BIGINT NOT NULL, proposal TEXT)",
    "INSERT INTO history (number, version, since) SELECT ROW_NUMBER() OVER (ORDER BY saved, hash), hash, saved FROM versions",
  ],
];

/** Texts are ordered by their bytes in both. */
function inDialect({ dialect }: Database, statement: string): string {
  return dialect === "sqlite"
    ? statement
    : statement
        .replaceAll(" TEXT", ' TEXT COLLATE "C"')
        .replace(" BLOB", " BYTEA")
        .replace(" WITHOUT ROWID", "");
}

export async function upgrade(database: Database): Promise<void> {
  if ((await formatOf(database)) === MIGRATIONS.length) return;
  await database.transaction(async (sql) => {
    // Read again under the lock: another process may have just done this.
    for (let format = await formatOf(sql); format < MIGRATIONS.length; format++) {
      for (const statement of MIGRATIONS[format] ?? []) await sql.query(inDialect(database, statement));
      await sql.query("INSERT INTO formats (format) VALUES (?)", format + 1);
    }
  });
}

async function formatOf(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ format: number | null }>("SELECT MAX(format) AS format FROM formats");
  const format = row?.format ?? 0;
  if (format <= MIGRATIONS.length) return format;
  throw new Error(
    `The store has format ${format}, and this Pitwall knows formats up to ${MIGRATIONS.length}. ` +
      "A newer Pitwall wrote it: upgrade to open it.",
  );
}
