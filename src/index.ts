import type { Harness, HarnessOptions } from "./library/interface.ts";

export type { FieldsOutput as Fields } from "./checks/fields/contract.ts";
export type { Score, Scorecard } from "./checks/scorecard.ts";
export type { Chat } from "./conversations/chat.ts";
export type { Quote } from "./documents/document.ts";
export { PitwallError } from "./harness/pitwall-error.ts";
export type { Answer, Harness, HarnessOptions } from "./library/interface.ts";
export type { ItemResult, RunResult } from "./records/shown.ts";
export type { HarnessEvent } from "./runtime/events.ts";
export { defineTool, type ToolDefinition } from "./tools/define-tool.ts";

/** Opens a harness. Throws a `PitwallError` that lists every error if the harness is not valid. */
export async function openHarness(folder: string, options: HarnessOptions = {}): Promise<Harness> {
  // Nearly all of Pitwall is loaded only here, so a program that opens no harness does not wait for it.
  return (await import("./library/open-harness.ts")).openHarness(folder, options);
}
