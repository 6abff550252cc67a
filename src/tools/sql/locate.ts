// From the `database` setting to a file, a server or a job's results. The setting may hold a password, so errors seldom repeat it.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { resultsNamed } from "../../harness/job-links.ts";
import { expandAddress, firstUnset, notSet, secretsOfUrl } from "../../harness/variables.ts";
import { isSecret, within } from "../../policy/workspace.ts";
import { place, type WorkspaceFile } from "../files/reach.ts";
import type { ToolContext } from "../tool.ts";
import { OWN_STORE } from "./engine.ts";
import type { ResultsTable } from "./typed-table.ts";

export interface PostgresDatabase {
  kind: "postgres";
  url: string;
  /** The address without its password, which is safe to show. */
  name: string;
  secrets: string[];
}

export type Location =
  | { kind: "file"; file: WorkspaceFile }
  | { kind: "results"; name: string; table: ResultsTable }
  | PostgresDatabase;

export async function locate(database: string, { env, policy, resultsOf }: ToolContext): Promise<Location> {
  const job = resultsNamed(database);
  const table = job === undefined ? undefined : await resultsOf?.(job);
  if (table) return { kind: "results", name: database, table };
  const unset = firstUnset(database, env);
  if (unset) throw new Error(`Sql has no database: ${notSet(unset)}.`);
  const filled = expandAddress(database, env);
  if (/^postgres(ql)?:\/\//i.test(filled)) return serverAt(filled);
  if (/\w\w:\/|password=|:.*@/i.test(filled))
    throw new Error(
      "Sql's database must be the path of a SQLite, CSV or xlsx file, results:<job>, or a postgres:// URL.",
    );

  const stats = statSync(resolve(policy.workspace, filled), { bigint: true, throwIfNoEntry: false });
  if (!stats?.isFile())
    throw new Error(`Sql's database, ${database}, is not a file. A path starts at the workspace.`);
  const file = place(policy, filled);
  const own = join(policy.harness, ".pitwall");
  const isOwn = (existsSync(own) ? readdirSync(own) : []).some((name) => {
    const other = statSync(join(own, name), { bigint: true, throwIfNoEntry: false });
    return other?.ino === stats.ino && other.dev === stats.dev;
  });
  if (isOwn) throw new Error(OWN_STORE);
  if (isSecret(within(policy.workspace, file.absolute) ?? file.absolute))
    throw new Error(`${database} is protected: nothing may read .pitwall/ or .env files.`);
  return { kind: "file", file };
}

function serverAt(text: string): PostgresDatabase {
  // A socket's URL has a user and no host, which the URL standard does not allow.
  const url = parseUrl(text.replace("@/", "@localhost/"));
  // Where a password has a bare / ? or #, its start is taken for a port and its end for something to show.
  if (!url || `${url.pathname}${url.hash}${[...url.searchParams.keys()]}`.includes("@"))
    throw new Error(
      "Sql's database is not a valid URL. In a password, write / ? # and % as %2F %3F %23 and %25.",
    );
  const inQuery = [...url.searchParams].flatMap(([name, value]) => (/password/i.test(name) ? [value] : []));
  const decoded =
    new URLSearchParams(`p=${url.password.replace(/[+&]/g, encodeURIComponent)}`).get("p") ?? "";
  const secrets = [...secretsOfUrl(url), ...inQuery, decoded];
  return { kind: "postgres", url: text, name: `postgres://${url.host}${url.pathname}`, secrets };
}

function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}
