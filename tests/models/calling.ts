import { onTestFinished } from "vitest";
import { partsOf } from "../../src/documents/parts.ts";
import { openModels } from "../../src/models/models.ts";
import { wire } from "../support/wire.ts";

export const READ = {
  name: "Read",
  description: "Reads a file.",
  input: { type: "object", properties: { file_path: { type: "string" } }, required: ["file_path"] },
};

export const user = (text) => ({ role: "user", content: partsOf(text) });

/** Opens the models, and gives a function that calls them: names or choices, then parts of a request. */
export function caller({ providers = {}, attempts = 1, rest = 60, folder = ".", env = {}, onDownload } = {}) {
  const models = openModels({ engines: { providers, retry: { attempts, rest } }, folder, env, onDownload });
  onTestFinished(() => models.close());
  return (order, request = {}, listener = {}) =>
    models.call(
      [order].flat().map((model) => (typeof model === "string" ? { model } : model)),
      { system: "Be brief.", messages: [user("Hello")], tools: [], ...request },
      { signal: new AbortController().signal, ...listener },
    );
}

/** One mock as the provider `lab`. */
export async function lab(api, handler, { provider, ...options } = {}) {
  const { url, requests } = await wire(api, handler);
  return { requests, call: caller({ providers: { lab: { url, api, ...provider } }, ...options }) };
}
