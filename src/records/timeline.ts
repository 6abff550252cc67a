// A timeline is a run's steps as a tree of stages, their agents and their calls. Traces and the console both show it.
import { firstNameIn, segmentOf } from "../journal/record.ts";
import { insideOf, REJECTED } from "../tools/call-tool.ts";
import type { RunRecord, Step } from "./shown.ts";

export interface Branch {
  kind: "stage" | "agent" | "model" | "tool" | "check";
  name: string;
  /** The id is unique within the run. */
  id: string;
  /** `start` and `end` are in milliseconds since 1970. */
  start: number;
  end: number;
  /** The step that this branch shows. An agent's step is its prompt, and a stage has none. */
  step: Step | null;
  branches: Branch[];
  /** The person whose rejection made this check fail, as when they would not have the answer saved. */
  by?: string;
}

/** `stages` are the names of the job's stages. */
export function timelineOf(
  steps: Step[],
  stages: string[],
  decisions: RunRecord["decisions"] = [],
): Branch[] {
  const top: Branch[] = [];
  /** Maps a revision and a path to the chain of branches, outermost first, that holds the steps below that path. */
  const holders = new Map<string, Branch[]>();
  for (const step of steps) {
    const segments = step.path.split("/");
    const placeOf = (depth: number): string => `${step.revision}/${segments.slice(0, depth).join("/")}`;
    const start = Date.parse(step.started);
    const end = start + (step.ms ?? 0);
    let depth = segments.length - 1;
    while (depth > 0 && !holders.has(placeOf(depth))) depth--;
    let chain = holders.get(placeOf(depth)) ?? [];
    function add(kind: Branch["kind"], name: string, id: string, own: Step | null, by?: string): Branch[] {
      const branch = { kind, name, id, start, end, step: own, branches: [], ...(by && { by }) };
      (chain.at(-1)?.branches ?? top).push(branch);
      return [...chain, branch];
    }

    const stage = firstNameIn(step.path);
    if (depth === 0 && segments.length > 1 && stages.includes(stage)) {
      chain = add("stage", stage, placeOf(1), null);
      holders.set(placeOf(1), chain);
    }
    const id = `${placeOf(segments.length)} ${step.status === "failed" ? step.started : ""}`.trim();
    if (step.kind === "prompt") {
      const { agent = "" } = (step.input ?? {}) as { agent?: string };
      holders.set(placeOf(segments.length - 1), add("agent", agent, id, step));
    } else if (step.kind === "tool") {
      // A sub-agent or a tool in code records its steps in a scope beside the step that admitted the call.
      const { tool } = step.input as { tool: string };
      holders.set(
        `${placeOf(segments.length - 1)}/${segmentOf(insideOf(tool), 1)}`.replace("//", "/"),
        add("tool", tool, id, step),
      );
    } else if (step.kind === "model") add("model", step.model ?? "", id, step);
    else if (step.kind === "check") add("check", "check", id, step, rejecterOf(step, decisions));
    for (const above of chain) above.end = Math.max(above.end, end);
  }
  return top;
}

function rejecterOf({ text, started }: Step, decisions: RunRecord["decisions"]): string | undefined {
  if (!text?.includes(REJECTED)) return undefined;
  return decisions.findLast(({ decision, at }) => decision === "rejected" && at <= started)?.by;
}
