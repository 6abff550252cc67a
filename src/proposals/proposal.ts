// A proposal is a change to harness files, with a reason and evidence. It is written only when a person approves it.
import type { Attempt } from "../documents/document.ts";
import type { Change } from "../harness/changed-source.ts";
import type { LoadedHarness } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import type { Offered, Ruling } from "../store/proposals.ts";
import { unifiedDiff } from "../tools/files/unified-diff.ts";

export type Origin =
  "capture" | "Propose" | "calibrate" | "harden" | "optimize" | "agreement" | "new" | "edit";

export interface Draft {
  origin: Origin;
  /** The title is one line, and is also the commit's subject. */
  title: string;
  reason: string;
  evidence: string;
  /** `before` is the text that a change was made from. It is needed only if the file was read some time ago. */
  changes: (Change & { before?: string | null })[];
  /** JSON data that only the proposal's origin reads. */
  detail?: unknown;
  /** The proposal that this draft revises, and who asked for the revision. */
  replaces?: { id: string } & Omit<Ruling, "decision">;
}

/** A draft with which the harness is known to load. This type is part of the store's format. */
export interface Proposal extends Omit<Draft, "changes"> {
  changes: (Change & { before: string | null })[];
  loosens: string[];
}

export interface Proposer {
  /** Returns a harness file with its line ends as they are, or null. Throws for a path that no proposal may change. */
  read(path: string): string | null;
  /** Checks that the harness would load, and records nothing. A problem is worded for the draft's writer. */
  vet(draft: Draft): Promise<Attempt<{ proposal: Proposal; harness: LoadedHarness }>>;
  /** Vets the draft and puts it in the inbox. Returns the proposal's id. */
  offer(scope: Scope, draft: Draft): Promise<Attempt<string>>;
  /** Returns all proposals of one origin, whether or not they have been decided. */
  earlier(origin: Origin): Promise<Offered<Proposal>[]>;
}

/** Describes a proposal for a person, starting with what it loosens. */
export async function describeProposal(proposal: Proposal): Promise<string> {
  const { loosens, title, reason, evidence, changes } = proposal;
  return [
    loosens.length > 0 && `This loosens the harness:\n${loosens.map((line) => `- ${line}`).join("\n")}`,
    title,
    `Reason: ${reason}`,
    evidence && `Evidence: ${evidence}`,
    await diffOf(changes),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export async function diffOf(changes: Proposal["changes"]): Promise<string> {
  const diffs = changes.map(async ({ path, before, text }) => {
    const diff = await unifiedDiff(path, before ?? undefined, text ?? "");
    return text === null ? diff.replace(`+++ ${path}\n`, "+++ /dev/null\n") : diff;
  });
  return (await Promise.all(diffs)).join("");
}

/** Says who had a change written. */
export function signature({ origin }: Proposal, by: string): string {
  return `${origin === "edit" ? "Saved" : "Accepted"} by ${by}`;
}

export function titleOf(text: string): string {
  const [sentence = ""] = text.trim().split(/(?<=[.!?])\s|\n/);
  const letters = [...sentence.replace(/\s+/g, " ").replace(/\.$/, "")];
  return letters.length > 72 ? `${letters.slice(0, 71).join("")}…` : letters.join("");
}
