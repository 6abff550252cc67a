// One conversation, beside the list of this person's others.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type ListedConversation, newKey, path, post, queryOf, type ShownTurn } from "../api.ts";
import { keep, kept } from "../kept.ts";
import { useApi } from "../live.ts";
import { Await, Badge, Empty, Fault, Title, useAction } from "../parts/basics.tsx";
import { Composer } from "../parts/composer.tsx";
import { Pager, usePaging } from "../parts/pager.tsx";
import { Turn } from "../parts/turn.tsx";
import { useMay, useSession } from "../session.ts";
import { day } from "../words.ts";

const newConversation = (): string => `console-${newKey()}`;

/** Without an id in the address, it opens the conversation that this person last wrote in. */
export function Chat({ named }: { named?: string }): JSX.Element {
  const [id] = useState(() => named || (kept("conversation") ?? newConversation()));
  const paging = usePaging();
  const page = useApi<{ turns: ShownTurn[]; next: string | null }>(
    path`/conversations/${id}` + queryOf({ after: paging.after }),
  );
  const { me, harness } = useSession();
  const newest = page.data?.turns[0];
  const other = newest?.person !== me.name && newest?.person;
  const may = useMay("run") && !other;
  const action = useAction();
  const foot = useRef<HTMLDivElement>(null);
  const isOver = !!newest && (newest.isClosing || newest.ending !== null);
  useEffect(
    () => void (newest && foot.current?.scrollIntoView({ block: "nearest" })),
    [newest?.run, newest?.status, isOver],
  );
  // Once something has been said, the address names the conversation, so that it can be bookmarked.
  useEffect(() => {
    if (newest && /^(#\/(chat\/?)?)?$/.test(location.hash))
      history.replaceState(null, "", path`#/chat/${id}`);
  });

  function startAnew(): void {
    keep("conversation", null);
    location.hash = path`#/chat/${newConversation()}`;
  }
  return (
    <>
      <Title text="Chat">
        {may && newest && harness.ending && !isOver && (
          <button
            type="button"
            aria-disabled={action.isBusy}
            onClick={() => action.start(() => post(path`/conversations/${id}/end`))}
          >
            End, and run {harness.ending}
          </button>
        )}
        {useMay("run") && newest && (
          <button type="button" onClick={startAnew}>
            New conversation
          </button>
        )}
      </Title>
      <div class="chat">
        <div class="stack">
          <Await of={page}>
            {({ turns, next }) => (
              <>
                <Pager paging={paging} next={next} />
                {turns.length === 0 && (
                  <Empty title="Ask the harness">It answers with its own agents, tools and rules.</Empty>
                )}
                <div class="stack" role="log">
                  {turns.toReversed().map((turn) => (
                    <Turn key={turn.run} turn={turn} isMine={may} />
                  ))}
                </div>
              </>
            )}
          </Await>
          <Fault text={action.error} />
          <div ref={foot}>
            {may ? (
              <Composer conversation={id} turns={page.data?.turns ?? []} onSent={() => paging.go([])} />
            ) : (
              <p class="quiet">
                {other ? `This is ${other}'s conversation.` : "It takes the role “run” to chat."}
              </p>
            )}
          </div>
        </div>
        <Conversations open={id} />
      </div>
    </>
  );
}

function Conversations({ open }: { open: string }): JSX.Element | null {
  const paging = usePaging();
  const { data } = useApi<{ conversations: ListedConversation[]; next: string | null }>(
    `/conversations${queryOf({ after: paging.after, limit: "15" })}`,
  );
  if (!data?.conversations.length) return null;
  return (
    <nav class="conversations" aria-label="Your conversations">
      <h2>Your conversations</h2>
      {data.conversations.map(({ id, title, at, isWaiting }) => (
        <a key={id} href={path`#/chat/${id}`} aria-current={id === open ? "page" : undefined}>
          <span class="cut">{title ?? "A conversation"}</span>
          <span class="row tight quiet small">
            {day(at)} {isWaiting && <Badge text="waiting" />}
          </span>
        </a>
      ))}
      <Pager paging={paging} next={data.next} />
    </nav>
  );
}
