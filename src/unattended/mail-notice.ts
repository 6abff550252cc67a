// A notice by mail goes at most once. If Pitwall cannot know whether the server took it, it says so and gives up.

import { lstatSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Recipient } from "../harness/notify.ts";
import { expand, firstUnset, notSet } from "../harness/variables.ts";
import { senderOf } from "../mail/account.ts";
import { compose, type Letter, messageIdOf, oneLine, recipientsOf } from "../mail/letter.ts";
import { MARK_HEADER, NOTICE_ID } from "../mail/marks.ts";
import type { Notice } from "../runs/notices.ts";
import type { Context } from "../runtime/runtime.ts";
import { mailOf } from "../runtime/setup.ts";
import { readNote, writeNote } from "../store/notes.ts";
import type { Queued } from "../store/notices.ts";

/** Base64 makes a file a third larger, and many servers refuse a message of more than 25 MB. */
const LARGEST_REPORT_MB = 15;

/** Sends one notice. Returns the reason if nothing was sent, in which case it is safe to try again. */
export async function mailNotice(
  context: Context,
  { to: written, file, line }: Recipient,
  { id, run, notice }: Queued<Notice>,
  text: string,
): Promise<string | undefined> {
  const { database, today, env, signal, events } = context;
  const tell = (what: string): undefined =>
    void events.notice(`A notice to the mail of ${file}:${line} ${what}`, run);
  const unset = firstUnset(written, env);
  if (unset) return notSet(unset);
  const from = senderOf(today.mail, env);
  if (!from) return '"from" under "mail" is not an address';

  // The note is written before the message leaves, so it is found after a crash, and by any other process.
  const note = `${run} notice ${id}`;
  if (await readNote(database, note))
    return tell("was interrupted while it was being sent. It may have arrived, so it is not sent again.");
  let isOwn = false;
  const leaving = (): Promise<void> =>
    database.transaction(
      async (sql) => {
        if (await readNote(sql, note)) throw new Error("another process is sending it");
        await writeNote(sql, note, true);
        isOwn = true;
      },
      { durable: true },
    );

  const to = recipientsOf(written.split("\n").map((address) => expand(address, env)));
  const letter = { from, to, subject: oneLine(notice.text), thread: [], ...withReport(text, notice.report) };
  const bytes = await compose(letter, messageIdOf(letter, `${NOTICE_ID}${id}`), {
    [MARK_HEADER]: "notice",
    "Auto-Submitted": "auto-generated",
  });
  const delivery = await (await mailOf(context)).send({ from: from.address, to, bytes, leaving }, signal);
  switch (delivery.kind) {
    case "failed":
      if (isOwn) await writeNote(database, note, false);
      return delivery.problem.replace(/\.$/, "");
    case "unknown":
      return tell(`may not have arrived, and is not sent again. ${delivery.problem}`);
    case "sent":
      return delivery.rejected.length > 0
        ? tell(`was rejected for ${delivery.rejected.join(", ")}.`)
        : undefined;
  }
}

function withReport(text: string, report: string): Pick<Letter, "body" | "attachments"> {
  const without = (why: string) => ({
    body: `${text}\n\nThe report ${report} is not attached, since ${why}.\n`,
    attachments: [],
  });
  if (!report) return { body: `${text}\n`, attachments: [] };
  // A link that was put in the report's place is not followed.
  const stats = lstatSync(report, { throwIfNoEntry: false });
  if (!stats?.isFile()) return without("it is no longer there");
  if (stats.size > LARGEST_REPORT_MB * 2 ** 20) return without(`it is larger than ${LARGEST_REPORT_MB} MB`);
  return {
    body: `${text}\n`,
    attachments: [{ name: oneLine(basename(report)), bytes: readFileSync(report) }],
  };
}
