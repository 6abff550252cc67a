import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Server } from "../../harness/servers.ts";
import {
  type Environment,
  expand,
  firstUnset,
  notSet,
  secretsOfUrl,
  variablesIn,
} from "../../harness/variables.ts";
import { ServerFault } from "./failures.ts";

const SECRET_NAME = /key|token|secret|pass|pwd|auth|credential|cookie/i;
/** Blanking the "engineering" of a TEAM would spoil every document that has the word. */
const PLAIN_WORD = /^[A-Za-z][a-z]{0,14}$/;

/** A copy of JSON, with each text changed. */
export function mapTexts<T>(value: T, change: (text: string) => string): T {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((part) => mapTexts(part, change)) as T;
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, part]) => [change(key), mapTexts(part, change)]),
  ) as T;
}

/** The server with its variables filled in, and the values that must not come back from it. */
export function expandServer(
  written: Server,
  folder: string,
  env: Environment,
): { server: Server; secrets: string[] } {
  const values: string[] = [];
  const server = mapTexts(written, (text) => {
    const missing = firstUnset(text, env);
    if (missing) throw new ServerFault(`cannot be used: ${notSet(missing)}`);
    for (const { name, value } of variablesIn(text, env))
      if (SECRET_NAME.test(name) || !PLAIN_WORD.test(value)) values.push(value);
    return expand(text, env);
  });
  if (server.type === "http" && !isPlainAddress(server.url)) {
    throw new ServerFault(
      'needs a url that starts with http:// or https://, and has no password: that goes in "headers"',
    );
  }
  const named = Object.entries((server.type === "http" ? server.headers : server.env) ?? {})
    .filter(([name]) => SECRET_NAME.test(name))
    .map(([, value]) => value.replace(/^(bearer|basic|token) +/i, ""));
  const inUrls = [...values, server.type === "http" ? server.url : ""].flatMap((value) =>
    URL.canParse(value) ? secretsOfUrl(new URL(value)) : [],
  );
  const ofClient = (server.type === "http" && server.oauth?.clientSecret) || [];
  // A path such as ${HOME} is no secret, and a server's listings are of no use without it.
  const secrets = [...values, ...named].filter((value) => !existsSync(resolve(folder, value)));
  return { server, secrets: [...secrets, ...inUrls].concat(ofClient) };
}

function isPlainAddress(address: string): boolean {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return /^https?:$/.test(url?.protocol ?? "") && !url?.username && !url?.password;
}
