// The commands on a job's table: `results` and `decide`.
import { PitwallError } from "../harness/pitwall-error.ts";
import type { Decided } from "../results/decide.ts";
import type { ResultPage, ResultQuery } from "../results/table.ts";
import { asText } from "../table/columns.ts";
import { doubtsOf, marksOf } from "../table/doubts.ts";
import { type Flags, report } from "./session.ts";
import { lines, oneLine, paragraphs, plural, table } from "./terminal.ts";

const LONGEST_CELL = 30;
const EVERY_ROW = Number.MAX_SAFE_INTEGER - 1;

export async function results(flags: Flags, job: string | undefined, options: ResultQuery): Promise<void> {
  const given = options.to === undefined ? { limit: EVERY_ROW, ...options } : options;
  await report(flags, ({ harness }) => harness.results(job, given), describeResults);
}

function describeResults({ columns, results: rows, next, written }: ResultPage): string {
  if (written)
    return lines([
      `Wrote ${plural(written.rows, "result")} to ${written.file}.`,
      written.kept && `The file that was there is not as Pitwall wrote it, so it is kept as ${written.kept}.`,
    ]);
  if (rows.length === 0) return "There is no such result.";
  const cell = (value: unknown, type: string): string =>
    type === "records" && Array.isArray(value) ? String(value.length) : oneLine(asText(value), LONGEST_CELL);
  const hasOwnVerdict = columns.some(({ source }) => source === "criterion");
  return paragraphs([
    table(
      ["Item", "Verdict", "Sure", "Total", ...columns.map(({ name }) => name), "Decision", "Marks"],
      rows.map((row) => [
        row.key ?? row.run,
        (hasOwnVerdict && row.verdict) || "",
        row.sure === null ? "" : row.sure ? "yes" : "no",
        asText(row.total),
        ...columns.map(({ name, type }) => cell(row.values[name], type)),
        row.decision?.verdict ?? "",
        marksOf(row),
      ]),
    ),
    lines(rows.flatMap((row) => doubtsOf(row).map(({ text }) => `${row.key ?? row.run}: ${oneLine(text)}`))),
    next && `For the next page, add --after ${next}`,
  ]);
}

export async function decide(
  flags: Flags,
  [job, item, verdict]: [string, string?, string?],
  {
    from,
    note,
    value: values,
    ...common
  }: { from?: string; note?: string; value?: Record<string, string>; blind?: boolean },
): Promise<void> {
  if (from !== undefined && (item ?? note ?? values) !== undefined)
    throw new PitwallError(
      "--from takes the items, decisions, notes and values from the table, so give none beside it.",
    );
  await report(
    flags,
    ({ harness }) => {
      if (from !== undefined) return harness.decide(job, { from, ...common });
      if (item !== undefined && verdict !== undefined)
        return harness.decide(job, item, verdict, { note, values, ...common });
      throw new PitwallError("Give an item and a verdict, or a table of them with --from.");
    },
    describeDecided,
  );
}

function describeDecided({ recorded, unchanged }: Decided): string {
  const [only] = recorded.length + unchanged === 1 ? recorded : [];
  if (only) return `Recorded "${only.decision.verdict}" for ${only.key ?? only.run}.`;
  if (recorded.length + unchanged === 0) return 'The column "decision" is empty, so nothing was recorded.';
  const same = unchanged > 0 ? ` ${unchanged} had been decided that way already.` : "";
  return `Recorded ${plural(recorded.length, "decision")}.${same}`;
}
