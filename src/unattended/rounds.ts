// Once a second, a server does a round: it resumes interrupted runs, fires duties and delivers notices.
import { setTimeout as sleep } from "node:timers/promises";
import { interruptedRuns, takeOver } from "../control/interrupted.ts";
import { runOwedEndings } from "../conversations/endings.ts";
import { publish } from "../items/dispatch.ts";
import { sourceOf } from "../items/source-of.ts";
import { stampsOf } from "../items/whole-files.ts";
import { messageOf } from "../journal/stops.ts";
import type { RunResult } from "../records/shown.ts";
import { remind } from "../runs/notices.ts";
import type { Context, Runtime } from "../runtime/runtime.ts";
import { validSetup, withStore } from "../runtime/setup.ts";
import { newId } from "../store/ids.ts";
import { exclusiveRun } from "../store/runs.ts";
import { deliverNotices } from "./deliver.ts";
import { adopt, type Duty, dutiesOf, fire } from "./duties.ts";

const PAUSE_MS = 1000;
const ROUNDS_BETWEEN_ENDINGS = 30;

export class Rounds {
  readonly #runtime: Runtime;
  /** The state of each job's files when its watch last looked at them. */
  readonly #watched = new Map<string, string>();
  /** The last error that was reported for each task, so that the same error is not reported twice. */
  readonly #faults = new Map<string, string>();
  readonly #atWork = new Map<string, Promise<void>>();
  #count = 0;
  #published = "";

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Does rounds until the runtime is closed. */
  async keep(): Promise<void> {
    const { signal } = this.#runtime;
    while (!signal.aborted) {
      await this.round();
      await sleep(PAUSE_MS, undefined, { signal }).catch(() => {});
    }
  }

  /** Starts the work that is due, and does not wait for it. It never throws. */
  round(): Promise<void> {
    const runtime = this.#runtime;
    return this.#guarded("round", async () => {
      const context = await withStore(await validSetup(runtime));
      for (const run of await interruptedRuns(context))
        await this.#guarded(run.id, async () => this.#carry(await takeOver(runtime, run)));
      for (const duty of dutiesOf(context)) {
        const name = `${duty.kind === "monitor" ? "Monitoring" : "The job"} ${duty.job.name}`;
        await this.#guarded(
          `${name} ${!duty.schedule}`,
          () => this.#attend(context, duty),
          `${name} could not start. `,
        );
      }
      await remind(context);
      if (context.database.dialect === "postgres" && context.today.version !== this.#published)
        await publish(context);
      this.#published = context.today.version;
      // A failed ending is left to a person, because the rounds would otherwise retry it for ever.
      if (this.#count++ % ROUNDS_BETWEEN_ENDINGS === 0)
        this.#aside("endings", () => runOwedEndings(runtime, []));
      this.#aside("notices", () => deliverNotices(runtime));
    });
  }

  /** Waits until all the work that the rounds have started has stopped. */
  async idle(): Promise<void> {
    await Promise.all(this.#atWork.values());
  }

  async #attend(context: Context, duty: Duty): Promise<void> {
    const { job, schedule } = duty;
    // An exclusive job takes no items while one waits, so its files must be looked at again afterwards.
    if (job.exclusive && (await exclusiveRun(context.database, context.workspace)))
      this.#watched.delete(job.name);
    const stamps = schedule
      ? ""
      : `${context.today.version} ${[...(await stampsOf(sourceOf(job), context.workspace))]}`;
    if (!schedule && this.#watched.get(job.name) === stamps) return;
    await adopt(context, duty);
    const firing = await fire(context, duty);
    if (!schedule && firing.kind !== "busy") this.#watched.set(job.name, stamps);
    if (firing.kind === "fired") this.#carry(firing.carryOut);
  }

  #carry(work: (() => Promise<RunResult>) | undefined): void {
    if (!work) return;
    this.#aside(newId(), async () => {
      const { run, name, status, error } = await work();
      this.#runtime.events.notice(
        `Run ${run} of ${name}: ${[status, error].filter(Boolean).join(". ")}`,
        run,
      );
    });
  }

  #aside(task: string, work: () => Promise<void>): void {
    if (this.#atWork.has(task)) return;
    this.#atWork.set(
      task,
      this.#guarded(task, work).finally(() => this.#atWork.delete(task)),
    );
  }

  async #guarded(task: string, work: () => Promise<void>, lead = ""): Promise<void> {
    const runtime = this.#runtime;
    try {
      await runtime.call(work);
      this.#faults.delete(task);
    } catch (error) {
      if (runtime.signal.aborted || this.#faults.get(task) === messageOf(error)) return;
      this.#faults.set(task, messageOf(error));
      runtime.events.notice(lead + messageOf(error));
    }
  }
}
