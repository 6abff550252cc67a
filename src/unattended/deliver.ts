// This file sends the notices that are due. A notice that cannot be sent changes nothing about its run.
import { setTimeout as sleep } from "node:timers/promises";
import type { Recipient } from "../harness/notify.ts";
import { expand, firstUnset, notSet } from "../harness/variables.ts";
import { messageOf } from "../journal/stops.ts";
import { watchSilence } from "../models/reliability/silence.ts";
import { fetchThroughProxy, ProxyError } from "../policy/proxy.ts";
import { ADDRESS, idOf, type Notice } from "../runs/notices.ts";
import type { Context, Runtime } from "../runtime/runtime.ts";
import { anySetup, withStore } from "../runtime/setup.ts";
import { readNote } from "../store/notes.ts";
import { hasDueNotice, type Queued, setNoticeDue, takeNotice } from "../store/notices.ts";
import { runHook } from "../tools/hooks/run-hook.ts";

const SECONDS = 30;
/** The wait before each further attempt, in seconds. */
const WAITS = [1, 2, 60, 300, 1800, 7200, 21_600, 43_200];
/** This process sits out a wait of up to this many seconds. A longer one is left to a later command or the server. */
const SHORT_WAIT = 2;

export async function deliverNotices(runtime: Runtime): Promise<void> {
  const { signal } = runtime;
  const database = (await runtime.store.openIfAny())?.database;
  if (!database || !(await hasDueNotice(database))) return;
  const context = await withStore(await anySetup(runtime));
  const address = await readNote<string>(database, ADDRESS);
  for (let soon = 0; !signal.aborted; ) {
    const queued = await database.transaction((sql) =>
      takeNotice<Notice>(sql, Date.now() + 2 * SECONDS * 1000),
    );
    if (!queued && soon === 0) return;
    if (!queued) {
      await sleep(soon * 1000 + 10, undefined, { signal }).catch(() => {});
      soon = 0;
      continue;
    }
    const recipient = context.today.notify.find((each) => idOf(each) === queued.recipient);
    if (!recipient)
      runtime.events.notice('A notice was dropped, since its entry in "notify" has changed.', queued.run);
    const fault = recipient && (await tell(context, recipient, queued, address).catch(messageOf));
    const wait = fault ? WAITS[queued.attempts - 1] : undefined;
    await setNoticeDue(database, queued.id, wait === undefined ? null : Date.now() + wait * 1000);
    if (wait !== undefined && wait <= SHORT_WAIT) soon = Math.max(soon, wait);
    else if (fault)
      runtime.events.notice(
        `A notice did not reach the ${recipient.kind} of ${recipient.file}:${recipient.line}: ${fault}. ${wait ? "It will be tried again." : "It has been given up."}`,
        queued.run,
      );
  }
}

/** Sends one notice, and returns the reason if that fails. The reason never holds the address, which is a secret. */
async function tell(
  context: Context,
  recipient: Recipient,
  queued: Queued<Notice>,
  address: string | undefined,
): Promise<string | undefined> {
  const [{ kind, to }, { notice }] = [recipient, queued];
  const link = address ? `${address}/#/${notice.run ? `runs/${notice.run}` : "inbox"}` : "";
  const text = `${notice.text} ${link || (notice.run ? `pitwall show ${notice.run}` : "")}`.trim();
  if (kind === "mail") return (await import("./mail-notice.ts")).mailNotice(context, recipient, queued, text);
  return kind === "command" ? runCommand(context, to, { ...notice, text, link }) : post(context, to, text);
}

async function runCommand(
  { folder, signal, env, workspace }: Context,
  command: string,
  told: Notice & { link: string },
): Promise<string | undefined> {
  const variables = Object.entries(told).map(([name, value]) => [`PITWALL_${name.toUpperCase()}`, value]);
  const site = { workspace, project: folder, env: { ...env, ...Object.fromEntries(variables) } };
  const ran = await runHook({ command, args: undefined, seconds: SECONDS }, told, site, signal);
  if (ran.code === 0) return undefined;
  return `it ${ran.fault ?? `exited with ${ran.code}`}${ran.stderr.trim() && ` (${ran.stderr.trim().slice(-300)})`}`;
}

async function post({ signal, env }: Context, to: string, text: string): Promise<string | undefined> {
  const unset = firstUnset(to, env);
  if (unset) return notSet(unset);
  const silence = watchSilence(SECONDS, signal);
  return fetchThroughProxy(env)(expand(to, env), {
    method: "POST",
    headers: { "content-type": "application/json" },
    // Slack reads &, < and > as markup. Only `text` is sent, because some similar services refuse unknown keys.
    body: JSON.stringify({
      text: text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
    }),
    redirect: "manual",
    signal: silence.signal,
  })
    .then(
      async (response) => {
        await response.body?.cancel();
        return response.ok ? undefined : `it answered ${response.status}`;
      },
      (error) =>
        error instanceof ProxyError
          ? error.message
          : `it could not be reached (${error.cause?.code ?? error.name})`,
    )
    .finally(silence.end);
}
