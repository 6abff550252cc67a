// When a job runs by itself. The cron library is loaded only by a harness that has a schedule.
import type { Cron } from "croner";
import type { At, Problems } from "./problems.ts";

export interface Schedule {
  cron: string;
  /** Without a time zone, the machine's is used. */
  timezone: string | undefined;
}

const EXAMPLE = '"0 9 * * 1-5" (minute, hour, day, month, weekday) is nine on each weekday';

export async function readSchedule(
  cron: string | undefined,
  timezone: string | undefined,
  at: At,
  problems: Problems,
): Promise<Schedule | undefined> {
  if (cron === undefined) return undefined;
  const schedule = { cron, timezone };
  // The library would take a text with a colon for a date.
  const fault = !/^(@\w+|[^\s:]+(\s+[^\s:]+){4})$/.test(cron)
    ? "It needs five fields"
    : await clockOf(schedule).then(
        (clock) => (clock.nextRun() ? undefined : "It never comes"),
        (error: Error) => error.message.replace(/^CronPattern: |\.$/g, ""),
      );
  if (fault === undefined) return schedule;
  problems.error(at, `"${cron}" is no schedule. ${fault}. For example, ${EXAMPLE}.`);
  return undefined;
}

export async function clockOf({ cron, timezone }: Schedule): Promise<Cron> {
  const { Cron } = await import("croner");
  return new Cron(cron, { timezone, mode: "5-part" });
}
