// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a setting names its variables so
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { sql } from "../../src/tools/sql/sql.ts";
import { contextIn } from "../search/context.ts";
import { needsPostgres, startPostgres } from "../support/postgres.ts";
import { holdsOnBoth, STUDIES, WRITES } from "./both.ts";

const PASSWORD = "p@ss/w#rd %41?";

describe.skipIf(needsPostgres())("Postgres, as a superuser", () => {
  let server;
  const query = (text, settings = {}, context = {}) =>
    sql.run({ query: text, database: server.url, ...settings }, contextIn(server.folder, context));
  const introduce = (context) => sql.introduce({ database: server.url }, contextIn(server.folder, context));
  const one = async (text) => (await server.admin.query(text)).rows[0];
  const state = async () => ({
    ...(await one(`SELECT (SELECT json_agg(r) FROM results r) AS results, (SELECT json_agg(s) FROM studies s) AS studies,
      (SELECT count(*) FROM pg_class) AS relations, (SELECT count(*) FROM pg_largeobject_metadata) AS objects,
      (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory') AS locks, pg_sequence_last_value('ids') AS id`)),
    hasFile: existsSync(join(server.folder, "out")),
  });

  beforeAll(async () => {
    server = await startPostgres(PASSWORD);
    await server.admin.query(`${STUDIES}
      CREATE SEQUENCE ids; CREATE EXTENSION dblink; CREATE EXTENSION tablefunc;
      ALTER ROLE owner SET standard_conforming_strings = off;
      CREATE FUNCTION wipe(int) RETURNS int LANGUAGE sql AS 'DELETE FROM results RETURNING 1';
      CREATE FUNCTION hold(int, int) RETURNS int LANGUAGE sql AS 'SELECT 1 FROM pg_advisory_lock($2)';
      CREATE OPERATOR ### (FUNCTION = hold, LEFTARG = int, RIGHTARG = int);
      CREATE AGGREGATE holding(int) (SFUNC = hold, STYPE = int, INITCOND = '0');
      CREATE TYPE held AS (n int);
      CREATE FUNCTION to_held(int) RETURNS held LANGUAGE sql AS 'SELECT hold(1, 1)';
      CREATE CAST (int AS held) WITH FUNCTION to_held;
      CREATE VIEW inner_view AS SELECT hold(1, 2); CREATE VIEW outer_view AS SELECT * FROM inner_view;
      CREATE FUNCTION twice(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1 * 2';
      CREATE FUNCTION says_stable() RETURNS bigint STABLE SECURITY DEFINER LANGUAGE sql AS $$SELECT nextval('ids')$$;
      CREATE FUNCTION exports() RETURNS text STABLE LANGUAGE sql AS $$SELECT pg_read_file('PG_VERSION')$$;`);
  });
  afterAll(() => server?.stop());

  holdsOnBoth({
    query,
    introduce,
    isIdle: async () =>
      !(await one("SELECT FROM pg_stat_activity WHERE application_name = 'pitwall' AND query LIKE 'FETCH%'")),
  });

  test.each([
    ...WRITES,
    "WITH gone AS (DELETE FROM results RETURNING *) SELECT * FROM gone",
    "SELECT * INTO copied FROM results",
    "SELECT 1 INTO copied UNION SELECT 2",
    "SELECT * FROM (SELECT * FROM results FOR UPDATE) r",
    "COPY results TO 'FOLDER/out'",
    "DO 'BEGIN DELETE FROM results; END'",
    "SET transaction_read_only = off",
    "SELECT nextval('ids')",
    "SELECT pg_catalog.\"set_config\"('statement_timeout', '0', false)",
    "SELECT 1 ORDER BY (SELECT pg_try_advisory_lock(1))",
    "SELECT n.pg_advisory_lock FROM generate_series(1::bigint, 1) n",
    "SELECT ('PG_VERSION'::text).pg_read_file",
    "SELECT * FROM pg_read_file('PG_VERSION')",
    "SELECT lo_export(lo_create(0), 'FOLDER/out')",
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = pg_backend_pid()",
    "SELECT dblink_exec('URL', 'DELETE FROM results')",
    "SELECT query_to_xml('SELECT wipe(1)', true, true, '')",
    "SELECT table_to_xml('outer_view', true, true, '')",
    "SELECT * FROM crosstab('SELECT 1, 1, hold(1, 1)') AS t(a int, b int)",
    "SELECT txid_current()",
    "SELECT wipe(1)",
    "SELECT 1 ### 2",
    "SELECT holding(dose) FROM results",
    "SELECT 1::held",
    "SELECT * FROM outer_view",
  ])("refuses %s", async (text) => {
    const before = await state();
    const filled = text.replace("FOLDER", server.folder).replace("URL", server.url);
    await expect(query(filled)).rejects.toThrow("Only one SELECT");
    expect(await state()).toEqual(before);
  });

  test("a function that is falsely declared stable meets a read-only transaction, and no superuser", async () => {
    const before = await state();
    await expect(query("SELECT says_stable()")).rejects.toThrow("read-only transaction");
    await expect(query("SELECT exports()")).rejects.toThrow("permission denied");
    expect(await state()).toEqual(before);
  });

  test("strings end where the parser says, whatever the server's setting", async () => {
    expect(await query("SELECT '\\' AS a, ', pg_advisory_lock(1) --' AS b")).toContain(
      "| \\ | , pg_advisory_lock(1) -- |",
    );
  });

  test("runs its own functions, pure ones and its catalog", async () => {
    const text = `SELECT twice(2), random() < 1, to_char(date_trunc('month', started), 'YYYY-MM-DD'), extract(year FROM started),
      (SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY dose) FROM results), '{"a": 1}'::jsonb ->> 'a', now() > started,
      (SELECT count(*) FROM information_schema.columns WHERE table_name = 'rats'), split_part(id, '-', 2)
      FROM studies WHERE id ILIKE 'nb-101'`;
    expect(await query(text)).toContain("| 4 | true | 2026-01-01 | 2026 | 10 | 1 | true | 1 | 101 |");
  });

  test("row security fails a query rather than hide rows", async () => {
    await server.admin.query(
      "CREATE TABLE guarded AS SELECT 1 AS n; ALTER TABLE guarded ENABLE ROW LEVEL SECURITY",
    );
    onTestFinished(() => server.admin.query("DROP TABLE guarded"));
    await expect(query("SELECT * FROM guarded")).rejects.toThrow("row-level security");
  });

  test("an ordinary user is told of what it may read", async () => {
    await server.admin.query(
      "CREATE ROLE reader LOGIN PASSWORD 'reading'; GRANT SELECT ON studies TO reader",
    );
    const database = `postgresql://reader:reading@127.0.0.1:${server.port}/postgres`;
    expect(await sql.introduce({ database }, contextIn(server.folder))).toBe(
      "The dialect is PostgreSQL. The schema:\nstudies(id text, species text, started date, PRIMARY KEY (id))",
    );
    expect(await query("SELECT count(*) FROM studies", { database })).toContain("| 2 |");
  });

  test("stops a result that is too large to hold", async () => {
    await expect(query("SELECT repeat(repeat('x', 1000), 1000) FROM generate_series(1, 40)")).rejects.toThrow(
      "over 32 MB",
    );
  });

  test("never opens a store", async () => {
    await server.admin.query(`CREATE SCHEMA store CREATE TABLE runs (fence int)
      CREATE TABLE revisions (version text) CREATE TABLE entries (revision int)`);
    onTestFinished(() => server.admin.query("DROP SCHEMA store CASCADE"));
    await expect(query("SELECT * FROM store.runs")).rejects.toThrow("own store");
  });

  test("fills in variables", async () => {
    const database = `postgres://owner:\${PASSWORD}@127.0.0.1:${server.port}/postgres`;
    expect(await query("SELECT 7", { database }, { env: { PASSWORD } })).toContain("| 7 |");
    expect(await query("SELECT 7", { database: "${URL}" }, { env: { URL: server.url } })).toContain("| 7 |");
    await expect(query("SELECT 7", { database })).rejects.toThrow("PASSWORD is not set");
    const plan = await sql.plan(
      { query: "SELECT 7", database },
      contextIn(server.folder, { env: { PASSWORD } }),
    );
    expect(await plan.show()).toBe(`SELECT 7\n\non postgres://127.0.0.1:${server.port}/postgres`);
  });

  test.each([
    ["postgres://owner:hunter22@HOST/postgres", "authentication failed"],
    ["postgres://hunter22:hunter22@HOST/postgres", "authentication failed"],
    ["postgres://owner@HOST/postgres?password=hunter22", "authentication failed"],
    ["postgres://owner:hunter22/x@HOST/postgres", "not a valid URL"],
    ["mysql://owner:hunter22@HOST/postgres", "must be the path"],
    ["user=owner password=hunter22", "must be the path"],
  ])("no message has the password of %s", async (written, reason) => {
    const database = written.replace("HOST", `127.0.0.1:${server.port}`);
    const { message, cause } = await query("SELECT 1", { database }).catch((error) => error);
    expect(message).toContain(reason);
    expect(`${message} ${cause}`).not.toContain("hunter22");
  });
});
