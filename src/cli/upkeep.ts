// The commands that look after a harness which runs by itself.

import { PitwallError } from "../harness/pitwall-error.ts";
import type { Role } from "../store/tokens.ts";
import type { DueResult } from "../unattended/run-due.ts";
import type { Forgotten } from "../upkeep/erasing/forget.ts";
import type { Pruned } from "../upkeep/erasing/prune.ts";
import type { Migrated } from "../upkeep/migrate.ts";
import { issueToken, revoke, tokensOf } from "../upkeep/tokens.ts";
import { describeEnd } from "./describe-run.ts";
import { describeWaiting } from "./describe-waiting.ts";
import { exitCodeOf } from "./finish.ts";
import { type Flags, print, report, withHarness } from "./session.ts";
import { lines, note, paragraphs, plural, table } from "./terminal.ts";

/** Of the exit codes of several runs, the one that comes first here is the command's. */
const EXITS = [5, 1, 4, 3];

export async function runDue(
  flags: Flags,
  job: string | undefined,
  { due: _due, new: isNew, ...others }: { due?: boolean; new?: boolean },
): Promise<void> {
  if (job !== undefined || Object.keys(others).length > 0)
    throw new PitwallError("--due runs each job that is due, so it takes no job, --input or --again.");
  const describe = ({ runs, problems }: DueResult, command: string): string =>
    paragraphs(
      runs.flatMap((run) => [
        `${run.name}: ${describeEnd(run, command)}`,
        describeWaiting(run.waiting, command),
      ]),
    ) || (problems.length > 0 ? "" : "Nothing is due.");
  const { runs, problems } = await report(flags, ({ harness }) => harness.runDue({ new: isNew }), describe);
  for (const { job, error } of problems) note(`${job} could not start. ${error}`, "red");
  const codes = [...runs.map(exitCodeOf), ...problems.map(() => 1)];
  process.exitCode = EXITS.find((code) => codes.includes(code)) ?? 0;
}

const listOf = (heading: string, texts: string[]): string | false =>
  texts.length > 0 && lines([heading, ...texts.map((text) => `- ${text}`)]);

export function addToken(flags: Flags, name: string, { role }: { role: Role }): Promise<void> {
  return withHarness(flags, async ({ runtime }) => {
    const issued = await issueToken(runtime, { name, role });
    print(flags, issued, () => issued.token);
    note(
      lines([
        "It is shown only now.",
        issued.link && `This link signs ${name} in to the console:\n${issued.link}`,
      ]),
    );
  });
}

export function listTokens(flags: Flags): Promise<void> {
  return withHarness(flags, async ({ runtime }) => {
    const tokens = await tokensOf(runtime.store);
    const rows = tokens.map(({ name, role, made, temporary }) => [
      name,
      role,
      made.slice(0, 10),
      temporary ? "its server stops" : "",
    ]);
    print(flags, tokens, () => table(["Name", "Role", "Made", "Until"], rows) || "There is no token.");
  });
}

export function revokeToken(flags: Flags, name: string): Promise<void> {
  return withHarness(flags, async ({ runtime }) => {
    await revoke(runtime, name);
    print(flags, { revoked: name }, () => `The token of ${name} no longer works.`);
  });
}

export function describeForgotten({ item, erased, emptied, unreached }: Forgotten, isDry = false): string {
  return paragraphs([
    `${isDry ? "Would erase" : "Erased"} ${item}: ${plural(erased.length, "run")}.`,
    listOf(`${isDry ? "Would empty" : "Emptied"} the runs that had read it:`, emptied),
    listOf("Out of its reach:", unreached),
  ]);
}

export function describePruned({ runs, items, unreached }: Pruned, isDry = false): string {
  return paragraphs([
    `${isDry ? "Would erase" : "Erased"} ${plural(runs, "run")}, with ${plural(items, "item")}. Reports and other files stay.`,
    listOf("Out of its reach:", unreached),
  ]);
}

export function describeMigrated({ runs, rows, from, to, inUse }: Migrated): string {
  return lines([
    `Copied ${plural(runs, "run")} from ${from} to ${to}, and compared all ${rows} rows.`,
    !inUse && 'Now set "database" in HARNESS.md to the copy, or remove that line for SQLite.',
    "The original is as it was. Delete it once you no longer need it.",
  ]);
}
