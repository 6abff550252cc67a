// What can be said of a model without running or calling anything.
import { existsSync } from "node:fs";
import type { Engines, ModelChoice } from "../harness/engines.ts";
import type { ModelSettings } from "./backend.ts";
import { retirementOf, suggestModels } from "./catalogue.ts";
import { resolveEndpoint } from "./http/endpoint.ts";
import { locate, missingFile } from "./local/locate.ts";
import { missingRuntime } from "./local/runtime.ts";
import { priceOf } from "./price.ts";
import { splitName } from "./split-name.ts";

export interface ModelProblem {
  severity: "error" | "warning";
  message: string;
  /** A script file, as the model's name gives it. Without it, the problem lies where the model is named. */
  file?: string;
  line?: number;
}

export async function inspectModel(
  choice: ModelChoice,
  setting: ModelSettings,
): Promise<{ problems: ModelProblem[]; priced: boolean }> {
  return {
    problems: await problemsOf(choice.model, setting),
    priced: await isPriced(choice, setting.engines),
  };
}

async function isPriced(choice: ModelChoice, engines: Engines): Promise<boolean> {
  return (await priceOf(choice, engines, { input: 1, output: 1 })) !== null;
}

async function problemsOf(model: string, setting: ModelSettings): Promise<ModelProblem[]> {
  const { provider, name } = splitName(model);
  if (provider === "script") {
    const { readScript } = await import("./script/read-script.ts");
    const read = await readScript(setting.folder, name);
    return "problems" in read
      ? read.problems.map((problem) => ({ severity: "error", file: name, ...problem }))
      : [];
  }
  if (provider === "local") return localProblems(model, setting);
  const endpoint = resolveEndpoint(provider, setting);
  const retirement = retirementOf(model);
  return [
    retirement && `${retirement}. ${suggestModels(model)}.`,
    endpoint.kind === "failure" && `${model}: ${endpoint.error}.`,
  ].flatMap((message) => (message ? [{ severity: "warning", message }] : []));
}

function localProblems(model: string, setting: ModelSettings): ModelProblem[] {
  const source = locate(model, setting);
  if (source.kind === "misnamed") return [{ severity: "error", message: source.problem }];
  const absent = source.kind === "file" && !existsSync(source.path) ? missingFile(source.path) : undefined;
  return [absent, missingRuntime()].flatMap((message) => (message ? [{ severity: "warning", message }] : []));
}
