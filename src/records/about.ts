// What a run is about, in one line, so that two runs of one job can be told apart.
import type { Proposal } from "../proposals/proposal.ts";
import type { Sql } from "../store/database.ts";
import { findProposal } from "../store/proposals.ts";
import { countItems, takersOf } from "../store/run-items.ts";
import { findRun } from "../store/runs.ts";
import { readInput } from "./run-input.ts";
import type { StoredRun, Summary } from "./summary.ts";

const LONGEST = 200;

/** Returns null if the run was given nothing that would tell it from another. */
export async function aboutOf(sql: Sql, run: StoredRun): Promise<string | null> {
  const text = (await requestOf(sql, run)).trim();
  const letters = [...text.slice(0, LONGEST * 10).replace(/\s+/g, " ")];
  return letters.length > LONGEST ? `${letters.slice(0, LONGEST - 1).join("")}…` : letters.join("") || null;
}

async function requestOf(sql: Sql, run: StoredRun): Promise<string> {
  if (run.kind === "item") {
    // The job's run has the same inputs, and its record does not hold the item's whole text.
    const [taker = ""] = await takersOf(sql, run.id);
    const job = await findRun<Summary>(sql, taker);
    const input = job && (await readInput(sql, job));
    return input?.kind === "for-each" ? describeInputs(input.input) : "";
  }
  const input = await readInput(sql, run);
  switch (input.kind) {
    case "ask":
      return run.summary.isRefused ? "" : input.prompt;
    case "job":
      return input.conversation === undefined
        ? describeInputs(input.input)
        : `After the conversation: ${/^Person: (.*)/.exec(String(input.input.transcript))?.[1] ?? input.conversation}`;
    case "for-each":
      return [describeInputs(input.input), await describeItems(sql, run), input.rescore && "scored again"]
        .filter(Boolean)
        .join(" · ");
    case "calibrate":
      return input.request.feedback;
    case "new":
      return input.request.description;
    case "preview":
      return `${input.request.changes.map(({ path }) => path).join(", ")} on ${run.name}`;
    case "ruling":
      return (await findProposal<Proposal>(sql, run.name))?.proposal.title ?? "";
    default:
      return "";
  }
}

async function describeItems(sql: Sql, { id, status }: StoredRun): Promise<string> {
  const { count, first } = await countItems(sql, id);
  if (first === null) return status === "done" ? "nothing new" : "";
  const key = (await findRun<Summary>(sql, first))?.summary.subject?.key ?? "an item";
  return count > 1 ? `${key} and ${count - 1} more` : key;
}

/** The first input is usually the request itself, so it goes without its name. */
function describeInputs(values: Record<string, unknown>): string {
  return Object.entries(values)
    .flatMap(([name, value], index) => {
      if (value === null || value === false || value === "") return [];
      if (value === true) return name;
      const text = typeof value === "object" ? (value as { name: string }).name : String(value);
      return index === 0 && typeof value !== "number" ? text : `${name}: ${text}`;
    })
    .join(" · ");
}
