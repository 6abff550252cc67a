export type { Chat } from "./conversations/chat.ts";
export { PitwallError } from "./harness/pitwall-error.ts";
export type { Harness, HarnessOptions } from "./library/interface.ts";
export { openHarness } from "./library/open-harness.ts";
export type { ItemResult, RunResult } from "./records/shown.ts";
export type { HarnessEvent } from "./runtime/events.ts";
export { defineTool, type ToolDefinition } from "./tools/define-tool.ts";
