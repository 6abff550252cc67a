// What a draft made of each sample, for the person who decides on the draft.
import type { Job } from "../harness/harness.ts";
import type { Rehearsal } from "../rehearsal/rehearsal.ts";
import { scorecardsIn } from "../stages/verdicts.ts";
import { asText, columnsOf, valuesOf } from "../table/columns.ts";
import { evidenceIn } from "../table/evidence.ts";

export interface TriedSample {
  name: string;
  /** Why the sample has no result, if it has none. */
  error: string | null;
  /** Only a job with a rubric gives a verdict and a total. */
  verdict: string | null;
  total: number | null;
  /** Whether a part of the sample was not read, or a value was left empty for want of a quote. */
  degraded: boolean;
  /** Each criterion or field, with its first quote. A value that the sample does not have is empty. */
  values: { title: string; value: string; quote: string | null }[];
}

export function triedOf(job: Job, name: string, rehearsal: Rehearsal): TriedSample {
  const { status, error, stages, output, degraded } = rehearsal;
  if (status !== "done")
    return { name, error: error ?? status, verdict: null, total: null, degraded, values: [] };
  const columns = columnsOf(job);
  const [values, evidence] = [valuesOf(columns, { stages, output, cells: {} }), evidenceIn(columns, stages)];
  const card = scorecardsIn(job, stages)[0]?.[1];
  return {
    ...{ name, error: null, verdict: card?.verdict ?? null, total: card?.total ?? null, degraded },
    values: columns.map((column) => ({
      title: column.title,
      value: asText(values[column.name] ?? ""),
      quote: evidence.find((each) => each.column === column && !each.within)?.quotes[0]?.text ?? null,
    })),
  };
}

export function describeTried(tried: TriedSample[]): string {
  if (tried.length === 0) return "It has not been tried, because no sample was given.";
  const line = (text: string): string => text.replace(/\s*\n\s*/g, "; ");
  const described = tried.map(({ name, error, verdict, total, degraded, values }) => {
    const outcome = error ? `no result. ${error}` : verdict ? `${verdict}, with a total of ${total}` : "done";
    return [
      `${name}: ${line(outcome)}${degraded ? " (degraded)" : ""}`,
      ...values.map(
        ({ title, value, quote }) =>
          `  ${title}: ${line(value) || "not found"}${quote ? `, from "${quote.replace(/\s+/g, " ")}"` : ""}`,
      ),
    ].join("\n");
  });
  const done = tried.filter(({ error }) => error === null).length;
  return [`In a rehearsal, ${done} of ${tried.length} samples got a result.`, ...described].join("\n");
}
