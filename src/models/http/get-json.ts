import { json } from "node:stream/consumers";
import type { Api } from "../../harness/engines.ts";
import type { Endpoint } from "./endpoint.ts";
import { send } from "./node-fetch.ts";

const PATIENCE_MS = 5000;

const SIGN_IN: Record<Api, (key: string) => Record<string, string>> = {
  anthropic: (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
  google: (key) => ({ "x-goog-api-key": key }),
  openai: (key) => ({ authorization: `Bearer ${key}` }),
  "openai-compatible": (key) => ({ authorization: `Bearer ${key}` }),
};

/** Asks a provider about its models, at a path that starts from its url. Throws unless the answer is JSON. */
export async function getJson({ api, url, key }: Endpoint, path: string, body?: object): Promise<unknown> {
  const address = new URL(path, url.origin + url.pathname.replace(/\/*$/, "/"));
  for (const [name, value] of url.searchParams) address.searchParams.set(name, value);
  const incoming = await send(address, {
    method: body ? "POST" : "GET",
    headers: { "user-agent": "Pitwall", "content-type": "application/json", ...(key && SIGN_IN[api](key)) },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (incoming.statusCode === 200) return json(incoming);
  incoming.resume();
  throw new Error(`HTTP ${incoming.statusCode}`);
}
