// The model that a person chooses in the console, for a folder that has no harness yet.
import * as z from "zod";
import type { NamedModel } from "../../drafting/named-model.ts";
import { DEMO, type OfferedModels, offeredModels, PROVIDERS } from "../../drafting/providers.ts";
import { PitwallError } from "../../harness/pitwall-error.ts";
import type { Environment } from "../../harness/variables.ts";
import { CURRENT_MODELS } from "../../models/catalogue.ts";
import { keyVariablesOf, resolveEndpoint } from "../../models/http/endpoint.ts";
import { EMBEDDED_MODEL } from "../../models/local/embedded.ts";

/** The name in HARNESS.md of a provider that is not built in, and the variable for its key. */
const [SERVER, SERVER_KEY] = ["server", "MODEL_SERVER_KEY"];

const builtIn = z.strictObject({ provider: z.enum(PROVIDERS.map(({ value }) => value)) });
const server = z.strictObject({
  provider: z.literal(SERVER),
  url: z
    .string()
    .regex(
      /^https?:\/\/[^\s@$?#]+$/,
      "must be an address such as http://localhost:8000/v1, with no key in it",
    )
    .max(1000),
  hasKey: z.boolean().default(false).describe(`Whether the server is sent the key ${SERVER_KEY}.`),
});
const name = z.string().regex(/^[^\s,]{1,200}$/, "must be one model's name");

export const PROVIDER = z.discriminatedUnion("provider", [builtIn, server]);
export const CHOICE = z.discriminatedUnion("provider", [
  builtIn.extend({ name }),
  server.extend({ name }),
  z.strictObject({ provider: z.enum(["embedded", "demo"]) }),
]);
export type ModelChosen = z.input<typeof CHOICE>;

export function namedModel(choice: z.output<typeof CHOICE> | undefined): NamedModel | undefined {
  if (!choice) return undefined;
  if (!("name" in choice)) return { name: choice.provider === "demo" ? DEMO : EMBEDDED_MODEL };
  const full = `${choice.provider}/${choice.name}`;
  return "url" in choice
    ? { name: full, url: choice.url, key: choice.hasKey ? SERVER_KEY : undefined }
    : { name: full };
}

export interface OfferedProvider {
  provider: string;
  label: string;
  /** The variable that holds its key, if it takes one. */
  key: string | null;
  hasKey: boolean;
  /** The models that Pitwall knows of. The provider may have newer ones. */
  models: string[];
}

export function offeredProviders(env: Environment): OfferedProvider[] {
  const all = [
    ...PROVIDERS.map(({ value, label }) => [value, label, keyVariablesOf(value)] as const),
    [SERVER, "Another server", [SERVER_KEY]] as const,
  ];
  return all.map(([provider, label, keys]) => ({
    ...{ provider, label, key: keys[0] ?? null },
    hasKey: keys.some((key) => env[key]),
    models: CURRENT_MODELS[provider] ?? [],
  }));
}

/** Asking a provider for its models also shows whether it takes the key. */
export function modelsAt(given: z.output<typeof PROVIDER>, env: Environment): Promise<OfferedModels> {
  const providers =
    "url" in given
      ? { [SERVER]: { url: given.url, key: given.hasKey ? `\${${SERVER_KEY}}` : undefined } }
      : {};
  const endpoint = resolveEndpoint(given.provider, { engines: { providers }, env });
  if (endpoint.kind === "failure") throw new PitwallError(`It cannot be asked: ${endpoint.error}.`);
  return offeredModels(given.provider, endpoint);
}
