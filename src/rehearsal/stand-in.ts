// In a rehearsal, a call with an effect outside the copy gets its recorded result, or is refused.
import { isDeepStrictEqual } from "node:util";
import { print } from "../harness/templates.ts";
import type { AnyTool } from "../tools/scoped-tool.ts";
import type { Outcome } from "../tools/tool.ts";
import type { RecordedResult } from "./rehearsal.ts";
import { NOT_PUSHED, REFUSED } from "./words.ts";

/** This lists the safe tools, so that a tool added later gets a stand-in until someone decides that it is safe. */
const STAYS_INSIDE = new Set(
  "Read Glob Grep Write Edit Bash Commit Search Sql Skill AskUser Propose".split(" "),
);

/** The owner's tools and servers work on the original folder, where no rule hides the cases from them. */
const NAMES_CASES = /["/\\]evals["/\\]/i;

export function leavesTheCopy(tool: string): boolean {
  return !STAYS_INSIDE.has(tool);
}

export class StandIns {
  readonly refused = new Set<string>();
  readonly #results: RecordedResult[];
  readonly #used = new Set<RecordedResult>();

  constructor(results: RecordedResult[]) {
    const hasPush = results.some(({ tool }) => tool === "Push");
    this.#results = hasPush ? results : [...results, { tool: "Push", result: NOT_PUSHED }];
  }

  /** A stand-in keeps the tool's description, effect and plan, so the model and the rules see what they always see. */
  standIn(tool: AnyTool): AnyTool {
    if (!leavesTheCopy(tool.name)) return tool;
    // Only a failure is taken from the record, since the tool can say what today's arguments would have done.
    const isFailing = this.#results.some((result) => result.tool === tool.name && result.failed);
    const rehearse = "enter" in tool ? undefined : tool.rehearse;
    if (rehearse && !isFailing) return { ...tool, run: rehearse };
    return "enter" in tool
      ? { ...tool, enter: async (args, entry) => this.#answer(tool, args) ?? tool.enter(args, entry) }
      : { ...tool, run: async (args, context) => this.#answer(tool, args) ?? tool.run(args, context) };
  }

  /** Returns the matching results in order, and then repeats the last. Undefined lets the real call be made. */
  #answer({ name, effect }: AnyTool, given: Record<string, unknown>): Outcome | undefined {
    const fitting = this.#results.filter(
      ({ tool, args = {} }) =>
        tool === name && Object.entries(args).every(([key, value]) => isDeepStrictEqual(value, given[key])),
    );
    const found = fitting.find((result) => !this.#used.has(result)) ?? fitting.at(-1);
    if (found) {
      this.#used.add(found);
      const { result, failed = false } = found;
      return { text: print(result) || "Done.", failed, ...(typeof result !== "string" && { value: result }) };
    }
    if (effect === "none" && !NAMES_CASES.test(JSON.stringify(given))) return undefined;
    this.refused.add(name);
    return { text: REFUSED, failed: true };
  }
}
