import type { Job } from "../harness/harness.ts";
import { assertsOf } from "../harness/job-variables.ts";
import type { Problems } from "../harness/problems.ts";
import { messageOf } from "../journal/stops.ts";

/** Reports a table that cannot be read, and a column that an `assert` has misspelt, before any model is called. */
export async function checkTables(
  { tables, stages }: Job,
  workspace: string,
  problems: Problems,
): Promise<void> {
  if (Object.keys(tables).length === 0) return;
  const [{ tablesUsedBy }, { loadTable }] = await Promise.all([
    import("../checks/assert.ts"),
    import("../checks/lookup-tables.ts"),
  ]);
  for (const table of Object.values(tables)) {
    const fault = await loadTable(table, workspace).then(() => undefined, messageOf);
    if (fault) return problems.error(table, fault);
  }
  for (const check of stages.flatMap(assertsOf))
    await tablesUsedBy(check, tables, workspace).catch((error) => problems.error(check, messageOf(error)));
}
