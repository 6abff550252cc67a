// Runs, in words and tables for a person.

import { join, relative } from "node:path";
import { isMap } from "../documents/json.ts";
import type { ItemResult, RunHeading, RunRecord, RunResult, Step } from "../records/shown.ts";
import { WITHHELD } from "../records/withheld.ts";
import { spellOut } from "../tools/fill-command.ts";
import { describeMeasured } from "./describe-measured.ts";
import { describeWaiting } from "./describe-waiting.ts";
import { dollars, secondsOf, timeOf } from "./figures.ts";
import { lines, oneLine, paragraphs, plural, table } from "./terminal.ts";

/** A kind that is not here goes by its own name. */
const TITLES: Partial<Record<RunHeading["kind"], string>> = {
  "for-each": "job",
  item: "job",
  ruling: "decision on proposal",
};

export function describeOutput(result: Pick<RunResult, "kind" | "output">): string {
  const { output } = result;
  if (output === null) return "";
  return typeof output === "string" ? output : (describeMeasured(result) ?? JSON.stringify(output, null, 2));
}

/** Sums up an item's output in a few words. */
export function outcomeOf({ output, disputed, degraded, fallback, withheld }: ItemResult): string {
  if (withheld) return "withheld for a blind check";
  const isScorecard = isMap(output) && isMap(output.scores) && typeof output.total === "number";
  const gist = isScorecard
    ? [output.total, output.verdict].filter((part) => part !== null).join(", ")
    : oneLine(typeof output === "string" ? output : JSON.stringify(output), 60);
  const marks = Object.entries({ disputed, degraded, fallback }).flatMap(([mark, isSet]) =>
    isSet ? ` (${mark})` : [],
  );
  return gist + marks.join("");
}

/** Says how a run ended, and what to do next. */
export function describeEnd(result: RunResult, command: string): string {
  const { run, items, report, error } = result;
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item.status, (counts.get(item.status) ?? 0) + 1);
  const tally = [...counts].map(([each, count]) => `${count} ${each}`).join(", ");
  const withheld = items.filter((item) => item.withheld).length;
  const next = whyResume(result);
  return lines([
    `Run ${run}: ${statusOf(result)}.${items.length > 0 ? ` ${plural(items.length, "item")}: ${tally}.` : ""}`,
    result.stage && `At the stage ${result.stage}${result.pass ? `, pass ${result.pass}` : ""}.`,
    error,
    result.withheld && WITHHELD,
    withheld > 0 && `${plural(withheld, "result")} withheld for a blind check. To decide: ${command} inbox`,
    result.remaining > 0 && `${plural(result.remaining, "new item")} not taken yet.`,
    ...result.gaps.map((gap) => `Degraded: ${gap}`),
    ...result.flags.map(({ rule, on }) => `Flagged (${on}): ${rule}`),
    ...result.followups.map((text) => `Follow-up: ${oneLine(text, 300)}`),
    result.disputed && `Disputed: ${result.findings.join(" ")}`,
    !!result.failedIf && `The gate failed${whereFailed(items)}, since this holds: ${result.failedIf}`,
    result.models.length > 0 && `${result.models.join(", ")}: ${tokensOf(result.usage)}, ${costOf(result)}.`,
    report && `Report: ${relative(".", join(result.workspace, report))}`,
    next && `${next}: ${command} resume ${run}`,
  ]);
}

/** Returns the words that lead up to the command `resume`, or false if the run has no use for that. */
function whyResume({ interrupted, status, remaining }: RunResult): string | false {
  if (interrupted || status === "failed") return "To try again";
  if (status === "blocked") return "Once that is mended";
  return status === "done" && remaining > 0 && "To go on";
}

function whereFailed(items: ItemResult[]): string {
  const keys = items.flatMap(({ key, failedIf }) => (failedIf ? key : []));
  return keys.length > 0 ? ` for ${plural(keys.length, "item")} (${oneLine(keys.join(", "), 300)})` : "";
}

export function describeRuns(runs: RunHeading[]): string {
  if (runs.length === 0) return "No runs yet.";
  return table(
    ["run", "started", "what", "status", "tokens", "cost", "report", "about"],
    runs.map((run) => [
      run.run,
      timeOf(run.started),
      titleOf(run),
      statusOf(run),
      tokensOf(run.usage),
      costOf(run),
      run.report ?? "",
      oneLine(run.about ?? "", 60),
    ]),
  );
}

export function describeShown(result: RunResult & RunRecord, command: string): string {
  const { items, started, ended, decisions, conversation } = result;
  const took = ended ? `, ${secondsOf(Date.parse(ended) - Date.parse(started))}` : "";
  // The rest is the runtime's own bookkeeping, and is in --json.
  const steps = result.steps.filter(
    ({ kind, status, text }) => kind !== "prompt" && (kind !== "other" || status !== "done" || text),
  );
  return paragraphs([
    lines([
      `${titleOf(result)}, started ${timeOf(started)}${took}, harness version ${result.version}`,
      result.about && `About: ${result.about}`,
      conversation && `${result.kind === "ask" ? "A turn" : "Part"} of the conversation ${conversation}.`,
      describeEnd(result, command),
      describeNext(result),
    ]),
    describeStages(result),
    items.length > 0 && `${describeItems(items)}\n\nFor an item's steps: ${command} show <its run>`,
    steps.length > 0 && describeSteps(steps.filter((step) => !holdsLevels(step))),
    ...steps.filter(holdsLevels).map(({ path, text }) => lines([path, text])),
    table(
      ["decided", "by", "decision", "on", "note"],
      decisions.map(({ at, by, decision, text, note }) => [
        timeOf(at),
        by,
        decision,
        oneLine(text, 80),
        note,
      ]),
    ),
    describeWaiting(result.waiting, command),
    describeOutput(result),
  ]);
}

