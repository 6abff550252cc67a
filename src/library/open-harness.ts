import * as z from "zod";
import { cancel } from "../control/cancel.ts";
import { resume } from "../control/resume.ts";
import { runJob } from "../control/start-job.ts";
import { ask, chat } from "../conversations/chat.ts";
import { runOwedEndings } from "../conversations/endings.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { decide, inbox } from "../inbox/inbox.ts";
import { listHeadings } from "../records/results.ts";
import { recordOf } from "../records/steps.ts";
import { namedRun, resultOf } from "../runs/result-of.ts";
import { validToday } from "../runtime/harnesses.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { STATUSES } from "../store/runs.ts";
import { definitionFault } from "../tools/code-tool.ts";
import { jobOf, optionsOf, textOf } from "./arguments.ts";
import type { Harness, HarnessOptions } from "./interface.ts";
import { openRuntime } from "./open-runtime.ts";
import { withSignals } from "./with-signals.ts";

const measuring = () => import("../evals/start.ts");
const learning = () => import("../learning/start.ts");

const LISTED_RUNS = 50;
const MOST_REPEATS = 20;

const GIVEN_ITEM = z.union(
  [
    z.strictObject({ path: z.string().min(1) }),
    z.strictObject({ name: z.string().min(1), text: z.string() }),
    z.strictObject({
      name: z.string().min(1),
      bytes: z.custom<Uint8Array>((value) => value instanceof Uint8Array),
    }),
  ],
  "must each be { name, text }, { name, bytes } or { path }",
);

export const RUN_QUERY = { limit: z.number().int().positive(), status: z.enum(STATUSES), after: z.string() };
export const RESULT_QUERY = {
  ...RUN_QUERY,
  sort: z.string().describe("date, item, total, verdict, decision, or the name of a column"),
  order: z.enum(["asc", "desc"]),
  verdict: z.string(),
  decision: z.string(),
  sure: z.boolean().describe("Only the results that are sure, or only those that are not"),
  search: z.string().describe("Words that must all be in an item's name or its text"),
  where: z
    .record(z.string(), z.string())
    .describe('A condition for each of some columns: a choice, a part of a text, or a range such as "3..5"'),
};

/** Opens a harness. Throws a `PitwallError` that lists every error if the harness is not valid. */
export async function openHarness(folder: string, options: HarnessOptions = {}): Promise<Harness> {
  const shape = {
    model: z.string(),
    workspace: z.string(),
    tools: z.array(z.unknown()),
    onEvent: z.function(),
    onSignIn: z.function(),
  };
  optionsOf(options, shape);
  for (const definition of options.tools ?? []) {
    const fault = definitionFault(definition);
    if (fault) throw new PitwallError(`A tool in "tools" is not valid. ${fault}`);
  }
  const runtime = openRuntime(textOf(folder, "folder"), options);
  await validToday(runtime.harnesses);
  return withSignals(runtime, verbsOf);
}

