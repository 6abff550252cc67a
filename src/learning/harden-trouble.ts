// This file proposes a rule or a check against something that has gone wrong in several runs.

import { askAside } from "../agent/aside.ts";
import type { Setting } from "../agent/setting.ts";
import { objectSchema, refused, SOME_TEXT } from "../checks/contract.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { changesOf, EDITS_SCHEMA, type FileEdit } from "../proposals/edits.ts";
import { tightening } from "../proposals/loosening.ts";
import { type Draft, type Proposer, titleOf } from "../proposals/proposal.ts";
import type { Trouble } from "./troubles.ts";
import * as words from "./words.ts";

/** Returns a line that says what was proposed, or why nothing was. */
export async function hardenTrouble(
  scope: Scope,
  setting: Setting,
  proposer: Proposer,
  trouble: Trouble,
): Promise<string> {
  const { what, file, runs, cases } = trouble;
  const subject = `${what} in ${runs.length} runs.`;
  // Until it happens again, a person's decision on it stands.
  const detail = `${file} ${what} ${runs[0]}`;
  const decided = await scope.step(
    "earlier",
    { effect: "none" },
    async () =>
      (await proposer.earlier("harden")).find(({ proposal }) => proposal.detail === detail)?.id ?? null,
  );
  if (decided) return `${file}: ${subject} Proposal ${decided} was about that.`;

  const before = proposer.read(file);
  try {
    const draft = await askAside<{ reason: string; changes: FileEdit[] }, Draft | string>(scope, setting, {
      name: "harden",
      instructions: words.HARDENING_A_FAILURE,
      prompt: words.failureToHarden(subject, cases, file, before ?? ""),
      schema: objectSchema({ reason: SOME_TEXT, changes: EDITS_SCHEMA }),
      async check({ reason, changes: edits }) {
        if (edits.length === 0) return { ok: true, value: reason };
        if (edits.some(({ file_path }) => file_path !== file)) return refused(`Change only ${file}.`);
        const changes = changesOf(edits, () => before);
        if (!changes.ok) return refused(changes.problem);
        const made: Draft = {
          origin: "harden",
          title: titleOf(reason),
          reason,
          evidence: [
            `${subject} The latest is ${runs[0]}.`,
            ...cases.slice(0, 3).map((text) => `- ${text}`),
          ].join("\n"),
          changes: changes.value.map((change) => ({ ...change, before })),
          detail,
        };
        const vetted = await proposer.vet(made);
        if (!vetted.ok) return refused(vetted.problem);
        const isEnforced = (limit: string): boolean => !limit.startsWith('the rule "');
        return tightening(setting.harness, vetted.value.harness).some(isEnforced)
          ? { ok: true, value: made }
          : refused("This adds no tagged rule and no check, so the runtime would enforce nothing of it.");
      },
    });
    if (typeof draft === "string") return `${file}: ${subject} No rule or check can stop it: ${draft}`;
    const offered = await proposer.offer(scope, draft);
    return `${file}: ${subject} ${offered.ok ? `See proposal ${offered.value}.` : offered.problem}`;
  } catch (error) {
    if (!(error instanceof Blocked)) throw error;
    await setting.meter.requireRoom();
    return `${file}: ${subject} The model found nothing that holds. ${error.message}`;
  }
}
