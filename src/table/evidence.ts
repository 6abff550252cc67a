// The evidence for a row's values is in its stages' outputs: with each score, and by path for a stage with `fields`.
import type { Proven } from "../checks/fields/prove.ts";
import type { Score } from "../checks/scorecard.ts";
import { isMap } from "../documents/json.ts";
import { EVIDENCE } from "../harness/fields.ts";
import { type Column, partOf } from "./columns.ts";

export interface Evidence {
  column: Column;
  /** For a value in a list of records: the record's place, counted from 0, and the value's name in it. */
  within?: { index: number; name: string };
  value: unknown;
  /** The model's reason for a score. */
  reason: string;
  quotes: Proven["evidence"][];
}

export function evidenceIn(columns: Column[], stages: Record<string, unknown>): Evidence[] {
  return columns.flatMap((column): Evidence | Evidence[] => {
    const { source, stage, key, each } = column;
    const output = stage === null ? undefined : partOf(stages, stage);
    if (source === "criterion") {
      const given = partOf(output, "scores", key) as Score | undefined;
      return given ? { column, value: given.score, reason: given.reason, quotes: given.quotes } : [];
    }
    if (source !== "field") return [];
    const at = (path: string, value: unknown, within?: Evidence["within"]): Evidence[] => {
      const quote = partOf(output, EVIDENCE, path);
      return isMap(quote) ? [{ column, within, value, reason: "", quotes: [quote as never] }] : [];
    };
    const value = partOf(output, key);
    if (!each || !Array.isArray(value)) return at(key, value);
    return value.flatMap((record, index) =>
      each.flatMap(({ name }) => at(`${key}.${index}.${name}`, partOf(record, name), { index, name })),
    );
  });
}

export function pathOf({ column, within }: Pick<Evidence, "column" | "within">): string {
  return within ? `${column.name}.${within.index}.${within.name}` : column.name;
}

export function ambiguousIn(columns: Column[], stages: Record<string, unknown>): string[] {
  return evidenceIn(columns, stages)
    .filter(({ quotes }) => quotes.some(({ ambiguous }) => ambiguous))
    .map(pathOf);
}
