// This file finds the secrets that must not appear in any record, prompt or proposal.
import { mailSecrets } from "../harness/mail.ts";
import { providerSecrets } from "../harness/providers.ts";
import { type Environment, redaction } from "../harness/variables.ts";
import type { Setup } from "./runtime.ts";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;
const PASSWORD_IN_URL = /^\w+:\/\/[^/@:]*:([^@]+)@/;

const redactions = new WeakMap<Environment, ReturnType<typeof redaction>>();

export function secretsOf({ env, today }: Setup): ReturnType<typeof redaction> {
  const named = (): string[] =>
    Object.entries(env).flatMap(([name, value]) =>
      value && SECRET_NAME.test(name) && !/^[/~]/.test(value)
        ? value
        : (PASSWORD_IN_URL.exec(value ?? "")?.[1] ?? []),
    );
  const ofProviders = (): string[] =>
    Object.values(today.providers).flatMap((provider) => providerSecrets(provider, env));
  const known =
    redactions.get(env) ?? redaction([...named(), ...ofProviders(), ...mailSecrets(today.mail, env)]);
  redactions.set(env, known);
  return known;
}