/** The harness may have errors. A caller can then still read its history and check it, but cannot run anything. */
export function verbsOf(runtime: Runtime): Harness {
  const verb =
    <Args extends unknown[], T>(work: (...args: Args) => Promise<T>) =>
    (...args: Args): Promise<T> =>
      runtime.call(() => work(...args));
  /**
   * Wraps a verb that starts, continues or stops a run. A resting model gets another try, since a person has asked for
   * work. Afterwards the jobs that follow are run, and notices are delivered.
   */
  const followedUp: typeof verb = (work) =>
    verb(async (...args) => {
      runtime.modelPool.wake();
      const result = await work(...args);
      const { jobs, notify } = (await runtime.harnesses.today()).harness;
      if ([...jobs.values()].some(({ after }) => after))
        await (await import("../unattended/followers.ts")).followUp(runtime);
      if (notify.length > 0) await (await import("../unattended/deliver.ts")).deliverNotices(runtime);
      return result;
    });
  /** Wraps a verb that starts no run, but may leave a notice to deliver. */
  const notifying: typeof verb = (work) =>
    verb(async (...args) => {
      const result = await work(...args);
      const { jobs, notify } = (await runtime.harnesses.today()).harness;
      if (notify.length > 0 && [...jobs.values()].some(({ trust }) => trust))
        await (await import("../unattended/deliver.ts")).deliverNotices(runtime);
      return result;
    });
  const word = z.string();
  const count = z.number().int().positive();
  const repeats = count.max(MOST_REPEATS);
  const addressed = { agent: word, conversation: word };
  return {
    run: followedUp(async (job, options) => {
      const given = optionsOf(options, {
        again: z.boolean(),
        input: z.record(word, z.unknown()),
        items: z.array(GIVEN_ITEM),
      });
      await runOwedEndings(runtime);
      return runJob(runtime, jobOf(job), given);
    }),
    runDue: followedUp(async (options) => {
      const { new: mayCreate = false } = optionsOf(options, { new: z.boolean() });
      return (await import("../unattended/run-due.ts")).runDue(runtime, mayCreate);
    }),
    ask: followedUp((prompt: string, options?: unknown) => {
      const schema = z.custom<object>((value) => Object(value) === value, "It must be a schema");
      return ask(runtime, textOf(prompt, "prompt"), optionsOf(options, { ...addressed, schema }));
    }) as Harness["ask"],
    chat: followedUp(async (options) => {
      const opened = await chat(runtime, optionsOf(options, addressed));
      return Object.assign(opened, { say: followedUp(opened.say), end: followedUp(opened.end) });
    }),
    harden: verb(async () => (await learning()).startHarden(runtime)),
    calibrate: verb(async (job, item, feedback, options) =>
      (await learning()).startCalibrate(runtime, {
        job: textOf(job, "job"),
        item: textOf(item, "item"),
        feedback: textOf(feedback, "feedback"),
        ...optionsOf(options, { limit: count }),
      }),
    ),
    eval: verb(async (job, options) => {
      const shape = { cases: z.array(word), repeats, min: z.number().min(0).max(1), ablate: z.boolean() };
      const given = optionsOf(options, { ...shape, against: word, againstModel: word });
      return (await measuring()).startEval(runtime, jobOf(job), given);
    }),
    addCases: verb(async (id) =>
      (await import("../evals/add-cases.ts")).addCases(runtime, textOf(id, "run")),
    ),
    monitor: followedUp(async (job, options) =>
      (await measuring()).startMonitor(runtime, jobOf(job), optionsOf(options, { sample: count })),
    ),
    blame: verb(async (job, options) =>
      (await measuring()).startBlame(runtime, jobOf(job), optionsOf(options, { limit: count })),
    ),
    audit: verb(async (job, options) => {
      const { TRAITS } = await import("../evals/swaps.ts");
      const traits = z.array(z.enum(TRAITS)).min(1);
      const given = optionsOf(options, { limit: count, repeats: repeats.min(2), traits });
      return (await measuring()).startAudit(runtime, jobOf(job), given);
    }),
    agreement: verb(async (job, options) =>
      (await import("../agreement/run-agreement.ts")).startAgreement(
        runtime,
        jobOf(job),
        optionsOf(options, { rehearse: z.boolean(), fit: z.boolean() }),
      ),
    ),
    optimize: verb(async (job, options) => {
      const budget = z.strictObject({ tokens: count, usd: z.number().positive() }).partial();
      const given = optionsOf(options, { rounds: count, repeats, budget });
      return (await learning()).startOptimize(runtime, textOf(job, "job"), given);
    }),
    inbox: verb(() => inbox(runtime)),
    approve: followedUp((id, options) => {
      const { note = "", by } = optionsOf(options, { note: word, by: word });
      return decide(runtime, textOf(id, "id"), { decision: "approved", text: note, by });
    }),
    reject: followedUp((id, options) => {
      const { note = "", to, by } = optionsOf(options, { note: word, to: word, by: word });
      return decide(runtime, textOf(id, "id"), { decision: "rejected", text: note, to, by });
    }),
    answer: followedUp((id, text, options) => {
      const { by } = optionsOf(options, { by: word });
      return decide(runtime, textOf(id, "id"), { decision: "answered", text: textOf(text, "answer"), by });
    }),
    resume: followedUp((id, options) =>
      resume(runtime, textOf(id, "run"), optionsOf(options, { from: word }).from),
    ),
    cancel: followedUp((id, options) =>
      cancel(runtime, textOf(id, "run"), optionsOf(options, { by: word }).by),
    ),
    runs: verb(async (options) => {
      const { limit = LISTED_RUNS, ...query } = optionsOf(options, RUN_QUERY);
      const store = await runtime.store.openIfAny();
      return store ? listHeadings(store.database, { ...query, limit }) : [];
    }),
    results: verb(async (job, options) =>
      (await import("../results/table.ts")).results(
        runtime,
        jobOf(job),
        optionsOf(options, { ...RESULT_QUERY, to: word.min(1) }),
      ),
    ),
    decide: notifying(async (job: string, item: unknown, verdict?: string, options?: unknown) => {
      const common = { by: word.min(1), blind: z.boolean() };
      if (typeof item === "object") {
        const { from, ...given } = optionsOf(item, { ...common, from: word });
        const { decideFrom } = await import("../results/decide-from.ts");
        return decideFrom(runtime, textOf(job, "job"), { ...given, from: textOf(from, "option from") });
      }
      const values = z.record(word, z.union([word, z.number(), z.boolean()]));
      const given = optionsOf(options, { ...common, note: word, values });
      const { decideOne } = await import("../results/decide.ts");
      return decideOne(runtime, textOf(job, "job"), textOf(item, "item"), textOf(verdict, "verdict"), given);
    }),
    forget: verb(async (job, item, options) => {
      const { dryRun = false } = optionsOf(options, { dryRun: z.boolean() });
      const { forget } = await import("../upkeep/erasing/forget.ts");
      return forget(runtime, textOf(job, "job"), textOf(item, "item"), dryRun);
    }),
    prune: verb(async (options) => {
      const shape = { olderThan: z.number().min(0), dryRun: z.boolean() };
      const { olderThan, dryRun = false } = optionsOf(options, shape);
      if (olderThan === undefined)
        throw new PitwallError("Say how many days to keep, as in --older-than 90.");
      return (await import("../upkeep/erasing/prune.ts")).prune(runtime, olderThan, dryRun);
    }),
    migrate: verb(async (options) =>
      (await import("../upkeep/migrate.ts")).migrate(runtime, optionsOf(options, { from: word, to: word })),
    ),
    show: verb(async (id) => {
      const stored = await namedRun(runtime.store, textOf(id, "run"));
      const record = await recordOf((await runtime.store.open()).database, stored);
      return { ...(await resultOf(runtime, id)), ...record };
    }),
    check: verb(async () => (await import("./check.ts")).check(runtime)),
    doctor: verb(async () => (await import("./doctor.ts")).doctor(runtime)),
    close: () => runtime.close(),
  };
}
