import type { Scope } from "../journal/scope.ts";
import type { Outcome, Tool, ToolContext } from "./tool.ts";

export interface ScopedCall {
  scope: Scope;
  /** True if an earlier process let this call in, and may have begun it. */
  isReentry: boolean;
  context(): Promise<Omit<ToolContext, "signal">>;
  /** Throws if today's rules deny this call. */
  confirm(): Promise<undefined>;
  redact(text: string): string;
}

/** A tool that is more than one step: it can ask a person, or run an agent. It is entered again from its start. */
export interface ScopedTool<Args = never> extends Omit<Tool<Args>, "run"> {
  /** Throws only to stop the run. */
  enter(args: Args, entry: ScopedCall): Promise<Outcome>;
}

export type AnyTool = Tool | ScopedTool;
