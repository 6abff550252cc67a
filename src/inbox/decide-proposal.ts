// This file carries out a person's decision on a proposal, which is the only way in which Pitwall changes a harness.

import { PitwallError, tooLate } from "../harness/pitwall-error.ts";
import type { Proposal } from "../proposals/proposal.ts";
import { vet } from "../proposals/proposer.ts";
import type { RunResult } from "../records/shown.ts";
import { inputToday, startRunIn } from "../runs/claims.ts";
import { execute } from "../runs/execute.ts";
import { folderFor } from "../runs/proposer-for.ts";
import { resultOf } from "../runs/result-of.ts";
import { mayBeEmpty } from "../runtime/may-be-empty.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { validSetup, withStore } from "../runtime/setup.ts";
import { findProposal, type Offered, type Ruling, ruleOn } from "../store/proposals.ts";

export async function rule(runtime: Runtime, offered: Offered<Proposal>, ruling: Ruling): Promise<RunResult> {
  const { id, proposal } = offered;
  if (offered.ruling) throw alreadyDecided(offered);
  // A draft of `new` may be all that its folder has, and then it names its own model.
  const isNew = proposal.origin === "new";
  const context = await withStore(await validSetup(isNew ? mayBeEmpty(runtime) : runtime));
  const folder = await folderFor(context);
  function requireFresh(): void {
    const stale = folder.files.staleIn(proposal);
    if (stale.length === 0) return;
    throw new PitwallError(
      `Proposal ${id} is stale: ${stale.join(", ")} changed after it was made. Nothing was written. Reject it, or have it made anew: pitwall answer ${id} "Bring it up to date."`,
    );
  }
  if (ruling.decision === "revised") {
    if (ruling.note.trim() === "") throw new PitwallError("Say how the proposal should be different.");
    if (!isNew) context.modelsFor(context.today.defaultAgent);
  } else if (ruling.decision === "approved") {
    requireFresh();
    const vetted = await vet(folder, proposal);
    if (!vetted.ok) throw new PitwallError(`Proposal ${id} no longer fits the harness. ${vetted.problem}`);
    const unseen = vetted.value.proposal.loosens.filter((line) => !proposal.loosens.includes(line));
    if (unseen.length > 0)
      throw new PitwallError(
        `Proposal ${id} is stale: it would now loosen more than it says. ${unseen.join(" ")}`,
      );
  }

  // The files are written under the store's lock, so the second of two proposals for one file is found stale. After a
  // crash before the decision is recorded, the proposal still waits, and approving it again finishes the work.
  const grant = await context.database.transaction(async (sql) => {
    // A proposal that is to be revised keeps waiting until its replacement exists.
    if (ruling.decision !== "revised" && !(await ruleOn(sql, id, ruling)))
      throw alreadyDecided((await findProposal<Proposal>(sql, id)) ?? offered);
    const started = await startRunIn(sql, context, id, { kind: "ruling", ...inputToday(context), ruling });
    if (ruling.decision === "approved") {
      requireFresh();
      folder.files.write(proposal);
    }
    return started;
  });
  await execute(context, grant);
  return resultOf(runtime, grant.run);
}

function alreadyDecided({ id, ruling }: Offered<Proposal>): PitwallError {
  return tooLate(`${id} was already ${ruling?.decision}, by ${ruling?.by} at ${ruling?.at}.`);
}
