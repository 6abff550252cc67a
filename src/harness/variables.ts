// Settings name their secrets as ${NAME}. They are filled in only where they are used, and blanked in what comes back.

export type Environment = Record<string, string | undefined>;

const VARIABLE = /\$\{(\w+)(?::-([^}]*))?\}/g;
const MARK = "[redacted]";
/** Local servers take any word for a key, and blanking "none" or "ollama" would spoil replies. */
const SHORTEST_IN_A_REPLY = 8;

export function expand(text: string, env: Environment): string {
  return text.replace(VARIABLE, (_, name: string, fallback = "") => env[name]?.trim() || fallback);
}

/** For a database's address, in which a password may have any character. */
export function expandAddress(text: string, env: Environment): string {
  const password = /(?<=^\w+:\/\/[^/@]*:)\$\{[^}]*\}(?=@)/;
  return expand(
    text.replace(password, (variable) => encodeURIComponent(expand(variable, env))),
    env,
  );
}

/** The first variable in the text that has neither a value nor a default. */
export function firstUnset(text: string, env: Environment): string | undefined {
  return [...text.matchAll(VARIABLE)].find(
    ([, name = "", fallback]) => !env[name]?.trim() && fallback === undefined,
  )?.[1];
}

/** The names of the variables in the text, whether or not they are set. */
export function namesIn(text: string): string[] {
  return [...text.matchAll(VARIABLE)].map(([, name = ""]) => name);
}

export function notSet(name: string): string {
  return `${name} is not set. Set it in the environment, or in .env in the harness folder`;
}

/** What `expand` takes from the environment. */
export function variablesIn(text: string, env: Environment): { name: string; value: string }[] {
  return [...text.matchAll(VARIABLE)]
    .map(([, name = ""]) => ({ name, value: env[name]?.trim() ?? "" }))
    .filter(({ value }) => value !== "");
}

export function secretsOfUrl(url: URL): string[] {
  const inQuery = [...url.searchParams].filter(([name]) => /key|token|secret|sig/i.test(name));
  return [url.password, ...inQuery.map(([, value]) => value)];
}

export interface Redaction {
  error(text: string): string;
  reply(text: string): string;
  /** Whether more text could make this one a secret that `reply` blanks. */
  startsSecret(text: string): boolean;
}

export function redaction(secrets: string[]): Redaction {
  const forms = secrets
    .filter(Boolean)
    .flatMap((secret) => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])
    // Blanking a secret that is part of another first would leave the rest of the other.
    .sort((a, b) => b.length - a.length);
  const long = [...new Set(forms)].filter((secret) => secret.length >= SHORTEST_IN_A_REPLY);
  const short = forms.filter((secret) => !long.includes(secret));
  const reply = (text: string) => long.reduce((rest, secret) => rest.replaceAll(secret, MARK), text);
  return {
    reply,
    error: (text) => reply(text).replace(/[\w-]+/g, (word) => (short.includes(word) ? MARK : word)),
    startsSecret: (text) => long.some((secret) => secret.startsWith(text)),
  };
}
