// Once a second, a server does a round: it resumes interrupted runs, fires duties and delivers notices.
import { setTimeout as sleep } from "node:timers/promises";
import { interruptedRuns, takeOver } from "../control/interrupted.ts";
import { runOwedEndings } from "../conversations/endings.ts";
import { publish } from "../items/dispatch.ts";
import { sourceOf } from "../items/source-of.ts";
import { messageOf } from "../journal/stops.ts";
import type { RunResult } from "../records/shown.ts";
import { remind } from "../runs/notices.ts";
import type { Context, Runtime } from "../runtime/runtime.ts";
import { validSetup, withStore } from "../runtime/setup.ts";
import { newId } from "../store/ids.ts";
import { deliverNotices } from "./deliver.ts";
import { adopt, type Duty, dutiesOf, fire } from "./duties.ts";
import { owedNow, startFollower } from "./followers.ts";
import { Watcher } from "./watches.ts";

const PAUSE_MS = 1000;
const ROUNDS_BETWEEN_ENDINGS = 30;

export class Rounds {
  readonly #runtime: Runtime;
  readonly #watchers = new Map<string, Watcher>();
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
      if ((await runtime.harnesses.today()).isEmpty) return;
      const context = await withStore(await validSetup(runtime));
      for (const run of await interruptedRuns(context))
        await this.#guarded(run.id, async () => this.#carry(await takeOver(runtime, run)));
      for (const duty of dutiesOf(context)) await this.#attend(context, duty);
      for (const [job, owed] of await owedNow(context))
        await this.#guarded(
          `after ${job.name}`,
          async () => this.#carry(await startFollower(runtime, job, owed)),
          `The job ${job.name} could not start. `,
        );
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
    while (this.#atWork.size > 0) await Promise.all(this.#atWork.values());
  }

  async #attend(context: Context, duty: Duty): Promise<void> {
    const { job, kind, schedule } = duty;
    const name = `${kind === "monitor" ? "Monitoring" : "The job"} ${job.name}`;
    const [task, lead] = [`${name} ${!schedule}`, `${name} could not start. `];
    const watch = !schedule && sourceOf(job)?.watch;
    if (!watch) return this.#guarded(task, () => this.#fire(context, duty), lead);
    const known = this.#watchers.get(job.name);
    const watcher = known?.isFor(context) ? known : new Watcher(context, duty, watch);
    this.#watchers.set(job.name, watcher);
    const look = async (): Promise<void> => this.#carry(await watcher.look(context));
    if (watch.seconds === 0) await this.#guarded(task, look, lead);
    // A server elsewhere may hang, and a long table takes time to read, so the round does not wait for it.
    else if (watcher.isDue()) this.#aside(task, look, lead);
  }

  async #fire(context: Context, duty: Duty): Promise<void> {
    await adopt(context, duty);
    const firing = await fire(context, duty);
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

  #aside(task: string, work: () => Promise<void>, lead = ""): void {
    if (this.#atWork.has(task)) return;
    this.#atWork.set(
      task,
      this.#guarded(task, work, lead).finally(() => this.#atWork.delete(task)),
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
