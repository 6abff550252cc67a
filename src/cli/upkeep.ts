// The commands that look after a harness which runs by itself.

import { PitwallError } from "../harness/pitwall-error.ts";
import type { Role } from "../store/tokens.ts";
import { issueToken, revoke, tokensOf } from "../upkeep/tokens.ts";
import { describeEnd } from "./describe-run.ts";
import { describeWaiting } from "./describe-waiting.ts";
import { EXIT } from "./finish.ts";
import { type Flags, print, withHarness } from "./session.ts";
import { lines, note, paragraphs, plural, table } from "./terminal.ts";

/** Worst first. */
const EXITS = [1, 4, 3];

export function runDue(
  flags: Flags,
  job: string | undefined,
  { due: _due, new: isNew, ...others }: { due?: boolean; new?: boolean },
): Promise<void> {
  if (job !== undefined || Object.keys(others).length > 0)
    throw new PitwallError("--due runs each job that is due, so it takes no job, --input or --again.");
  return withHarness(flags, async ({ harness, progress, command }) => {
    const result = await harness.runDue({ new: isNew });
    const { runs, problems } = result;
    progress.pause();
    print(
      flags,
      result,
      () =>
        paragraphs(
          runs.flatMap((run) => [
            `${run.name}: ${describeEnd(run, command)}`,
            describeWaiting(run.waiting, command),
          ]),
        ) || (problems.length > 0 ? "" : "Nothing is due."),
    );
    for (const { job, error } of problems) note(`${job} could not start. ${error}`, "red");
    const codes = [...runs.map(({ status }) => EXIT[status]), ...problems.map(() => 1)];
    process.exitCode = EXITS.find((code) => codes.includes(code)) ?? 0;
  });
}

const listOf = (heading: string, texts: string[]): string | false =>
  texts.length > 0 && lines([heading, ...texts.map((text) => `- ${text}`)]);

export function forget(
  flags: Flags,
  job: string,
  item: string,
  options: { dryRun?: boolean },
): Promise<void> {
  return withHarness(flags, async ({ harness }) => {
    const result = await harness.forget(job, item, options);
    const [erased, emptied] = options.dryRun ? ["Would erase", "Would empty"] : ["Erased", "Emptied"];
    print(flags, result, () =>
      paragraphs([
        `${erased} ${result.item}: ${plural(result.erased.length, "run")}.`,
        listOf(`${emptied} the runs that had read it:`, result.emptied),
        listOf("Out of its reach:", result.unreached),
      ]),
    );
  });
}

export function prune(flags: Flags, options: { olderThan: number; dryRun?: boolean }): Promise<void> {
  return withHarness(flags, async ({ harness }) => {
    const result = await harness.prune(options);
    print(flags, result, () =>
      paragraphs([
        `${options.dryRun ? "Would erase" : "Erased"} ${plural(result.runs, "run")}, with ${plural(result.items, "item")}. Reports and other files stay.`,
        listOf("Out of its reach:", result.unreached),
      ]),
    );
  });
}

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
    print(flags, tokens, () =>
      rows.length > 0 ? table(["Name", "Role", "Made", "Until"], rows) : "There is no token.",
    );
  });
}

export function revokeToken(flags: Flags, name: string): Promise<void> {
  return withHarness(flags, async ({ runtime }) => {
    await revoke(runtime, name);
    print(flags, { revoked: name }, () => `The token of ${name} no longer works.`);
  });
}

export function migrate(flags: Flags, options: { from?: string; to?: string }): Promise<void> {
  return withHarness(flags, async ({ harness }) => {
    const result = await harness.migrate(options);
    print(flags, result, () =>
      lines([
        `Copied ${plural(result.runs, "run")} from ${result.from} to ${result.to}, and compared all ${result.rows} rows.`,
        !result.inUse && 'Now set "database" in HARNESS.md to the copy, or remove that line for SQLite.',
        "The original is as it was. Delete it once you no longer need it.",
      ]),
    );
  });
}
