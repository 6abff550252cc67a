// Once a second, a server does a round: it resumes interrupted runs, fires duties and delivers notices.
import { setTimeout as sleep } from "node:timers/promises";
import { interruptedRuns, takeOver } from "../control/interrupted.ts";
import { runOwedEndings } from "../conversations/endings.ts";
import { describeStarts } from "../harness/describe-starts.ts";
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
import { followersOwed, startFollower } from "./followers.ts";
import { notingMiss } from "./misses.ts";
import { Repeats } from "./repeats.ts";
import { Watcher } from "./watches.ts";

const PAUSE_MS = 1000;
const ROUNDS_BETWEEN_ENDINGS = 30;

export class Rounds {
  readonly #runtime: Runtime;
  readonly #watchers = new Map<string, Watcher>();
  readonly #repeats = new Repeats();
  readonly #atWork = new Map<string, Promise<void>>();
  #count = 0;
  #published = "";
  #timetable = "";

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Does rounds until the runtime is closed. */
  async keep(): Promise<void> {
    const { signal } = this.#runtime;
    while (!signal.aborted) {
      await this.#guarded("timetable", () => this.#announceTimetable());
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
      for (const follower of await followersOwed(context))
        await this.#guarded(
          `after ${follower.job.name}`,
          async () =>
            this.#carry(await notingMiss(context, follower, () => startFollower(runtime, follower))),
          `The job ${follower.job.name} could not start. `,
        );
      await remind(context);
      if (context.database.dialect === "postgres" && context.today.version !== this.#published)
        await publish(context);
      this.#published = context.today.version;
      // A failed ending is left to a person, because the rounds would otherwise retry it for ever.
      if (this.#count++ % ROUNDS_BETWEEN_ENDINGS === 0)
        this.#aside("endings", () => runOwedEndings(runtime, () => false));
      this.#aside("notices", () => deliverNotices(runtime));
    });
  }

  /** Waits until all the work that the rounds have started has stopped. */
  async idle(): Promise<void> {
    while (this.#atWork.size > 0) await Promise.all(this.#atWork.values());
  }

  /** Says when each job runs by itself: at the start, and whenever that changes. */
  async #announceTimetable(): Promise<void> {
    const lines: string[] = [];
    for (const job of (await this.#runtime.harnesses.today()).harness.jobs.values())
      for (const words of await describeStarts(job)) lines.push(`  ${job.name}: ${words}`);
    const timetable = lines.join("\n");
    if (timetable === this.#timetable) return;
    this.#timetable = timetable;
    this.#runtime.events.notice(
      timetable ? `These jobs run by themselves:\n${timetable}` : "No job runs by itself any more.",
    );
  }

  async #attend(context: Context, duty: Duty): Promise<void> {
    const { job, kind, schedule } = duty;
    const name = `${kind === "monitor" ? "Monitoring" : "The job"} ${job.name}`;
    const [task, lead] = [`${name} ${schedule ? "schedule" : "watch"}`, `${name} could not start. `];
    const watch = !schedule && sourceOf(job)?.watch;
    if (!watch)
      return this.#guarded(task, () => notingMiss(context, duty, () => this.#fire(context, duty)), lead);
    const known = this.#watchers.get(job.name);
    const watcher = known?.isFor(context) ? known : new Watcher(context, duty, watch);
    this.#watchers.set(job.name, watcher);
    const look = async (): Promise<void> =>
      this.#carry(await notingMiss(context, duty, () => watcher.look(context)));
    if (watch.seconds === 0) await this.#guarded(task, look, lead);
    // A server elsewhere may hang, and a long table takes time to read, so the round does not wait for it.
    else if (watcher.isDue()) this.#aside(task, look, lead);
  }

  async #fire(context: Context, duty: Duty): Promise<void> {
    await adopt(context, duty);
    const firing = await fire(context, duty);
    if (firing.kind === "fired") this.#carry(firing.carryOut);
  }

  /** Carries a run on in the background, and tells how it ended. */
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

  /** Starts the work without waiting for it, unless the same task is still at work. */
  #aside(task: string, work: () => Promise<void>, lead = ""): void {
    if (this.#atWork.has(task)) return;
    this.#atWork.set(
      task,
      this.#guarded(task, work, lead).finally(() => this.#atWork.delete(task)),
    );
  }

  /** Never throws. An error is reported after `lead`, but only once for as long as the task keeps failing with it. */
  async #guarded(task: string, work: () => Promise<void>, lead = ""): Promise<void> {
    const runtime = this.#runtime;
    try {
      await runtime.call(work);
      this.#repeats.forget(task);
    } catch (error) {
      if (runtime.signal.aborted || this.#repeats.isRepeat(task, messageOf(error))) return;
      runtime.events.notice(lead + messageOf(error));
    }
  }
}
