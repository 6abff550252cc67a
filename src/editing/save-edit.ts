// An edit is stored as a proposal that its author has approved, in one step. It never waits in the inbox, where a
// person who may only decide could accept it.
import { notFound, PitwallError, tooLate } from "../harness/pitwall-error.ts";
import { inMannerOf, merged } from "../proposals/lines.ts";
import type { Proposal } from "../proposals/proposal.ts";
import type { RunResult } from "../records/shown.ts";
import { inputToday, startRunIn } from "../runs/claims.ts";
import { execute } from "../runs/execute.ts";
import { resultOf } from "../runs/result-of.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { withStore } from "../runtime/setup.ts";
import { newId } from "../store/ids.ts";
import { addProposal, findProposal, ruleOn } from "../store/proposals.ts";
import { enterVersion, historyUpTo } from "../store/versions.ts";
import { plain } from "../tools/files/rewrite.ts";
import { type EditedFile, freshChangesOf, staleEdit, vetEdit } from "./edit.ts";
import { noteToday } from "./history.ts";
import { type OpenFolder, openFolder } from "./open-folder.ts";

/** Returns the run that commits the edit. The files are saved even if that run fails. */
export function saveEdit(
  runtime: Runtime,
  edited: EditedFile[],
  note: string,
  by: string,
): Promise<RunResult> {
  return save(runtime, (folder) => freshChangesOf(folder, edited), note, by);
}

/** Takes back one entry of the history, as a new edit. Later changes to other lines stay. */
export async function undo(runtime: Runtime, number: number, by: string): Promise<RunResult> {
  const { database } = await runtime.store.open();
  const [entry] = await historyUpTo(database, 1, number);
  if (entry?.number !== number) throw notFound(`The history has no entry ${number}.`);
  const proposal = entry.proposal && (await findProposal<Proposal>(database, entry.proposal))?.proposal;
  if (!proposal)
    throw new PitwallError(
      "Only an edit made here, or an accepted proposal, can be undone. Edit the file instead.",
    );
  if (proposal.origin === "new" && proposal.changes.some(({ path }) => path === "HARNESS.md"))
    throw new PitwallError(
      "This made the harness, and undoing it would leave none. Edit its files, or add another job.",
    );
  return save(runtime, (folder) => reversed(folder, proposal), `Undo: ${proposal.title}`, by);
}

function reversed(folder: OpenFolder, { changes }: Proposal): Proposal["changes"] {
  const back = changes.map(({ path, before, text }) => {
    const now = folder.read(path);
    if (now === text || now === before) return { path, before: now, text: before };
    const both = now && before && text ? merged(plain(text), plain(before), plain(now)) : undefined;
    if (both === undefined)
      throw tooLate(`The same lines of ${path} were changed again later. Undo that first, or edit the file.`);
    return { path, before: now, text: inMannerOf(now ?? "", both) };
  });
  if (back.every(({ before, text }) => before === text)) throw tooLate("This has been undone already.");
  return back;
}

async function save(
  runtime: Runtime,
  changesIn: (folder: OpenFolder) => Proposal["changes"],
  note: string,
  by: string,
): Promise<RunResult> {
  // Two edits of different files may each be sound, and break the harness together. So if another version came in
  // while this edit was being vetted, it is vetted again.
  for (;;) {
    const seen = await noteToday(runtime);
    const folder = await openFolder(runtime);
    const { proposal, harness } = await vetEdit(folder, changesIn(folder), note);
    const context = await withStore({ ...folder.setup, today: harness });
    const grant = await context.database.transaction(async (sql) => {
      if ((await historyUpTo(sql, 1))[0]?.number !== seen) return undefined;
      const id = newId();
      const ruling = { decision: "approved" as const, note: "", by, at: new Date().toISOString() };
      const started = await startRunIn(sql, context, id, { kind: "ruling", ...inputToday(context), ruling });
      await addProposal(sql, { run: started.run, step: "edit", id }, proposal);
      await ruleOn(sql, id, ruling);
      const stale = folder.files.staleIn(proposal);
      if (stale.length > 0) throw staleEdit(stale);
      folder.files.write(proposal);
      await enterVersion(sql, harness, id);
      return started;
    });
    if (!grant) continue;
    await execute(context, grant);
    return resultOf(runtime, grant.run);
  }
}
