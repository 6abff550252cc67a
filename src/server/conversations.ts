// Conversations as the console shows them: a person's list, and the turns of one.

import { saidIn } from "../conversations/read-turn.ts";
import type { Said } from "../conversations/transcript.ts";
import { type Card, cardsOfRun } from "../inbox/cards.ts";
import { aboutOf } from "../records/about.ts";
import { headingOf, requireRun } from "../records/results.ts";
import { readInput } from "../records/run-input.ts";
import type { RunHeading } from "../records/shown.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { timeOf } from "../store/ids.ts";
import { findRun, NEWEST } from "../store/runs.ts";
import { conversationsOf, findTurn, turnsBefore } from "../store/turns.ts";

export interface ListedConversation {
  id: string;
  /** Its first message. */
  title: string | null;
  /** The run of its newest turn, and when that began. */
  last: string;
  at: string;
  isWaiting: boolean;
}

/** Lists the conversations in which this person has said something, the most recent first. */
export async function listConversations(
  { store }: Runtime,
  person: string,
  limit: number,
  before = NEWEST,
): Promise<ListedConversation[]> {
  const { database } = await store.open();
  const listed: ListedConversation[] = [];
  for (const { conversation, first, last, waits } of await conversationsOf(database, person, before, limit)) {
    const title = await aboutOf(database, await requireRun(database, first));
    listed.push({
      id: conversation,
      title,
      last,
      at: new Date(timeOf(last)).toISOString(),
      isWaiting: waits > 0,
    });
  }
  return listed;
}

export interface ShownTurn extends Omit<Said, "calls"> {
  run: string;
  error: string | null;
  interrupted: boolean;
  /** Who said it, and the key that they sent it with. */
  person: string | null;
  key: string | null;
  /** Whether the message is an end phrase. */
  isClosing: boolean;
  waiting: Card[];
  /** The run of the `on-end` job, on the last turn that it was given. */
  ending: (Pick<RunHeading, "run" | "name" | "status" | "error"> & { waiting: Card[] }) | null;
}

/** The newest turn comes first. */
export async function turnsOf(
  runtime: Runtime,
  conversation: string,
  limit: number,
  before = NEWEST,
): Promise<ShownTurn[]> {
  const { database } = await runtime.store.open();
  const turns: ShownTurn[] = [];
  let laterEnding = (await findTurn(database, before))?.ending;
  for (const run of (await turnsBefore(database, conversation, before, limit)).reverse()) {
    const [stored, turn] = [await requireRun(database, run), await findTurn(database, run)];
    const { calls: _calls, ...said } = await saidIn(database, run);
    const { error, interrupted } = headingOf(stored);
    const input = await readInput(database, stored);
    turns.push({
      ...{ run, ...said, error, interrupted },
      person: turn?.person ?? null,
      key: turn?.key ?? null,
      isClosing: input.kind === "ask" && !!input.isClosing,
      waiting: await cardsOfRun(runtime, run),
      ending: turn?.ending && turn.ending !== laterEnding ? await endingOf(runtime, turn.ending) : null,
    });
    laterEnding = turn?.ending;
  }
  return turns;
}

async function endingOf(runtime: Runtime, id: string): Promise<ShownTurn["ending"]> {
  const run = await findRun((await runtime.store.open()).database, id);
  if (!run) return null;
  const error = run.status === "running" ? null : run.error;
  return { run: id, name: run.name, status: run.status, error, waiting: await cardsOfRun(runtime, id) };
}