/** The probabilities of levels take a line for each criterion, which a cell of the table has no room for. */
function holdsLevels({ kind, status, path }: Step): boolean {
  return kind === "other" && status === "done" && /\/levels(:\d+)?$/.test(path);
}

/** Says what happens next to a run that needs no `resume`. */
function describeNext({ status, interrupted, waiting }: RunResult): string | false {
  if (status === "running") return !interrupted && "Next: nothing, while a process is at work on it.";
  const asked = waiting.find(({ kind }) => kind !== "proposal");
  return (
    status === "waiting" &&
    !!asked &&
    `Next: a person replies to the ${asked.kind} ${asked.id}. It is shown below, with the command for that.`
  );
}

function describeStages(result: RunResult): string {
  const { stages, artifacts, stage, passes, status } = result;
  const names = Object.keys(passes);
  if (names.length < 2 && Object.keys(artifacts).length === 0) return "";
  const isRepeated = Object.values(passes).some((count) => count > 1);
  function standing(name: string): string {
    if (name === stage) return statusOf(result);
    if (!Object.hasOwn(stages, name)) return status === "cancelled" ? "not reached" : "to come";
    return stages[name] === null ? "skipped" : "passed";
  }
  return table(
    ["stage", "status", "passes", "artifact"],
    names.map((name) => [
      name,
      standing(name),
      `${(isRepeated && passes[name]) || ""}`,
      artifacts[name] ?? "",
    ]),
  );
}

function describeItems(items: ItemResult[]): string {
  return table(
    ["item", "run", "status", "tokens", "cost", "result"],
    items.map((item) => [
      item.key,
      item.run,
      statusOf(item),
      tokensOf(item.usage),
      costOf(item),
      item.status === "done" ? outcomeOf(item) : oneLine(item.error ?? "", 100),
    ]),
  );
}

function describeSteps(steps: Step[]): string {
  const isRevised = steps.some(({ revision }) => revision > 1);
  return table(
    ["revision", "step", "model", "tokens", "cost", "time", "note"],
    steps.map((step) => [
      isRevised ? `${step.revision}` : "",
      step.path,
      modelOf(step),
      step.usage
        ? tokensOf(step.usage) + (step.usage.cached > 0 ? ` (${step.usage.cached} cached)` : "")
        : "",
      step.usage ? dollars(step.usage.usd) : "",
      step.ms === null ? "" : secondsOf(step.ms),
      oneLine(noteOf(step), 200),
    ]),
  );
}

function modelOf({ model, servedBy, fallback }: Step): string {
  const served = servedBy && !model?.endsWith(servedBy) ? ` as ${servedBy}` : "";
  return `${model ?? ""}${served}${fallback ? " (fallback)" : ""}`;
}

function noteOf({ kind, status, text, input, misses }: Step): string {
  const [miss] = misses;
  const call = isMap(input) && "tool" in input ? callOf(`${input.tool}`, `${input.args}`, text) : "";
  if (status !== "done")
    return `${status}: ${call && `${call}: `}${text ?? "it began, and no outcome is recorded"}`;
  if (miss) return `after ${plural(misses.length, "failed call")}: ${miss.model}: ${miss.error}`;
  return kind === "other" ? (text ?? "") : call;
}

/** A command that the author wrote is shown with its values and its exit code, since a stage passes by that. */
function callOf(tool: string, args: string, result: string | null): string {
  const command = tool === "Bash" && spellOut(args);
  if (!command) return oneLine(`${tool} ${args}`, 80);
  const exit = result?.match(/^Exit code \d+/gm)?.at(-1);
  return oneLine(command, 80) + (exit ? ` (${exit.toLowerCase()})` : "");
}

function titleOf({ kind, name, key }: RunHeading): string {
  return [TITLES[kind] ?? kind, name, key].filter(Boolean).join(" ");
}

function statusOf({ status, interrupted }: RunHeading | ItemResult): string {
  return interrupted ? "interrupted" : status;
}

function tokensOf({ input, output }: { input: number; output: number }): string {
  return `${input} in, ${output} out`;
}

function costOf({ usage, unpriced }: RunHeading | ItemResult): string {
  if (unpriced.length === 0) return dollars(usage.usd);
  return usage.usd > 0 ? `over ${dollars(usage.usd)}` : dollars(null);
}

export function describeCancelled({ run, status }: RunResult): string {
  return `Run ${run} ${status === "cancelled" ? "is cancelled" : "will stop at its next step"}.`;
}
