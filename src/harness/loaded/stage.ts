// A stage as it has been loaded: who does it, and what it reads and writes.
import type { At } from "../problems.ts";
import type { Template } from "../templates.ts";
import type { Agent, Check } from "./agent.ts";
import type { Owed } from "./owed.ts";

export interface Stage {
  name: string;
  doer: Doer;
  instructions: Template;
  reads: Read[];
  /** Paths, as in a rule, that are left out of the diff and the files that it reads. */
  unread: string[];
  /** Whether a model that takes pictures is shown the item's pages beside its text. */
  seesPages: boolean;
  owes: Owed;
  writes: Writes | undefined;
  checks: Check[];
  attempts: number | undefined;
  /** Whether the run goes on when a value stays unproven or an `assert` still fails at the last attempt. */
  goesOnUnresolved: boolean;
  when: Template | undefined;
  isSandboxed: boolean;
}

export interface Writes {
  path: Template;
  append: boolean;
  /** False gives the file a free name. True lets it replace the file of another item. */
  overwrite: boolean | undefined;
}

export type Doer =
  | { kind: "agent"; agent: Agent }
  | { kind: "run"; command: Template; timeout: number | undefined }
  | { kind: "tool"; tool: string; args: Record<string, unknown>; at: At }
  | { kind: "approval"; question: Template; backTo: string | undefined };

export type Read =
  | { kind: "stage"; name: string }
  | { kind: "file"; path: Template }
  | { kind: "diff" }
  | { kind: "results"; job: string };
