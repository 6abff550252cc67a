// Which store a harness uses, and opening it when it is first needed.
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
import type { Harnesses } from "./harnesses.ts";
import { environmentFor } from "./harnesses.ts";

export interface Store {
  database: Database;
  leases: Leases;
}

export interface StoreKeeper {
  /** The database's address. It may hold a password, so never print it. */
  address(): Promise<string>;
  /** Whether other machines may use the same store. */
  isShared(today: LoadedFolder): boolean;
  /** Opens the store that the harness named at the first call, and makes it if it is not there. */
  open(): Promise<Store>;
  /** For a verb that only reads, since looking at a harness should leave no store behind. */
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
    // The folder holds a sandbox's records and a Search index too.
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

/** An empty store in the place of one with runs would take every item again. */
async function refuseFreshStart(folder: string, database: Database): Promise<void> {
  const file = storeFile(folder);
  if (database.dialect === "sqlite" || !existsSync(file) || (await hasRuns(database))) return;
  const old = await openStore(file);
  if (await hasRuns(old).finally(() => old.close()))
    throw new PitwallError(
      `${database.name} is empty, and this harness's runs are in ${file}. Copy them with "pitwall migrate", or delete that file to start anew.`,
    );
}
