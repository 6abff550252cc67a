// Cards that come and go as people answer them, without losing what this person is typing.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Card, path } from "../api.ts";
import { CheckCard, type Decided, subjectOf, WaitingCard } from "./waiting.tsx";

interface Props {
  cards: Card[];
  /** Whether the page shows by itself what came of an answer, as a chat does. */
  isFollowed?: boolean;
}

export function WaitingList({ cards, isFollowed = false }: Props): JSX.Element {
  const [kept, setKept] = useState<Card[]>([]);
  const [last, setLast] = useState<Decided & { card: Card; known: string[] }>();
  const [answered, setAnswered] = useState<string[]>([]);
  const receipt = useRef<HTMLParagraphElement>(null);
  // The card that had the focus has gone.
  useEffect(() => void receipt.current?.focus({ preventScroll: true }), [last]);

  const open = cards.filter(({ id }) => !answered.includes(id));
  const gone = kept.filter((card) => !open.some(({ id }) => id === card.id));
  // A proposal holds up no run, so one that follows an answer is no second request.
  const asksAgain = open.some(
    ({ id, run, kind }) => kind !== "proposal" && run === last?.card.run && !last.known.includes(id),
  );
  return (
    <>
      {last && (
        <p ref={receipt} tabIndex={-1} class={`notice receipt ${asksAgain ? "warn" : ""}`} role="status">
          {asksAgain ? (
            "That run needs a person again. Your last answer does not cover what it asks now."
          ) : (
            <>
              {last.text}{" "}
              {(!isFollowed || last.run !== last.card.run) && (
                <a href={path`#/runs/${last.run}`}>
                  {isFollowed ? "See what came of it" : subjectOf(last.card)}
                </a>
              )}
            </>
          )}
        </p>
      )}
      {[...open, ...gone]
        .sort((a, b) => (a.id < b.id ? -1 : 1))
        .map((card) =>
          card.kind === "check" ? (
            <CheckCard key={card.id} of={card} />
          ) : (
            <WaitingCard
              key={card.id}
              of={card}
              isGone={gone.includes(card)}
              onKeep={(isKept) =>
                setKept((before) => [...before.filter(({ id }) => id !== card.id), ...(isKept ? [card] : [])])
              }
              onDecided={(decided) => {
                setAnswered((before) => [...before, card.id]);
                setLast({ ...decided, card, known: cards.map(({ id }) => id) });
              }}
            />
          ),
        )}
    </>
  );
}
