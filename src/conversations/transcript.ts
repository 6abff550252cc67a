// This file formats a conversation's turns for later turns and for the ending.
import type { Status } from "../store/runs.ts";

export interface Said {
  prompt: string;
  agent: string;
  status: Status;
  reply: string | null;
  /** The turn's tool calls with their outcomes, one line each. */
  calls: string[];
}

const NO_REPLY: Record<Status, string> = {
  done: "The conversation ended here.",
  running: "This turn was interrupted.",
  cancelled: "The person interrupted this turn.",
  waiting: "This turn waits for a person, and is not finished.",
  blocked: "This turn was stopped before it had a reply.",
  failed: "This turn failed before it had a reply.",
};

/** Tool results are left out, because they are most of a turn's size and the agent can call the tool again. */
export function exchangeOf({ prompt, reply, status }: Said): { prompt: string; reply: string } {
  return { prompt, reply: reply ?? `[${NO_REPLY[status]}]` };
}

/** Each message is indented, so that none of its lines can pass for another speaker's. */
export function transcriptOf(turns: Said[]): string {
  const speech = (speaker: string, text: string): string =>
    `${speaker}: ${text.trim().replaceAll("\n", "\n  ")}`;
  return turns
    .map(({ prompt, agent, calls, reply, status }) =>
      [
        speech("Person", prompt),
        ...calls.map((call) => speech("Tool call", call)),
        reply === null
          ? `[${NO_REPLY[status]}]`
          : speech(agent ? `Assistant (${agent})` : "Assistant", reply),
      ].join("\n"),
    )
    .join("\n\n");
}
