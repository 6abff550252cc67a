// A table in a stage's `reads` is shown whole, as CSV, or the stage is blocked. It is never cut.
import type { Setting } from "../agent/setting.ts";
import { partsOf } from "../documents/parts.ts";
import type { Stage } from "../harness/harness.ts";
import { print } from "../harness/templates.ts";
import { Blocked } from "../journal/stops.ts";
import { GUESSED_WINDOW, statedWindow } from "../models/reliability/window.ts";
import { estimateTokens } from "../models/tokens.ts";
import type { TypedTable } from "../tools/sql/typed-table.ts";
import { roomsFor } from "./long/room.ts";
import type { Reading } from "./reading.ts";
import { instructionsOf, joinParagraphs, materialOf, standingOf } from "./stage-prompt.ts";
import { agentOf, type Work } from "./work.ts";

/** These columns say how a result was made, and would take more tokens than all that it found. */
const BOOKKEEPING = ["run", "models"];

export function asCsv(columns: string[], rows: unknown[][]): string {
  const cell = (value: unknown): string =>
    /[",\r\n]/.test(print(value)) ? `"${print(value).replaceAll('"', '""')}"` : print(value);
  return [columns, ...rows].map((row) => row.map(cell).join(",")).join("\n");
}

/** Leaves out each column that is empty in all rows. A table with no rows keeps its columns. */
export function shownResults({ columns, rows }: TypedTable): string {
  const kept = [...columns.entries()].filter(
    ([at, { name }]) =>
      !BOOKKEEPING.includes(name) && (rows.length === 0 || rows.some((row) => row[at] !== null)),
  );
  return asCsv(
    kept.map(([, { name }]) => name),
    rows.map((row) => kept.map(([at]) => row[at])),
  );
}

export function adviceOn(tables: Pick<Reading, "name">[]): string {
  const name = tables[0]?.name;
  return `Take ${name} out of "reads", and let the agent query it with Sql: give the agent "tools: [Sql]" and "bind: { Sql: { database: ${JSON.stringify(name)} } }".`;
}

/** Throws `Blocked` if no model of the stage's agent has room for the tables among these readings. */
export async function requireRoom(
  readings: Reading[],
  stage: Stage,
  work: Work,
  setting: Setting,
): Promise<void> {
  const tables = readings.filter(({ table }) => table).toSorted((a, b) => b.text.length - a.text.length);
  if (tables.length === 0 || stage.doer.kind !== "agent") return;
  const agent = agentOf(stage, setting);
  // A rubric or `fields` reads a long item in parts, so the item does not have to fit beside the tables.
  const isInParts = stage.owes.kind === "scorecard" || stage.owes.kind === "fields";
  const others = readings.flatMap(({ table, text }) => (table ? [] : text));
  const prompt = [
    ...(await instructionsOf(stage, work)),
    ...materialOf(work, isInParts ? "" : undefined),
    ...others,
  ];
  const bare = { agent, standing: standingOf(work), prompt: partsOf(joinParagraphs(prompt)) };
  const room = Math.floor(Math.max(...(await roomsFor(bare, setting))));
  const tokens = tables.reduce((sum, { text }) => sum + estimateTokens(text), 0);
  // If there is no room even without the tables, the call's own error names the true cause.
  if (tokens <= room || room <= 0) return;
  // A text file has always been sent as it is. Where the window is only a guess, the server is left to refuse it.
  const order = setting.modelsFor(agent);
  const isGuess = (await setting.models.profiles(order)).some(
    ({ window }, at) => window >= GUESSED_WINDOW && order[at] && !statedWindow(order[at], setting.harness),
  );
  if (isGuess && tables.every(({ table }) => table === "as-written")) return;
  const figure = (count: number): string => count.toLocaleString("en-US");
  throw new Blocked(
    `The stage ${stage.name} reads ${tables.map(({ name }) => name).join(", ")}, of about ${figure(tokens)} tokens, and its model's window has room for ${figure(room)}. ${adviceOn(tables)}`,
  );
}
