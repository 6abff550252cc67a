// Where a message is written. Its draft outlasts the page, and a message that is sent twice is taken once.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { newKey, path, post, type ShownTurn } from "../api.ts";
import { keep, kept } from "../kept.ts";
import { useSession } from "../session.ts";
import { Fault, submitted, useAction } from "./basics.tsx";

/** Each edit gives a draft a new key, so only the very same message can be taken for a repeat. */
interface Draft {
  text: string;
  key: string;
}

interface Props {
  conversation: string;
  turns: ShownTurn[];
  onSent(): void;
}

export function Composer({ conversation, turns, onSent }: Props): JSX.Element {
  const { agents } = useSession().harness;
  const name = `draft ${conversation}` as const;
  const [draft, setDraft] = useState<Draft | null>(() => JSON.parse(kept(name) ?? "null"));
  const latest = useRef(draft);
  const [sending, stopping] = [useAction(), useAction()];
  const atWork = turns.find(
    ({ status, reply, interrupted }) => status === "running" && reply === null && !interrupted,
  );

  function write(text: string): void {
    latest.current = text === "" ? null : { text, key: newKey() };
    setDraft(latest.current);
    keep(name, latest.current && JSON.stringify(latest.current));
    // Only writing marks a conversation as the current one, so a tab that is merely open replaces no other tab's.
    if (text !== "") keep("conversation", conversation);
  }
  // A message may have arrived although its answer was lost on the way back.
  const hasArrived = turns.some(({ key }) => key === draft?.key);
  useEffect(() => void (hasArrived && latest.current === draft && write("")), [hasArrived]);

  const send = submitted(({ agent }) => {
    const sent = latest.current;
    if (!sent?.text.trim() || atWork) return;
    sending.start(async () => {
      await post(path`/conversations/${conversation}/messages`, {
        ...sent,
        agent: agent || undefined,
        wait: false,
      });
      if (latest.current === sent) write("");
      onSent();
    });
  });
  function sendOnEnter(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    (event.currentTarget as HTMLTextAreaElement).form?.requestSubmit();
  }
  return (
    <form class="card stack" onSubmit={send}>
      <label>
        Message
        <textarea
          name="text"
          rows={2}
          required
          value={draft?.text ?? ""}
          onInput={({ currentTarget }) => write(currentTarget.value)}
          onKeyDown={sendOnEnter}
        />
      </label>
      <Fault
        text={
          stopping.error ??
          (draft &&
            sending.error &&
            `${sending.error}\nYour message is kept. Sending it again will not repeat it.`)
        }
      />
      <div class="row">
        {agents.length > 0 && (
          <select name="agent" aria-label="Who answers">
            <option value="">Whoever fits</option>
            {agents.map((agent) => (
              <option key={agent.name}>{agent.name}</option>
            ))}
          </select>
        )}
        <span class="grow" />
        {atWork && (
          <button
            type="button"
            aria-disabled={stopping.isBusy}
            onClick={() => stopping.start(() => post(path`/runs/${atWork.run}/cancel`))}
          >
            Stop this reply
          </button>
        )}
        <button type="submit" class="main" aria-disabled={sending.isBusy || !!atWork}>
          Send
        </button>
      </div>
    </form>
  );
}
