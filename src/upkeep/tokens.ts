// These tokens sign people in to the API and the console.

import { PitwallError } from "../harness/pitwall-error.ts";
import { ADDRESS } from "../runs/notices.ts";
import { validToday } from "../runtime/harnesses.ts";
import { requirePerson } from "../runtime/person.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { StoreKeeper } from "../runtime/store-keeper.ts";
import { readNote } from "../store/notes.ts";
import { addToken, type Bearer, listTokens, revokeTokens } from "../store/tokens.ts";

/** The token goes after the #, because a browser does not send that part to a server, so no log holds it. */
export function signInLink(address: string, token: string): string {
  return `${address}/#token=${token}`;
}

/** The returned `link` is null until a server has recorded its address in the store. */
export async function issueToken(
  runtime: Runtime,
  bearer: Bearer,
): Promise<Bearer & { token: string; link: string | null }> {
  requirePerson(runtime.folder, "start token");
  await validToday(runtime.harnesses);
  if (!/^[^\p{C}]{1,100}$/u.test(bearer.name) || bearer.name.trim() === "")
    throw new PitwallError("A token's name must be one line of 1 to 100 characters.");
  return (await runtime.store.open()).database.transaction(async (sql) => {
    if ((await listTokens(sql)).some(({ name, owner }) => name === bearer.name && owner === null))
      throw new PitwallError(
        `There is already a token named "${bearer.name}". Revoke it first, or take another name.`,
      );
    const [token, address] = [await addToken(sql, bearer, null), await readNote<string>(sql, ADDRESS)];
    return { ...bearer, token, link: address ? signInLink(address, token) : null };
  });
}

export async function tokensOf(
  store: StoreKeeper,
): Promise<(Bearer & { made: string; temporary: boolean })[]> {
  const sql = (await store.openIfAny())?.database;
  return (sql ? await listTokens(sql) : []).map(({ name, role, made, owner }) => ({
    ...{ name, role },
    made: new Date(made).toISOString(),
    temporary: owner !== null,
  }));
}

export async function revoke(runtime: Runtime, name: string): Promise<void> {
  requirePerson(runtime.folder, "start token");
  const sql = (await runtime.store.openIfAny())?.database;
  if (!sql || !(await revokeTokens(sql, name)))
    throw new PitwallError(`There is no token named "${name}". "pitwall token list" lists them.`);
}
