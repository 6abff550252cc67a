// The entries of `providers:`, and the secrets in them.
import * as z from "zod";
import { APIS, BUILT_IN_PROVIDERS, type Provider } from "./engines.ts";
import { amount, count, text } from "./keys.ts";
import type { At, Problems } from "./problems.ts";
import { type Environment, variablesIn } from "./variables.ts";

const SECRET_HEADER = /auth|key|token(?!s)|secret|password|cookie|signature|credential/i;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const OWN_HEADERS = /^(host|content-length|transfer-encoding|connection)$/i;
const OWN_FIELDS = ["model", "messages", "input", "contents", "stream"];

const headerValue = z
  .union([z.string(), z.number(), z.boolean()], "must be text")
  .transform(String)
  .refine((value) => /^[\t\x20-\x7e]*$/.test(value), "must be one line of ASCII");

export const providerKeys = z
  .strictObject({
    url: text.regex(/^(https?:\/\/\S|\$\{)/, "must start with http:// or https://"),
    api: z.enum(APIS),
    key: text,
    headers: z.record(z.string(), headerValue),
    body: z.record(z.string(), z.json()),
    window: count,
    timeout: amount,
    rate: amount,
    concurrency: count,
  })
  .partial();

/** `at` takes a path from `providers`. */
export function checkProviders(
  providers: Record<string, Provider>,
  at: (...path: PropertyKey[]) => At,
  problems: Problems,
): void {
  for (const [name, { url, key, headers = {}, body = {} }] of Object.entries(providers)) {
    if (name === "local" || name === "script") {
      problems.error(at(name), `"${name}" is built in and has no address. Give your provider another name.`);
    } else if (!url && !BUILT_IN_PROVIDERS.some((builtIn) => builtIn === name)) {
      problems.error(at(name), `The provider "${name}" needs a url, such as http://127.0.0.1:8080/v1.`);
    }
    const warnOfKey = (...path: string[]): void =>
      problems.warning(
        at(name, ...path),
        `A key written here goes wherever this file does. Put it in .env, and write \${NAME} here.`,
      );
    if (writtenSecrets({ key }).length > 0) warnOfKey("key");
    for (const [header, value] of Object.entries(headers)) {
      if (!HEADER_NAME.test(header) || OWN_HEADERS.test(header))
        problems.error(
          at(name, "headers", header),
          `"${header}" is not a header that you can set. Take it out.`,
        );
      if (writtenSecrets({ headers: { [header]: value } }).length > 0) warnOfKey("headers", header);
    }
    for (const field of OWN_FIELDS.filter((own) => own in body))
      problems.error(at(name, "body", field), `Pitwall sets "${field}" itself. Take it out of "body".`);
  }
}

/** The secrets that stand in the harness's own text: a key, or the value of a header whose name says that it is one. */
export function writtenSecrets({ key, headers = {} }: Provider): string[] {
  const inHeaders = Object.entries(headers).flatMap(([name, value]) =>
    SECRET_HEADER.test(name) ? withoutScheme(value) : [],
  );
  return [key ?? "", ...inHeaders].filter((secret) => secret !== "" && !secret.includes("${"));
}

/** Returns the written secrets, and whatever a header takes from a variable, however the two are named. */
export function providerSecrets(provider: Provider, env: Environment): string[] {
  const filled = variablesIn(Object.values(provider.headers ?? {}).join(" "), env);
  return [...writtenSecrets(provider), ...filled.map(({ value }) => withoutScheme(value))];
}

/** A server may repeat a token without the "Bearer" before it. */
function withoutScheme(value: string): string {
  return value.trim().replace(/^(bearer|basic|token|key) +/i, "");
}
