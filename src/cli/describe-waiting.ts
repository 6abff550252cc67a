// What waits for a person, and the command that answers it.

import type { Waiting } from "../records/shown.ts";
import { oneLine, paragraphs } from "./terminal.ts";

export function describeWaiting(waiting: Waiting[], command: string): string {
  return paragraphs(
    waiting.map((one) => {
      const replies =
        one.kind === "question" || one.kind === "check"
          ? `${command} answer ${one.id} ${one.kind === "check" ? "<your verdict>" : '"…"'}`
          : `${command} approve ${one.id}\n${command} reject ${one.id} --note "…"`;
      const revision = one.kind === "proposal" ? `\n${command} answer ${one.id} "what to change"` : "";
      return `${describeOne(one)}\n${replies}${revision}`;
    }),
  );
}

/** Its text stands behind a margin, so that no line of it can pass for one of Pitwall's own. */
export function describeOne({ id, kind, run, name, key, about, text }: Waiting): string {
  const origin = [name, key, about && JSON.stringify(about), run && `run ${run}`].filter(Boolean).join(", ");
  return `${kind} ${id}${origin && ` (${oneLine(origin)})`}\n${text.trimEnd().replace(/^/gm, "│ ")}`;
}

export function describeInbox(waiting: Waiting[], command: string): string {
  return describeWaiting(waiting, command) || "Nothing waits.";
}
