// The `tables:` of a job.
import * as z from "zod";
import { inWorkspace } from "./for-each.ts";
import type { LookupTable } from "./harness.ts";
import { text } from "./keys.ts";
import type { At } from "./problems.ts";

export const tablesKey = z.record(
  text,
  z.strictObject({ rows: inWorkspace, key: text, sheet: text.optional() }),
);

export function readTables(
  written: z.output<typeof tablesKey> = {},
  at: (name: string) => At,
): Record<string, LookupTable> {
  return Object.fromEntries(
    Object.entries(written).map(([name, { rows, key, sheet }]) => [
      name,
      { ...at(name), file: rows, key, sheet },
    ]),
  );
}
