// A job as it has been loaded.
import type { ModelChoice } from "../engines.ts";
import type { ForEach } from "../for-each.ts";
import type { At } from "../problems.ts";
import type { Schedule } from "../schedule.ts";
import type { Template } from "../templates.ts";
import type { Budget, ContextFile } from "./agent.ts";
import type { Rubric } from "./owed.ts";
import type { Stage } from "./stage.ts";

export interface Job {
  name: string;
  description: string;
  /** Each stage is given these two: the text above the first stage, and knowledge/jobs/<job>.md. */
  introduction: Template;
  knowledge: ContextFile[];
  forEach: ForEach | undefined;
  inputs: Record<string, Input>;
  exclusive: boolean;
  /** Whether a template, a check or a stage asks what the run has changed. */
  tracksChanges: boolean;
  concurrency: number;
  timezone: string | undefined;
  schedule: Schedule | undefined;
  /** Whether it runs by itself when an item arrives. */
  watch: boolean;
  /** It runs by itself when a run of this other job ends with something new. */
  after: (At & { job: string }) | undefined;
  budget: Budget;
  stages: Stage[];
  output: Template | undefined;
  /** The tables in which an `assert` looks things up, by name. */
  tables: Record<string, LookupTable>;
  /** Items for which this gives the same text are duplicates. */
  same: Template | undefined;
  /** If this expression holds for a finished run or item, the command exits with 5. */
  failIf: Template | undefined;
  report: Report | undefined;
  /** The share of sure results that must match people's decisions, and the share of results that is checked blind. */
  trust: { agree: number; check: number } | undefined;
  /** What the harness tells the models of every job, and the model of each agent that names none. */
  shared: { briefing: string; context: ContextFile[]; model: ModelChoice[] | undefined };
  /** How its real runs are judged. Without a rubric, by a general one. */
  monitor: { sample: number; rubric: Rubric | undefined; schedule: Schedule | undefined };
}

export interface LookupTable extends At {
  /** This path starts at the workspace. */
  file: string;
  key: string;
  sheet: string | undefined;
}

export interface Input {
  /** If this is a list, it holds the choices. */
  type: "text" | "number" | "boolean" | "file" | string[];
  description?: string;
  default?: unknown;
}

export type ReportFormat = "markdown" | "html" | "csv" | "xlsx";

export interface Report {
  /** Without a template, the report is Pitwall's own. */
  template: Template | undefined;
  to: Template;
  format: ReportFormat;
}
