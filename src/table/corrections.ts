// A correction is a person's own value for one place in a row. The model's answer stays as it was.
import { isMap } from "../documents/json.ts";
import type { Correction } from "../store/decisions.ts";
import { type Column, partOf } from "./columns.ts";
import type { Evidence } from "./evidence.ts";

type Values = Record<string, unknown>;
type Spot = Pick<Evidence, "column" | "within">;

/** Returns what a path such as "total" or "lines.0.amount" names, if the table has it. */
export function spotAt(columns: Column[], path: string): Spot | undefined {
  const whole = columns.find(({ name }) => name === path);
  if (whole) return { column: whole };
  for (const column of columns.filter(({ name }) => path.startsWith(`${name}.`))) {
    const [, index, name] = /^(0|[1-9]\d*)\.(.+)$/s.exec(path.slice(column.name.length + 1)) ?? [];
    if (name && column.each?.some((inner) => inner.name === name))
      return { column, within: { index: Number(index), name } };
  }
  return undefined;
}

/** Returns nothing if the spot is in a record that the row does not have. */
export function valueAtSpot(values: Values, { column, within }: Spot): unknown {
  const value = values[column.name];
  if (!within) return value ?? null;
  const record = Array.isArray(value) ? value[within.index] : undefined;
  return isMap(record) ? (partOf(record, within.name) ?? null) : undefined;
}

/** Leaves out each own value that the model has given too, and each for a place that the row no longer has. */
export function correctionsOf(
  columns: Column[],
  values: Values,
  own: Record<string, Correction>,
): Record<string, Correction> {
  const standing = Object.entries(own).filter(([path, { value }]) => {
    const spot = spotAt(columns, path);
    const models = spot && valueAtSpot(values, spot);
    return models !== undefined && models !== value;
  });
  return Object.fromEntries(standing);
}

/** Returns a row's values with the corrections in their places. */
export function correctedValues(columns: Column[], values: Values, own: Record<string, Correction>): Values {
  const corrected = { ...values };
  for (const [path, { value }] of Object.entries(correctionsOf(columns, values, own))) {
    const { column, within } = spotAt(columns, path) as Spot;
    const records = corrected[column.name] as object[];
    corrected[column.name] = within
      ? records.with(within.index, { ...records[within.index], [within.name]: value })
      : value;
  }
  return corrected;
}
