import type { Api, Engines } from "../../harness/engines.ts";
import { expand, firstUnset, notSet } from "../../harness/variables.ts";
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

export interface Endpoint {
  kind: "endpoint";
  api: Api;
  url: URL;
  key: string | undefined;
  /** Where a person would change the key. */
  keySource: string;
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
  return endpoint.kind === "endpoint" && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(endpoint.url.hostname);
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
  const missing = firstUnset(`${written} ${own.key ?? ""}`, env);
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

  const variables = keyVariablesOf(provider);
  const variable = variables.find((name) => env[name]?.trim()) ?? variables[0];
  const key = own.key === undefined ? variable && env[variable]?.trim() : expand(own.key, env).trim();
  // A proxy in front of a vendor may hold the key itself.
  if (!key && variable && own.url === undefined) return failure("request", notSet(variable));
  const keySource = own.key === undefined && variable ? variable : `providers.${provider}.key`;
  return {
    kind: "endpoint",
    api,
    url,
    key: key || undefined,
    keySource,
    timeout: own.timeout ?? DEFAULT_TIMEOUT,
  };
}
