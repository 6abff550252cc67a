import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { LoadedFolder } from "../harness/load-folder.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { expandAddress, firstUnset, notSet } from "../harness/variables.ts";
import { isPostgres } from "../store/address.ts";
import type { Database } from "../store/database.ts";
import { Leases } from "../store/leases.ts";
import { makeOwnFolder, openStore, storeExists, storeFile } from "../store/open-store.ts";
import { hasRuns } from "../store/runs.ts";
import { environmentFor, type Harnesses } from "./harnesses.ts";

export interface Store {
  database: Database;
  leases: Leases;
}

export interface StoreKeeper {
  /** The database's address. It may hold a password, so never print it. */
  address(): Promise<string>;
  /** Whether other machines may use the same store. */
  isShared(today: LoadedFolder): boolean;
  /** Opens the store, and creates it if need be. Later calls return the same store, even if the harness changes. */
  open(): Promise<Store>;
  /** Opens the store only if it exists. A verb that only reads uses this, so that it leaves no new store behind. */
  openIfAny(): Promise<Store | undefined>;
  close(): Promise<void>;
}

/** `where` is a fixed address, or the harness whose settings name one. */
export function storeKeeper(folder: string, where: string | Harnesses, leaseSeconds?: number): StoreKeeper {
  let opened: Promise<Store> | undefined;
  const address = async (): Promise<string> =>
    typeof where === "string" ? where : addressIn(folder, await where.today());

  async function connect(): Promise<Store> {
    const database = await openStore(await address());
    await refuseFreshStart(folder, database).catch(async (error) => {
      await database.close();
      throw error;
    });
    // Even with Postgres, .pitwall/ is needed for the sandbox's records and the Search index.
    if (database.dialect === "postgres") makeOwnFolder(dirname(storeFile(folder)));
    return { database, leases: new Leases(database, leaseSeconds) };
  }

  function open(): Promise<Store> {
    opened ??= connect().catch((error) => {
      opened = undefined;
      throw error;
    });
    return opened;
  }

  return {
    address,
    open,
    isShared: (today) => (typeof where === "string" ? isPostgres(where) : !!databaseIn(today)),
    openIfAny: async () =>
      opened || existsSync(storeFile(folder)) || (await storeExists(await address())) ? open() : undefined,
    async close() {
      const store = await opened?.catch(() => undefined);
      store?.leases.close();
      await store?.database.close();
    },
  };
}

function databaseIn(today: LoadedFolder): string | undefined {
  return environmentFor(today).PITWALL_DATABASE || today.harness.database;
}

function addressIn(folder: string, today: LoadedFolder): string {
  const [written, env] = [databaseIn(today), environmentFor(today)];
  if (written === undefined) return storeFile(folder);
  const unset = firstUnset(written, env);
  if (unset) throw new PitwallError(`The harness has no database: ${notSet(unset)}.`);
  const address = expandAddress(written, env);
  if (!isPostgres(address)) throw new PitwallError("The harness's database must start with postgres://.");
  return address;
}

/** Refuses an empty Postgres store while the SQLite store has runs, because every item would be taken again. */
async function refuseFreshStart(folder: string, database: Database): Promise<void> {
  const file = storeFile(folder);
  if (database.dialect === "sqlite" || !existsSync(file) || (await hasRuns(database))) return;
  const old = await openStore(file);
  if (await hasRuns(old).finally(() => old.close()))
    throw new PitwallError(
      `${database.name} is empty, and this harness's runs are in ${file}. Copy them with "pitwall migrate", or delete that file to start anew.`,
    );
}
