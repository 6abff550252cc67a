// This is the body of a `ruling` run, which commits or revises a proposal after a person has decided on it.
import { callerOf } from "../agent/caller.ts";
import type { Drafted } from "../drafting/propose-job.ts";
import type { Scope } from "../journal/scope.ts";
import { messageOf } from "../journal/stops.ts";
import type { Feedback } from "../learning/calibrate.ts";
import type { Tuning } from "../learning/optimize.ts";
import { revise } from "../learning/revise.ts";
import { commitProposal } from "../proposals/commit-proposal.ts";
import { type Draft, type Origin, type Proposal, signature } from "../proposals/proposal.ts";
import type { RunContext } from "../runtime/runtime.ts";
import { findProposal } from "../store/proposals.ts";

/** A reviser makes a proposal again as a person has asked, and returns the run's output. */
type Reviser = (
  scope: Scope,
  context: RunContext,
  proposal: Proposal,
  request: NonNullable<Draft["replaces"]>,
) => Promise<unknown>;

/** These proposals are measured again, because their evidence would no longer be true after a mere rewording. */
const REVISERS: Partial<Record<Origin, Reviser>> = {
  calibrate: async (scope, context, { detail }, request) =>
    (await import("../learning/calibrate.ts")).proposeRule(scope, context, detail as Feedback, request),
  new: async (scope, context, { detail }, request) =>
    (await import("../drafting/propose-job.ts")).reviseJob(scope, context, detail as Drafted, request),
  async optimize(scope, context, { detail }, request) {
    const { proposeRewrite } = await import("../learning/optimize.ts");
    const { proposal, reason } = await proposeRewrite(scope, context, detail as Tuning, request);
    return proposal
      ? `Revised as proposal ${proposal}.`
      : `It found nothing, so the proposal stands as it was. ${reason}`;
  },
};

const reword: Reviser = async (scope, context, proposal, request) =>
  `Revised as proposal ${await revise(scope, context, proposal, request)}.`;

export async function runRuling(scope: Scope, context: RunContext<"ruling">): Promise<unknown> {
  const { run, input, harness } = context;
  const proposal = (await findProposal<Proposal>(context.database, run.name))?.proposal;
  if (!proposal) throw new Error(`The store is damaged: it has lost proposal ${run.name}.`);
  const { decision, ...said } = input.ruling;
  if (decision === "rejected") return `Rejected by ${said.by}: ${proposal.title}. Nothing was changed.`;
  if (decision === "revised")
    return (REVISERS[proposal.origin] ?? reword)(scope, context, proposal, { id: run.name, ...said });

  const paths = proposal.changes.map(({ path }) => path).join(", ");
  const caller = callerOf(context, harness.plainAgent, { warrant: "author" });
  // The step is safe to repeat, because a second try finds nothing to commit.
  const committed = await scope.step("commit", { effect: "repeatable" }, async ({ signal }) =>
    commitProposal(proposal, said.by, { ...(await caller.context()), signal }).catch((error) => {
      throw new Error(`${paths} changed as accepted, but could not be committed. ${messageOf(error)}`);
    }),
  );
  const accepted = `${signature(proposal, said.by)}: ${proposal.title}. Changed ${paths}. ${committed}`;
  if (proposal.origin !== "new") return accepted;
  const { makeRoom } = await import("../drafting/make-room.ts");
  return `${accepted}\n${await makeRoom(scope, context, proposal.detail as Drafted)}`;
}
