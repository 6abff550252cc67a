import { parseObject } from "../documents/json.ts";
import type { Scope } from "../journal/scope.ts";
import { type Attempted, TOOL_STEP } from "../tools/call-tool.ts";
import type { Call } from "../tools/vet-call.ts";
import type { RecordedCall } from "./progress.ts";

/** Reads the calls from the journal, so that an answer can show its queries without taking a model's word for them. */
export function callsIn(scope: Scope): RecordedCall[] {
  return [...scope.history()].flatMap((entry) => {
    if (entry.type !== "result" || entry.data.tag !== TOOL_STEP) return [];
    const [{ tool, args }, attempted] = [entry.data.input as Call, entry.data.value as Attempted];
    if (attempted.kind !== "ended") return [];
    return {
      tool,
      args: { query: args, ...parseObject(args) },
      result: attempted.text,
      failed: attempted.failed,
    };
  });
}
