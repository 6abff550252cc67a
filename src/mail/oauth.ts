// Gets tokens by OAuth 2's client credentials grant (RFC 6749, section 4.4), which needs no person at a browser.

import * as z from "zod";
import { parseJson } from "../documents/json.ts";
import { isTokenServer } from "../harness/mail.ts";
import { type Environment, redaction } from "../harness/variables.ts";
import { watchSilence } from "../models/reliability/silence.ts";
import { fetchThroughProxy } from "../policy/proxy.ts";
import { connectionError, MailError, SILENCE_MS } from "./mail-error.ts";

/** A token is renewed this long before it expires. */
const MARGIN_SECONDS = 300;

const granted = z.object({ access_token: z.string().min(1), expires_in: z.coerce.number().default(0) });
const refused = z.object({ error: z.string(), error_description: z.string().optional() });

interface Client {
  url: string;
  id: string;
  secret: string;
  scope: string;
}

export interface TokenKeeper {
  get(client: Client, signal: AbortSignal): Promise<string>;
  /** Makes the next `get` ask for a new token. */
  drop(): void;
  last(): string;
}

/** The token is kept only in memory. */
export function tokenKeeper(env: Environment): TokenKeeper {
  let kept = { token: "", until: 0 };
  return {
    async get(client, signal) {
      if (kept.until > Date.now()) return kept.token;
      const { access_token: token, expires_in: seconds } = await request(client, env, signal);
      kept = { token, until: Date.now() + (seconds - MARGIN_SECONDS) * 1000 };
      return token;
    },
    drop() {
      kept.until = 0;
    },
    last: () => kept.token,
  };
}

async function request(
  { url, id, secret, scope }: Client,
  env: Environment,
  signal: AbortSignal,
): Promise<z.output<typeof granted>> {
  if (!isTokenServer(url))
    throw new MailError("lasting", '"mail.oauth.url" in HARNESS.md must start with https://.');
  const label = `The sign-in server ${new URL(url).host}`;
  const silence = watchSilence(SILENCE_MS / 1000, signal);
  const { status, body } = await fetchThroughProxy(env)(url, {
    method: "POST",
    body: new URLSearchParams({
      grant_type: "client_credentials",
      client_id: id,
      client_secret: secret,
      scope,
    }),
    redirect: "manual",
    signal: silence.signal,
  })
    .then(async (response) => ({ status: response.status, body: parseJson(await response.text()) }))
    .catch((error) => {
      throw connectionError(label, error.cause?.message ?? error.message);
    })
    .finally(silence.end);
  const token = granted.safeParse(body).data;
  if (token) return token;
  const why = refused.safeParse(body).data;
  const said = redaction([secret]).error(why?.error_description ?? why?.error ?? `HTTP ${status}`);
  const [firstLine = ""] = said.split(/[\r\n]/, 1);
  throw new MailError(
    status === 429 || status >= 500 ? "unreachable" : "lasting",
    `${label} gave no token (${firstLine.slice(0, 300)}). Check "oauth" under "mail", and that "password" is the client's secret.`,
  );
}
