import type { Api, Engines } from "../../harness/engines.ts";
import { providerSecrets } from "../../harness/providers.ts";
import { type Environment, expand, firstUnset, notSet, secretsOfUrl } from "../../harness/variables.ts";
import { isLoopback } from "../../policy/proxy.ts";
import { type Failure, failure, type ModelSettings } from "../backend.ts";
import { DEFAULT_TIMEOUT } from "../reliability/silence.ts";

const BUILT_IN = new Map<string, { api: Api; url: string; variables: string[] }>([
  ["anthropic", { api: "anthropic", url: "https://api.anthropic.com/v1", variables: ["ANTHROPIC_API_KEY"] }],
  ["openai", { api: "openai", url: "https://api.openai.com/v1", variables: ["OPENAI_API_KEY"] }],
  [
    "google",
    {
      api: "google",
      url: "https://generativelanguage.googleapis.com/v1beta",
      variables: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"],
    },
  ],
  ["ollama", { api: "openai-compatible", url: "http://127.0.0.1:11434/v1", variables: [] }],
]);

const OLLAMA_PORT = "11434";
export const GOOGLE_CREDENTIALS = "GOOGLE_APPLICATION_CREDENTIALS";

/** How a cloud is signed in to, if the provider has neither a key nor a header for that. */
const CLOUDS: Partial<Record<Api, { signIn: Endpoint["signIn"]; needs: string[] }>> = {
  bedrock: { signIn: "aws", needs: ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"] },
  vertex: { signIn: "google", needs: [GOOGLE_CREDENTIALS] },
};

export interface Endpoint {
  kind: "endpoint";
  api: Api;
  url: URL;
  key: string | undefined;
  /** The variable or the setting in which a person would change the key. */
  keySource: string;
  /** Set where the cloud's own credentials stand in for a key. */
  signIn?: "aws" | "google";
  /** The provider's `headers`, with their variables filled in and their names in lower case. */
  headers: Record<string, string>;
  body?: Record<string, unknown>;
  /** All that must be blanked in what the server sends back. */
  secrets: string[];
  /** The environment, which may name a proxy and a cloud's credentials. */
  env: Environment;
  window: number | undefined;
  timeout: number;
}

export function apiOf(provider: string, { providers }: Pick<Engines, "providers">): Api {
  return providers[provider]?.api ?? BUILT_IN.get(provider)?.api ?? "openai-compatible";
}

/** The variables that may hold a built-in provider's key. */
export function keyVariablesOf(provider: string): string[] {
  return BUILT_IN.get(provider)?.variables ?? [];
}

export function isOnThisMachine(provider: string, setting: Omit<ModelSettings, "folder">): boolean {
  const endpoint = resolveEndpoint(provider, setting);
  return endpoint.kind === "endpoint" && isLoopback(endpoint.url);
}

/** A harness may give an Ollama a name of its own, and then only the port tells. */
export function isOllama(provider: string, setting: Omit<ModelSettings, "folder">): boolean {
  const endpoint = resolveEndpoint(provider, setting);
  return provider === "ollama" || (endpoint.kind === "endpoint" && endpoint.url.port === OLLAMA_PORT);
}

/** Where a provider is and how to sign in, from the harness and its environment alone. */
export function resolveEndpoint(
  provider: string,
  { engines, env }: { engines: Pick<Engines, "providers">; env: ModelSettings["env"] },
): Endpoint | Failure {
  const own = engines.providers[provider] ?? {};
  const builtIn = BUILT_IN.get(provider);
  const written = own.url ?? builtIn?.url;
  if (written === undefined) {
    return failure("request", `the provider "${provider}" has no url. Give it one under \`providers:\``);
  }
  const missing = firstUnset([written, own.key, ...Object.values(own.headers ?? {})].join(" "), env);
  if (missing) return failure("request", notSet(missing));

  const address = expand(written, env).trim();
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    return failure(
      "request",
      `providers.${provider}.url must be an address that starts with http:// or https://`,
    );
  }
  const api = apiOf(provider, engines);
  // The vendors' own clients take a bare host, so people write one.
  const usual = BUILT_IN.get(api) ?? builtIn;
  if (url.pathname === "/" && usual) url.pathname = new URL(usual.url).pathname;
  if (url.pathname === "/" && api === "vertex") url.pathname = "/v1";
  // Azure's portal shows the addresses of its older APIs, which each deployment also serves at the current one.
  if (api === "azure" && /^\/(openai\/?(deployments\/.*|responses)?)?$/.test(url.pathname)) {
    url.pathname = "/openai/v1";
    url.searchParams.delete("api-version");
  }

  const variables = keyVariablesOf(provider);
  const variable = variables.find((name) => env[name]?.trim()) ?? variables[0];
  const key = own.key === undefined ? variable && env[variable]?.trim() : expand(own.key, env).trim();
  // A proxy in front of a vendor may hold the key itself.
  if (!key && variable && own.url === undefined) return failure("request", notSet(variable));
  const headers = Object.fromEntries(
    Object.entries(own.headers ?? {}).map(([name, value]) => [name.toLowerCase(), expand(value, env)]),
  );
  const cloud = key || headers.authorization ? undefined : CLOUDS[api];
  const unset = cloud?.needs.find((name) => !env[name]?.trim());
  if (unset) return failure("request", `${notSet(unset)}, or give the provider "${provider}" a \`key\``);
  const ownSource = `providers.${provider}.${own.key === undefined && own.headers ? "headers" : "key"}`;
  const keySource = cloud?.needs[0] ?? (own.key === undefined && variable ? variable : ownSource);
  const ofAws = cloud?.signIn === "aws" ? [env.AWS_SECRET_ACCESS_KEY, env.AWS_SESSION_TOKEN] : [];
  return {
    kind: "endpoint",
    api,
    url,
    key: key || undefined,
    keySource,
    signIn: cloud?.signIn,
    headers,
    body: own.body,
    secrets: [key, ...ofAws, ...secretsOfUrl(url), ...providerSecrets(own, env)].flatMap(
      (secret) => secret?.trim() || [],
    ),
    env,
    window: own.window,
    timeout: own.timeout ?? DEFAULT_TIMEOUT,
  };
}
