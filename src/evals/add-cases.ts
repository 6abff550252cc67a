// Real runs become cases, each of which expects the verdicts that its run gave.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PitwallError } from "../harness/pitwall-error.ts";
import { sortedItems } from "../records/results.ts";
import { requireShown } from "../records/withheld.ts";
import { nameOf, sceneOfRun } from "../rehearsal/past.ts";
import { findJob } from "../runs/find-job.ts";
import { folderFor } from "../runs/proposer-for.ts";
import { namedRun } from "../runs/result-of.ts";
import { requirePerson } from "../runtime/person.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { validSetup, withStore } from "../runtime/setup.ts";
import { valueAt, verdictsOf } from "../stages/paths.ts";
import { ASK } from "./read-cases.ts";
import { casePath, caseText } from "./write-case.ts";

/** Returns the new files' paths, relative to the harness. A job's run adds a case for each item that is done and not withheld. */
export async function addCases(runtime: Runtime, id: string): Promise<string[]> {
  const setup = await validSetup(runtime);
  requirePerson(runtime.folder, "start eval");
  const named = await namedRun(runtime.store, id);
  if (!["ask", "job", "item", "for-each"].includes(named.kind))
    throw new PitwallError(`Run ${id} is no run of a job or an agent, so it cannot become a case.`);
  requireShown(named);
  const context = await withStore(setup);
  const job = named.kind === "ask" ? undefined : findJob(setup.today, named.name);
  const runs =
    named.kind === "for-each"
      ? (await sortedItems(context.database, id, (item) => item)).filter(
          ({ status, withheld }) => status === "done" && !withheld,
        )
      : [named];
  if (runs.length === 0)
    throw new PitwallError(
      `Run ${id} has no item that is done and not withheld for a blind check. Name an item's own run.`,
    );
  const { files, redact } = await folderFor(setup);
  const added: string[] = [];
  const known = Object.entries(setup.today.files).flatMap(([path, text]) =>
    path.startsWith("evals/") ? text : [],
  );
  // A run that is already a case is skipped, because a duplicate would falsely narrow the confidence intervals.
  for (const run of runs.filter(({ id }) => !known.some((text) => text.includes(`From run ${id}.`)))) {
    const scene = await sceneOfRun(context, run);
    const stages = run.summary.progress.outputs;
    const verdicts = [...(job ? verdictsOf(job).keys() : [])].map((path) => [
      path,
      valueAt({ stages }, path),
    ]);
    const expect = Object.fromEntries(verdicts.filter(([, value]) => value !== undefined));
    const comment = `From run ${run.id}. Correct what it expects, and add what else a good result has.`;
    const path = casePath(job?.name ?? ASK, nameOf(run), (file) => files.read(file) !== null);
    mkdirSync(dirname(join(runtime.folder, path)), { recursive: true });
    writeFileSync(join(runtime.folder, path), redact(caseText({ scene, expect, comment, holdsText: true })), {
      flag: "wx",
    });
    added.push(path);
  }
  return added;
}
