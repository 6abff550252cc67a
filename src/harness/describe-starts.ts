import type { Job } from "./harness.ts";
import { clockOf, type Schedule } from "./schedule.ts";

/** Says in words each way in which a job starts by itself. The list is empty if only a person starts it. */
export async function describeStarts({ schedule, watch, after, monitor }: Job): Promise<string[]> {
  return [
    schedule && (await describeSchedule(schedule)),
    watch && "when an item arrives",
    after && `after ${after.job}`,
    monitor.schedule && `is monitored ${await describeSchedule(monitor.schedule)}`,
  ].filter((words) => typeof words === "string");
}

async function describeSchedule(schedule: Schedule): Promise<string> {
  const words = (await clockOf(schedule)).describe()?.replace(/\.$/, "") ?? schedule.cron;
  return `${words.charAt(0).toLowerCase()}${words.slice(1)} (${schedule.timezone ?? "this machine's time"})`;
}
