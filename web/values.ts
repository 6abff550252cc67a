// A result's values, as a person reads them.
import type { JobOutline, ResultPage, ResultRow } from "./api.ts";
import { heading, when } from "./words.ts";

export type Column = ResultPage["columns"][number];

export const MOST_COMPARED = 3;

export function labelOf({ title, source }: Pick<Column, "title" | "source">): string {
  return source === "criterion" ? title : heading(title);
}

export function nameOfResult({ name, started }: ResultRow): string {
  return name ?? when(started);
}

export function valueAsText(value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(valueAsText).join(", ");
  return value === null || value === undefined
    ? ""
    : typeof value === "object"
      ? JSON.stringify(value)
      : String(value);
}

/** A job without verdicts of its own takes any word, and the console offers these two. */
export function choicesToDecide(verdicts: string[]): string[] {
  return verdicts.length > 0 ? verdicts : ["accepted", "rejected"];
}

export const verdictsOf = ({ choices }: JobOutline): string[] => choices[0]?.values ?? [];

/** A job's verdict may be one of its fields, such as "category". */
export function verdictLabel({ choices: [first] }: JobOutline): string {
  return heading(first?.path.split(".").at(-1) ?? "status");
}

/** A page on which all answers are scripted says so once, and not in each row. */
export function areScripted(rows: { models: string[] }[]): boolean {
  const models = rows.flatMap((row) => row.models);
  return models.length > 0 && models.every((model) => model.startsWith("script/"));
}

/**
 * A run that has not stopped has nothing to decide on yet. What it waits for is approved on its own page. But a blind
 * check comes before any approval, so it can be decided while its run waits.
 */
export function isUnderWay({ status, withheld }: ResultRow): boolean {
  return (status === "waiting" && !withheld) || status === "running";
}
