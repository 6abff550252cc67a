import type { JSX } from "preact";
import { type Card, type Miss, queryOf } from "../api.ts";
import { useApi } from "../live.ts";
import { Await, Empty, Title } from "../parts/basics.tsx";
import { Pager, usePaging } from "../parts/pager.tsx";
import { Misses } from "../parts/standing.tsx";
import { WaitingList } from "../parts/waiting-list.tsx";

export function Inbox(): JSX.Element {
  const paging = usePaging();
  const page = useApi<{ waiting: Card[]; next: string | null; misses: Miss[] }>(
    `/inbox${queryOf({ after: paging.after })}`,
  );
  return (
    <>
      <Title text="Inbox" />
      <Await of={page}>
        {({ waiting, next, misses }) => (
          <div class="stack narrow">
            <Misses of={misses} />
            <WaitingList key={paging.after} cards={waiting} />
            {waiting.length + misses.length === 0 && (
              <Empty title="Nothing waits for you">
                Approvals, questions, blind checks and proposed changes appear here.
              </Empty>
            )}
            <Pager paging={paging} next={next} />
          </div>
        )}
      </Await>
    </>
  );
}
