// An eval rehearses its cases, so its run tells what the model makes of their items, even of one that waits for a blind check.
import { tooLate } from "../harness/pitwall-error.ts";
import type { JournalEntry } from "../journal/record.ts";
import type { Summary } from "../records/summary.ts";
import type { Scene } from "../rehearsal/rehearsal.ts";
import type { Sql } from "../store/database.ts";
import { readEntries } from "../store/entries.ts";
import { findRun } from "../store/runs.ts";
import { withheldRows } from "../store/withheld.ts";

/** Throws if the run has a case whose item has the name of one that is withheld now, whichever of the two came first. */
export async function requireCasesShown(sql: Sql, id: string): Promise<void> {
  const run = await findRun(sql, id);
  if (run?.kind !== "eval" && run?.kind !== "optimize") return;
  const entries = await readEntries<JournalEntry>(sql, { run: run.id, revision: run.revision });
  const tasks = entries
    .flatMap((entry) =>
      entry.type === "result" && entry.path === "cases"
        ? Object.values(entry.data.value as Record<string, Scene>)
        : [],
    )
    .flatMap(({ task }) => ("job" in task ? task : []));
  for (const job of new Set(tasks.map((task) => task.job))) {
    const names = new Set(tasks.filter((task) => task.job === job).map(({ item }) => item?.name));
    for (const row of await withheldRows(sql, job)) {
      const subject = (await findRun<Summary>(sql, row.run))?.summary.subject;
      if (subject && names.has(subject.name))
        throw tooLate(
          `This run has a case for ${subject.key}, which waits for a blind check. It is shown once a person has decided on that item.`,
        );
    }
  }
}
