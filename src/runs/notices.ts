// A notice holds only names from the harness, ids and counts. Its text must never hold any content of an item.
import { basename, join } from "node:path";
import { EVENTS, type NoticeEvent, type Recipient } from "../harness/notify.ts";
import { type ItemState, requireRun } from "../records/results.ts";
import type { Context } from "../runtime/runtime.ts";
import type { Sql } from "../store/database.ts";
import { hashOf, timeOf } from "../store/ids.ts";
import { readNote, writeNote } from "../store/notes.ts";
import { queueNotice } from "../store/notices.ts";
import { openProposals } from "../store/proposals.ts";
import { openQuestions, readQuestions } from "../store/questions.ts";
import { withheldRows } from "../store/withheld.ts";

const DAY_MS = 24 * 60 * 60_000;

/** The name of the note in the store that holds the server's address. */
export const ADDRESS = "address";

export interface Notice {
  event: NoticeEvent;
  text: string;
  job: string;
  run: string;
  /** The report's absolute path, or an empty string if there is no report. */
  report: string;
}

const SAID: Record<NoticeEvent, string> = {
  waiting: "waits for a person",
  blocked: "is blocked",
  failed: "has failed",
  done: "is done",
};

export function idOf({ kind, to }: Recipient): string {
  return hashOf(`${kind} ${to}`);
}

/** Queues the notices about a run. Call it inside the transaction that stops the run. */
export async function announce(sql: Sql, context: Context, id: string, items: ItemState[]): Promise<void> {
  const run = await requireRun(sql, id);
  const event = EVENTS.find((each) => each === run.status);
  const isNews =
    run.kind === "job" ||
    (event === "done" ? items.length > 0 : run.kind === "for-each" || run.kind === "monitor");
  if (!event || !isNews) return;
  // A job's run has only one status, but an item that waits must not be hidden by an item that is blocked.
  const events = EVENTS.filter(
    (each) => each === event || (each !== "done" && items.some(({ status }) => status === each)),
  );
  const asked = [];
  for (const each of [run, ...items])
    asked.push(...(await readQuestions(sql, { run: each.id, revision: each.revision })));
  const counts = EVENTS.flatMap((each) => {
    const count = items.filter(({ status }) => status === each).length;
    return count > 0 ? `${count} ${each}` : [];
  });
  const subject = run.kind === "monitor" ? `Monitoring ${run.name}` : `The job ${run.name}`;
  const text = `${subject} ${SAID[event]}.${counts.length > 0 ? ` Items: ${counts.join(", ")}.` : ""}`;
  const report = run.report ? join(context.workspace, run.report) : "";
  const news = `${id} ${run.revision} ${event} ${asked.length}`;
  await send(sql, context, news, { event, text, job: run.name, run: id, report }, events);
}

/** Queues a notice that a job was due but its run could not start. */
export function announceMiss(sql: Sql, context: Context, job: string, occasion: string): Promise<void> {
  const text = `The job ${job} was due, and could not start. "pitwall run --due" says why.`;
  return send(sql, context, `${job} ${occasion}`, { event: "failed", text, job, run: "", report: "" });
}

/** Queues a notice that later checks have contradicted a job's threshold. `text` must hold only counts. */
export function announceWithdrawal(
  sql: Sql,
  context: Context,
  job: string,
  text: string,
  at: string,
): Promise<void> {
  const notice = { event: "waiting" as const, text, job, run: "", report: "" };
  return send(sql, context, `withdrawn ${job} ${at}`, notice, ["waiting", "blocked", "failed"]);
}

/** Queues a reminder, at most once a day, if something has waited for a person for a day or more. */
export async function remind(context: Context): Promise<void> {
  const { database, today } = context;
  if (!today.notify.some(({ events }) => events.includes("waiting"))) return;
  const before = Date.now() - DAY_MS;
  const isOwed = async (sql: Sql): Promise<boolean> =>
    ((await readNote<number>(sql, "reminded")) ?? 0) <= before;
  if (!(await isOwed(database))) return;
  const waiting = [...(await openQuestions(database)), ...(await openProposals(database))].map(
    ({ id }) => id,
  );
  for (const { name, trust } of today.jobs.values())
    for (const { origin, doneIn } of trust?.check ? await withheldRows(database, name) : [])
      if (doneIn > 0) waiting.push(origin);
  if (!waiting.some((id) => timeOf(id) <= before)) return;
  await database.transaction(async (sql) => {
    if (!(await isOwed(sql))) return;
    await writeNote(sql, "reminded", Date.now());
    const text = `${waiting.length === 1 ? "1 thing still waits" : `${waiting.length} things still wait`} for a person.`;
    await send(sql, context, `reminder ${before}`, { event: "waiting", text, job: "", run: "", report: "" });
  });
}

async function send(
  sql: Sql,
  { folder, today }: Context,
  news: string,
  given: Notice,
  events = [given.event],
): Promise<void> {
  const notice = { ...given, text: `${basename(folder)}: ${given.text}` };
  for (const recipient of today.notify) {
    if (!events.some((event) => recipient.events.includes(event))) continue;
    const id = hashOf(`${news} ${idOf(recipient)}`);
    await queueNotice(sql, { id, run: notice.run, recipient: idOf(recipient), notice });
  }
}
