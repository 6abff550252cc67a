// Starts and stops a server: the API, the console, and the rounds that run what is due.

import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { PitwallError } from "../harness/pitwall-error.ts";
import { verbsOf } from "../library/open-harness.ts";
import { ADDRESS } from "../runs/notices.ts";
import { validToday } from "../runtime/harnesses.ts";
import { currentUser, requirePerson } from "../runtime/person.ts";
import { writeNote } from "../store/notes.ts";
import { newOwner } from "../store/owner.ts";
import { addToken, OWNED_TERM_MS, type Role, removeToken, renewToken } from "../store/tokens.ts";
import { Rounds } from "../unattended/rounds.ts";
import { signInLink } from "../upkeep/tokens.ts";
import { appOf } from "./app.ts";
import type { Serving } from "./serving.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

export interface ServeOptions {
  port: number;
  host: string;
  /** Where people open it, if that is not where it listens. */
  url?: string;
  pages: string;
  /** Whether the link is shown to a person. If not, it may end up in a log, and so it may not edit a harness. */
  isAtTerminal?: boolean;
}

export interface Served {
  url: string;
  /** The owner's, for as long as this server runs. */
  token: string;
  link: string;
  role: Role;
  isEmpty: boolean;
  isLocal: boolean;
  close(): Promise<void>;
}

export async function serve(runtime: Serving, options: ServeOptions): Promise<Served> {
  const { port, host, url, pages, isAtTerminal } = options;
  // A folder with no harness is served, so that one can be made in the console. A mistyped path is not.
  const isEmpty = !!(await runtime.harnesses.today()).isEmpty && existsSync(runtime.folder);
  if (!isEmpty) await validToday(runtime.harnesses);
  requirePerson(runtime.folder, "start serve");
  if (url !== undefined && !/^https?:\/\/[^/?#@\s]+\/?$/.test(url))
    throw new PitwallError("--url must be an address without a path, such as https://pitwall.example.com.");
  const { database } = await runtime.store.open();
  const name = host.includes(":") ? `[${host}]` : host.toLowerCase();
  const shown = ["0.0.0.0", "[::]"].includes(name) ? "127.0.0.1" : name;
  let address = "";
  const app = appOf({
    runtime,
    harness: verbsOf(runtime),
    sql: database,
    names: [...LOOPBACK, shown],
    address: () => address,
    pages,
  });
  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false }) as Server;
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new PitwallError(
      `It cannot listen on ${name}:${port} (${error.code}). Take another --port, or --host.`,
    );
  });
  address = new URL(url ?? `http://${shown}:${(server.address() as AddressInfo).port}`).origin;
  await writeNote(database, ADDRESS, address);
  const role = isAtTerminal || isEmpty ? "edit" : "decide";
  const token = await addToken(database, { name: currentUser(), role }, newOwner());
  // The rounds tell of a store that cannot be reached.
  const renewal = setInterval(() => renewToken(database, token).catch(() => {}), OWNED_TERM_MS / 10).unref();
  const rounds = new Rounds(runtime).keep();
  async function close(): Promise<void> {
    server.close();
    clearInterval(renewal);
    await removeToken(database, token).finally(() => runtime.close());
    await rounds;
    server.closeAllConnections();
  }
  let closed: Promise<void> | undefined;
  return {
    url: address,
    token,
    link: signInLink(address, token),
    role,
    isEmpty,
    isLocal: LOOPBACK.includes(name),
    close: () => (closed ??= close()),
  };
}
