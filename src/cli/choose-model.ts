// Which model a new harness gets, where nobody has named one.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { DEMO, offeredModels, PROVIDERS } from "../drafting/providers.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import type { Environment } from "../harness/variables.ts";
import { CURRENT_MODELS } from "../models/catalogue.ts";
import { keyVariablesOf, resolveEndpoint } from "../models/http/endpoint.ts";
import { EMBEDDED_MODEL, prepareLocalModel } from "../models/local/embedded.ts";
import { ignoreKeys } from "../upkeep/keys.ts";
import { ProgressDisplay } from "./progress.ts";
import { note } from "./terminal.ts";

export interface ChosenModel {
  model: string;
  /** The line for .env that holds the model's key, if the person gave one. */
  secret?: string;
}

/**
 * The person's choice at a terminal, and else the embedded model. If that cannot be had, the scripted
 * demo of the example in `folder`, or nothing.
 */
export async function chooseModel(folder: string, isInteractive: boolean): Promise<ChosenModel | undefined> {
  const hasDemo = existsSync(join(folder, "demo.yaml"));
  const chosen = isInteractive ? await askPerson(folder, hasDemo) : { model: EMBEDDED_MODEL };
  if (chosen.model !== EMBEDDED_MODEL) return chosen;

  const progress = new ProgressDisplay();
  const ready = await prepareLocalModel(EMBEDDED_MODEL, {
    folder,
    env: process.env,
    onDownload: (download) => progress.on({ type: "download", ...download }),
  }).finally(() => progress.stop());
  if (ready.ok) {
    note(`Using the embedded model, ${EMBEDDED_MODEL}.`);
    note(
      "It runs on this machine and sends nothing anywhere. It is small, so read the quotes behind its scores.",
    );
    return chosen;
  }
  note(`No model is named, and the embedded one cannot be had. ${ready.problem}`, "yellow");
  if (hasDemo)
    note("Using the scripted demo instead: its replies come from a file, and not from a model.", "yellow");
  return hasDemo ? { model: DEMO } : undefined;
}

export function saveSecret(folder: string, { secret }: ChosenModel): void {
  if (!secret) return;
  ignoreKeys(folder);
  appendFileSync(join(folder, ".env"), `\n${secret}\n`, { mode: 0o600 });
  note(`The key is saved in ${join(folder, ".env")}. Keep that file to yourself.`);
}

async function askPerson(folder: string, hasDemo: boolean): Promise<ChosenModel> {
  const { select, text, password, isCancel } = await import("@clack/prompts");
  const output = process.stderr;
  async function answer(question: Promise<string | symbol>): Promise<string> {
    const given = await question;
    if (isCancel(given)) throw new PitwallError("No model was chosen, so nothing was done.");
    return String(given).trim();
  }

  const options = [
    ...PROVIDERS,
    {
      value: EMBEDDED_MODEL,
      label: "The embedded model",
      hint: "no account, and nothing leaves this machine; a 1.5 GB download",
    },
    ...(hasDemo ? [{ value: DEMO, label: "The scripted demo", hint: "no model: replies from a file" }] : []),
  ];
  const picked = await answer(select({ message: "Which model should do the work?", options, output }));
  const provider = PROVIDERS.find(({ value }) => value === picked);
  if (!provider) return { model: picked };
  const file = join(folder, ".env");
  const env = { ...(existsSync(file) && parseEnv(readFileSync(file, "utf8"))), ...process.env };
  const variables = keyVariablesOf(picked);
  const [variable] = variables.some((name) => env[name]) ? [] : variables;
  const message = `Your ${provider.label} key (or leave it empty, and set ${variable} later)`;
  const key = variable && (await answer(password({ message, output })));

  const names = await modelsOf(picked, key ? { ...env, [variable]: key } : env);
  const offered = [...names.map((value) => ({ value, label: value })), { value: "", label: "Another" }];
  const name =
    (await answer(select({ message: "Which of its models?", options: offered, maxItems: 12, output }))) ||
    (await answer(
      text({
        message: "Its name",
        validate: (given) => (given?.trim() ? undefined : "Type its name."),
        output,
      }),
    ));
  return { model: `${picked}/${name}`, secret: key ? `${variable}=${key}` : undefined };
}

/** Returns the provider's own list of models if that can be had, and puts the models that Pitwall knows first. */
async function modelsOf(provider: string, env: Environment): Promise<string[]> {
  const endpoint = resolveEndpoint(provider, { engines: { providers: {} }, env });
  if (endpoint.kind === "failure") return CURRENT_MODELS[provider] ?? [];
  const { models, problem } = await offeredModels(provider, endpoint);
  if (problem)
    note(`Its list of models could not be had (${problem}), so these names may be out of date.`, "yellow");
  return models;
}
