// A proposal: a change to harness files, a reason and evidence. Only a person's acceptance writes it.
import type { Attempt } from "../documents/document.ts";
import type { Change } from "../harness/changed-source.ts";
import type { LoadedHarness } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import type { Offered, Ruling } from "../store/proposals.ts";
import { unifiedDiff } from "../tools/files/unified-diff.ts";

export type Origin = "capture" | "Propose" | "calibrate" | "harden" | "optimize";

export interface Draft {
  origin: Origin;
  /** One line. It is also the commit's subject. */
  title: string;
  reason: string;
  evidence: string;
  /** `before` is the text that a change was made from, where that was read earlier than now. */
  changes: (Change & { before?: string | null })[];
  /** JSON, for its origin alone to read. */
  detail?: unknown;
  /** The proposal that it revises, and who asked for that. */
  replaces?: { id: string } & Omit<Ruling, "decision">;
}

/** A draft that has been seen to load. It is part of the store's format. */
export interface Proposal extends Omit<Draft, "changes"> {
  changes: (Change & { before: string | null })[];
  loosens: string[];
}

/** What the runtime gives a run that makes proposals. */
export interface Proposer {
  /** A harness file as it is now, with its own line ends, or null. Throws for a path that no proposal may change. */
  read(path: string): string | null;
  /** Checks that the harness would load, and records nothing. A problem is worded for the draft's writer. */
  vet(draft: Draft): Promise<Attempt<{ proposal: Proposal; harness: LoadedHarness }>>;
  /** Vets it, and puts it in the inbox. Gives its id. */
  offer(scope: Scope, draft: Draft): Promise<Attempt<string>>;
  /** All of one origin, decided or not. */
  earlier(origin: Origin): Promise<Offered<Proposal>[]>;
}

/** For a person. What it loosens comes first. */
export async function describeProposal({
  loosens,
  title,
  reason,
  evidence,
  changes,
}: Proposal): Promise<string> {
  const diffs = await Promise.all(
    changes.map(async ({ path, before, text }) => {
      const diff = await unifiedDiff(path, before ?? undefined, text ?? "");
      return text === null ? diff.replace(`+++ ${path}\n`, "+++ /dev/null\n") : diff;
    }),
  );
  return [
    loosens.length > 0 && `This loosens the harness:\n${loosens.map((line) => `- ${line}`).join("\n")}`,
    title,
    `Reason: ${reason}`,
    evidence && `Evidence: ${evidence}`,
    diffs.join(""),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** A title, from the start of a longer text. */
export function titleOf(text: string): string {
  const [sentence = ""] = text.trim().split(/(?<=[.!?])\s|\n/);
  const letters = [...sentence.replace(/\s+/g, " ").replace(/\.$/, "")];
  return letters.length > 72 ? `${letters.slice(0, 71).join("")}…` : letters.join("");
}
