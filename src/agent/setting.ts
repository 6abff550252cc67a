import type { ModelChoice } from "../harness/engines.ts";
import type { Agent, ContextFile, Guard, LoadedHarness, Skill } from "../harness/harness.ts";
import type { Environment } from "../harness/variables.ts";
import type { Models } from "../models/model.ts";
import type { Permission, Policy } from "../policy/policy.ts";
import type { Blobs } from "../store/blobs.ts";
import type { Delegate } from "../tools/code-tool.ts";
import type { HookSite } from "../tools/hooks/fire.ts";
import type { AnyTool } from "../tools/scoped-tool.ts";
import type { ResultsTable } from "../tools/sql/typed-table.ts";
import type { Caller } from "../tools/vet-call.ts";
import type { Meter } from "./meter.ts";

/** What happens inside a run, as it happens. Replayed steps tell nothing. */
export type Activity =
  | { type: "turn"; stage: string | null }
  /** Part of a reply. A `miss` voids the parts before it. */
  | { type: "text"; text: string }
  | { type: "tool"; tool: string; args: string }
  | { type: "miss"; model: string; error: string; wait: number | null }
  | { type: "notice"; text: string };

/** What holds for every agent of a harness. Pitwall's own questions to a model, such as a judge's, get none of it. */
export interface Briefing {
  text: string;
  files: ContextFile[];
  guards: Guard[];
}

/** The part of a run's context that an agent uses, and where in the run the agent stands. */
export interface Setting extends Pick<Caller, "baseline" | "redact"> {
  /** The workspace's real path. */
  workspace: string;
  /** The id of the conversation, or else of the run. */
  session: string;
  env: Environment;
  models: Models;
  /** Throws if no model is named for the agent. */
  modelsFor(agent: Agent): ModelChoice[];
  /** The tools of these names or patterns, or all of them. It connects the servers that they need. */
  tools(names: string[] | undefined, delegate: Delegate, signal: AbortSignal): Promise<AnyTool[]>;
  /** The rules of the harness and of these agents and skills, as the run began and as they are today. */
  policy(agents: Agent[], skills?: Skill[]): Promise<Policy>;
  /** It must not throw. */
  tell(activity: Activity): void;
  blobs: Blobs;
  /** Returns a job's table of results, or undefined if there is no such job. */
  resultsOf(job: string): Promise<ResultsTable | undefined>;
  /** Whether this confidence reaches the threshold that the job has learned for this judge. In a rehearsal none does. */
  isSure(job: string, judge: string, confidence: number | null): Promise<boolean>;
  /** The harness as it was when the run began. */
  harness: LoadedHarness;
  briefing: Briefing;
  meter: Meter;
  stage: string | null;
  /** The agents above this one, whose limits hold for it too. */
  callers: Agent[];
  /** The skills that this agent or one above it has started. Their rules and hooks hold until that agent finishes. */
  skills: Skill[];
  /** This is absent where no hook may fire: in a rehearsal, and in Pitwall's own questions. */
  hooks?: HookSite;
  /** The rules by which a stage may write its own file, and no other stage's. */
  granted: Permission[];
  isSandboxed: boolean;
}
