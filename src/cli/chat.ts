// The command `chat` takes turns until an end phrase, a long silence, Ctrl-D or Ctrl-C, and then runs the ending.

import type { Chat } from "../conversations/chat.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { LONGEST_TIMER } from "../journal/waiting.ts";
import type { RunResult } from "../records/shown.ts";
import { type Commands, commandsOf, describeAwaited } from "./chat-commands.ts";
import { finish } from "./finish.ts";
import { type Listen, listenAtTerminal, listenToPipe } from "./listen.ts";
import { type Flags, type Session, withHarness } from "./session.ts";
import { note } from "./terminal.ts";

export function chat(flags: Flags, options: { agent?: string; conversation?: string }): Promise<void> {
  return withHarness(flags, async (session) => {
    const { harness, progress, isAttended } = session;
    const conversation = await harness.chat(options);
    const commands = await commandsOf(session);
    progress.stop();
    progress.isStreaming = !flags.json;
    note(await describeAwaited(session), "yellow");
    if (isAttended)
      note(`Conversation ${conversation.id}. /help lists the commands, and Ctrl-D ends it.`, "dim");
    const listen = isAttended ? listenAtTerminal(commands.names) : listenToPipe();
    await converse(flags, session, conversation, commands, listen);
    process.stdin.destroy();
    if (conversation.isEnded) return;

    process.exitCode = 0;
    progress.isStreaming = false;
    const ending = await conversation.end();
    if (ending) await finish(flags, session, ending);
  });
}

async function converse(
  flags: Flags,
  session: Session,
  conversation: Chat,
  commands: Commands,
  listen: Listen,
): Promise<void> {
  const { harness, progress, isAttended } = session;
  let isLeaving = false;
  while (!isLeaving && !conversation.isEnded) {
    const waiting = new AbortController();
    const silence = Math.min((conversation.idleMinutes ?? Number.POSITIVE_INFINITY) * 60_000, LONGEST_TIMER);
    const timer = setTimeout(() => waiting.abort(), silence);
    session.onInterrupt(() => waiting.abort());
    const message = await listen(waiting.signal).finally(() => clearTimeout(timer));
    if (message === undefined && isAttended) process.stderr.write("\n");
    if (message === undefined || /^\/(exit|quit)$/.test(message.trim())) break;
    if (message.trim() === "") continue;

    // At a terminal, Ctrl-C stops what is at work and the conversation goes on.
    session.onInterrupt((signal) => {
      isLeaving ||= !isAttended || signal !== "SIGINT";
      progress.interrupt((run) => void harness.cancel(run).catch(() => {}));
    });
    try {
      const show = (result: RunResult): Promise<void> => finish(flags, session, result);
      await commands.obey(message, { say: async (text) => show(await conversation.say(text)), show });
    } catch (error) {
      if (!(error instanceof PitwallError)) throw error;
      progress.stop();
      // In a chat, an input is only name=value.
      note(error.message.replaceAll("--input ", ""), "yellow");
    }
    progress.reset();
  }
  session.onInterrupt(undefined);
}
