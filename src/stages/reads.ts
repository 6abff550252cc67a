// A stage's `reads` give it outputs, files, tables and the run's diff, in addition to the item and the inputs.

import { readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Setting } from "../agent/setting.ts";
import { tooLarge } from "../documents/limits.ts";
import { isBinaryDocument, readDocument } from "../documents/read-document.ts";
import { isWorkbook } from "../documents/read-table.ts";
import type { Stage } from "../harness/harness.ts";
import { print } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { mayRead } from "../policy/decide.ts";
import { findFiles } from "../policy/find-files.ts";
import { pathPattern, pathTest } from "../policy/path-pattern.ts";
import type { Policy } from "../policy/policy.ts";
import { isTableFile, tablesInFile } from "../tools/sql/file-tables.ts";
import type { Caller } from "../tools/vet-call.ts";
import { readArtifact } from "./artifact.ts";
import { asCsv, requireRoom, shownResults } from "./read-tables.ts";
import type { Reading } from "./reading.ts";
import { authorOf, pathOf, type Work } from "./work.ts";

export async function gatherReads(
  scope: Scope,
  stage: Stage,
  work: Work,
  setting: Setting,
): Promise<Reading[]> {
  const author = authorOf(stage, setting);
  const readings: Reading[] = [];
  for (const read of stage.reads) {
    if (read.kind === "stage") {
      const output = work.progress.outputs[read.name] ?? null;
      if (output !== null) readings.push({ kind: "output", name: read.name, text: print(output) });
      continue;
    }
    const path = read.kind === "file" ? await pathOf(read.path, work, setting.workspace) : undefined;
    const found = await scope.step("reads", { effect: "none", input: path }, async (): Promise<Reading[]> => {
      const { policy } = await author.context();
      const all =
        path !== undefined
          ? await readFiles(policy, path, stage)
          : [
              read.kind === "results"
                ? await readResults(read.job, setting)
                : await readDiff(policy, author, stage),
            ];
      // A table that is refused here is not recorded, so the store keeps no copy of it.
      await requireRoom([...readings, ...all], stage, work, setting);
      return all.map((reading) => ({ ...reading, text: author.redact(reading.text) }));
    });
    readings.push(...found);
  }
  return readings;
}

function wantedBy({ unread }: Stage, workspace: string): (path: string) => boolean {
  const tests = unread.map((pattern) => pathTest(pathPattern(workspace, pattern), false));
  return (path) => !tests.some((covers) => covers(join(workspace, path)));
}

async function readResults(job: string, { resultsOf, stage }: Setting): Promise<Reading> {
  const table = await resultsOf(job);
  if (!table)
    throw new Blocked(`The stage ${stage} reads results:${job}, but the harness no longer has that job.`);
  return { kind: "table", name: `results:${job}`, text: shownResults(await table.read()), table: "as-csv" };
}

async function readDiff(policy: Policy, author: Caller, stage: Stage): Promise<Reading> {
  const { diffFor } = await import("../tools/git/review-changes.ts");
  return {
    kind: "diff",
    name: "what this run has changed",
    text: await diffFor(policy, await author.baseline(true), wantedBy(stage, policy.workspace)),
  };
}

/** `path` may be a file, a folder or a glob. */
async function readFiles(policy: Policy, path: string, stage: Stage): Promise<Reading[]> {
  const { workspace } = policy;
  const refuse = (cause: string): Blocked =>
    new Blocked(`The stage ${stage.name} reads ${path}, but ${cause}`);
  const isOpen = (file: string): boolean => mayRead(policy, join(workspace, file));
  const stats = statSync(join(workspace, path), { throwIfNoEntry: false });
  if (stats?.isFile() && !isOpen(path))
    throw refuse("a rule denies that, or wants a person asked. Change one of the two.");
  const found = stats?.isDirectory()
    ? (await findFiles(join(workspace, path), "**")).map((file) => posix.join(path, file))
    : stats
      ? [path]
      : await findFiles(workspace, path);
  const files = found.filter(isOpen).filter(wantedBy(stage, workspace));
  if (files.length === 0) throw refuse("the workspace has no such file that may be read.");
  const readings: Reading[] = [];
  for (const name of files) {
    const excess = tooLarge(statSync(join(workspace, name)).size);
    if (excess) throw refuse(`${name} cannot be read. ${excess}`);
    if (isWorkbook(name)) {
      const sheets = await tablesInFile(name, readFileSync(join(workspace, name)));
      if (!sheets.ok) throw refuse(`${name} cannot be read. ${sheets.problem}`);
      const shown = sheets.value.map(({ name: sheet, columns, rows }) => {
        const cells = rows.map(({ fields }) => columns.map((column) => fields[column]));
        return `${sheets.value.length > 1 ? `Sheet: ${sheet}\n` : ""}${asCsv(columns, cells)}`;
      });
      readings.push({ kind: "table", name, text: shown.join("\n\n"), table: "as-csv" });
      continue;
    }
    const source = isBinaryDocument(name) ? null : readArtifact(workspace, name);
    const document =
      source === null ? await readDocument(name, readFileSync(join(workspace, name))) : undefined;
    if (document?.ok === false) throw refuse(`${name} cannot be read. ${document.problem}`);
    const text = source ?? document?.value.text ?? "";
    readings.push({ kind: "file", name, text, ...(isTableFile(name) && { table: "as-written" }) });
  }
  return readings;
}
