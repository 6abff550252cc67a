import type { Crowded } from "../agent/call-model.ts";
import { JUDGE_SCOPE } from "../agent/helpers.ts";
import { PROMPT_STEP } from "../agent/loop.ts";
import { MODEL_STEP } from "../agent/meter.ts";
import { CHECK_STEP, type Checked } from "../checks/contract.ts";
import { firstNameIn, type JournalEntry, segmentOf } from "../journal/record.ts";
import type { Answered } from "../models/model.ts";
import { describeLevels, LEVELS_STEP, type Levels } from "../stages/scoring/levels.ts";
import type { Sql } from "../store/database.ts";
import { readEntries } from "../store/entries.ts";
import { readQuestions } from "../store/questions.ts";
import { type Attempted, insideOf, TOOL_STEP } from "../tools/call-tool.ts";
import { withoutFindings } from "../tools/guards.ts";
import type { Outcome } from "../tools/tool.ts";
import type { Call } from "../tools/vet-call.ts";
import type { RunRecord, Step } from "./shown.ts";
import type { StoredRun } from "./summary.ts";

type StepEntry = JournalEntry & { type: "intent" | "result" | "failure" };

export async function recordOf(sql: Sql, run: StoredRun): Promise<RunRecord> {
  const steps: Step[] = [];
  const decisions: RunRecord["decisions"] = [];
  for (let revision = 1; revision <= run.revision; revision++) {
    const entries = await readEntries<JournalEntry>(sql, { run: run.id, revision });
    const last = new Map(entries.map((entry) => [entry.path, entry]));
    const asked = await readQuestions(sql, { run: run.id, revision });
    const waiting = asked.flatMap(({ path, answer }) => (answer ? [] : path));
    for (const entry of entries) {
      const isOpen = entry.type === "intent" && last.get(entry.path) === entry;
      if (isOpen || entry.type === "result" || entry.type === "failure")
        steps.push(fitToShow({ ...stepOf(revision, entry), ...endOfEntered(entry, last, waiting) }, entry));
    }
    for (const { id, kind, text, path, answer } of asked) {
      if (!answer) continue;
      const { decision, text: note, to = null, by, at } = answer;
      const stage = Object.hasOwn(run.summary.progress.passes, firstNameIn(path)) ? firstNameIn(path) : null;
      decisions.push({ id, kind, text, decision, note, stage, to, by, at });
    }
  }
  return { steps, decisions };
}

/** Hides text that a rule held back. That text stays in the journal only because a replay needs it. */
function fitToShow(step: Step, { type, path, data }: StepEntry): Step {
  // A judge's prompt and reply may quote the text that a rule held back.
  if (path.includes(JUDGE_SCOPE) && type === "result") return { ...step, text: null };
  if (data.instead === undefined) return step;
  const input = data.tag === TOOL_STEP ? { ...(data.input as Call), args: "" } : step.input;
  return { ...step, input, text: data.instead };
}

function stepOf(revision: number, entry: StepEntry): Step {
  const { tag, started, input } = entry.data;
  const step: Step = {
    revision,
    path: entry.path,
    kind: ([PROMPT_STEP, MODEL_STEP, TOOL_STEP, CHECK_STEP] as const).find((kind) => kind === tag) ?? "other",
    status: "done",
    started: new Date(started).toISOString(),
    ms: entry.at - started,
    input: input ?? null,
    text: null,
    model: null,
    servedBy: null,
    fallback: false,
    usage: null,
    misses: [],
  };
  if (entry.type === "intent") return { ...step, status: "unknown", ms: null };
  if (entry.type === "failure") return { ...step, status: "failed", text: entry.data.error };
  if (tag === LEVELS_STEP)
    return { ...step, input: entry.data.value, text: describeLevels(entry.data.value as Levels) };
  return { ...step, ...detailOf(step.kind, entry.data.value) };
}

/** Returns how a call to a sub-agent or a tool in code ended. One step admits the call, and a child scope runs it. */
function endOfEntered(entry: StepEntry, last: Map<string, JournalEntry>, waiting: string[]): Partial<Step> {
  if (entry.type !== "result" || entry.data.tag !== TOOL_STEP) return {};
  if ((entry.data.value as Attempted).kind !== "entered") return {};
  const beside = (name: string): string => entry.path.replace(/[^/]+$/, () => segmentOf(name, 1));
  const inside = beside(insideOf((entry.data.input as Call).tool));
  const end = last.get(inside);
  // A call that failed has a separate "outcome" step, which shows the failure.
  if (last.has(beside("outcome"))) return { kind: "other" };
  if (end?.type === "return") {
    const { text, failed } = end.data.value as Outcome;
    return { text, status: failed ? "failed" : "done", ms: end.at - entry.data.started };
  }
  return waiting.some((path) => path.startsWith(`${inside}/`))
    ? { kind: "other", text: "It waits for a person.", ms: null }
    : { status: "unknown", ms: null };
}

function detailOf(kind: Step["kind"], value: unknown): Partial<Step> {
  switch (kind) {
    case "prompt": {
      const { prompt, ...input } = value as { agent: string; system: string; prompt: string };
      return { input, text: prompt };
    }
    case "model": {
      const outcome = value as Answered | Crowded;
      if (outcome.kind === "crowded")
        return { kind: "other", text: "The context is full, so it is summarised." };
      const { reply, servedBy, fallback, usage, misses } = outcome;
      return { text: reply.text, model: reply.model, servedBy, fallback, usage, misses };
    }
    case "tool": {
      const attempted = value as Attempted;
      if (attempted.kind === "ended")
        return { text: attempted.text, status: attempted.failed ? "failed" : "done" };
      return attempted.kind === "entered"
        ? {}
        : { kind: "other", text: attempted.kind === "ask" ? "It needs approval." : "It needs a judge." };
    }
    case "check": {
      const checked = value as Checked<unknown> | { ok: false; notRun: string };
      return checked.ok
        ? {}
        : {
            status: "failed",
            text: "notRun" in checked ? checked.notRun : checked.problems.map(withoutFindings).join("\n"),
          };
    }
    case "other":
      return {};
  }
}
