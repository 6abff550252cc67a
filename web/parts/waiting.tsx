// One approval, question or proposal, and the form that answers it.
import type { JSX } from "preact";
import { useId, useState } from "preact/hooks";
import { type Card, type Fate, path, post, type RunResult } from "../api.ts";
import { useApi } from "../live.ts";
import { useMay, useSession } from "../session.ts";
import { gistOf, heading, titleOf, when } from "../words.ts";
import { Badge, Fault, submitted, useAction } from "./basics.tsx";
import { CardText } from "./card-text.tsx";
import { choicesOf } from "./choices.ts";
import "../styles/runs.css";

export interface Decided {
  /** What the person did, as a sentence that quotes the card. */
  text: string;
  run: string;
}

interface Props {
  of: Card;
  /** The card no longer waits, and is shown only so that what was typed into it is not lost. */
  isGone?: boolean;
  /** Says whether the card should stay if it stops waiting, as when something has been typed into it. */
  onKeep?(isKept: boolean): void;
  onDecided?(decided: Decided): void;
}

/** Names the job or the message that a card belongs to. */
export function subjectOf({ runKind: kind, name, key, about }: Card): string {
  return key === null
    ? titleOf({ kind, name, key, about })
    : [heading(name), key, about].filter(Boolean).join(" · ");
}

/** A person needs the document to give a verdict, so a blind check is decided on its result's page. */
export function CheckCard({ of }: Pick<Props, "of">): JSX.Element {
  return (
    <article class="card waiting">
      <header class="stack tight">
        <p class="row quiet small">
          <Badge text="Blind check" tone="warn" />
          {when(of.since)}
        </p>
        <h2>{subjectOf(of)}</h2>
      </header>
      <p>{of.text}</p>
      <a href={path`#/results/${of.run}`} aria-label={`Read it and decide: ${subjectOf(of)}`}>
        Read it and decide
      </a>
    </article>
  );
}

export function WaitingCard({ of, isGone = false, onKeep, onDecided }: Props): JSX.Element {
  const { id, asking, conversation } = of;
  const action = useAction();
  const hints = useId();
  const mayDecide = useMay("decide");
  const isOwn = of.kind === "question" && of.person === useSession().me.name;
  const mayReply = useMay("run") && isOwn;
  const [to, setTo] = useState((asking.kind === "stage" && asking.backTo) || "");
  const [field, choices] = choicesOf(of, to);
  const isRevising = asking.kind === "proposal" && asking.revision?.status === "running";

  function send(verb: string, text: string): Promise<RunResult> {
    if (!mayDecide)
      return post(path`/conversations/${conversation ?? ""}/answers`, {
        question: id,
        text,
        decline: verb === "reject",
      });
    const body = verb === "answer" ? { text } : { note: text, to: (verb === "reject" && to) || undefined };
    return post(path`/inbox/${id}/${verb}`, body);
  }
  const decide = submitted(({ verb, text = "" }, form) => {
    const choice = choices.find((each) => each.verb === verb);
    if (!choice || action.isBusy || (isRevising && verb === "answer")) return;
    if (choice.warning && !confirm(choice.warning)) return;
    action.start(async () => {
      if (verb === "answer" && text.trim() === "") throw new Error("Write something first.");
      // If a colleague was quicker, the card stays to say so.
      onKeep?.(true);
      const { run } = await send(choice.verb, text);
      (form.elements.namedItem("text") as HTMLTextAreaElement).value = "";
      onKeep?.(false);
      // A proposal that is being revised still waits, and its own card says how that goes.
      if (asking.kind === "proposal" && verb === "answer") return;
      const what = asking.kind === "proposal" ? asking.title : gistOf(of.text);
      onDecided?.({ text: `You ${choice.did} “${what}”.`, run });
    });
  });
  return (
    <article class="card waiting">
      <header class="stack tight">
        <p class="row quiet small">
          <Badge text={heading(of.kind)} tone={isGone ? "" : "warn"} />
          {[
            asking.kind === "stage" && `At the stage ${asking.stage}`,
            of.person && `From ${of.person}'s chat`,
            when(of.since),
          ]
            .filter(Boolean)
            .join(" · ")}
        </p>
        <h2>
          <a
            class="subject"
            href={
              of.runKind === "ask" && conversation ? path`#/chat/${conversation}` : path`#/runs/${of.run}`
            }
          >
            {subjectOf(of)}
          </a>
        </h2>
      </header>
      <CardText of={of} />
      {asking.kind === "proposal" && asking.revision && !isGone && <Revision of={asking.revision} />}
      {isGone && !action.isBusy && <Overtaken id={id} />}
      {mayDecide || mayReply ? (
        <form onSubmit={decide} class="stack">
          <label>
            {field}
            <textarea
              name="text"
              rows={2}
              onInput={({ currentTarget }) => onKeep?.(currentTarget.value !== "")}
            />
          </label>
          {isGone ? (
            <div class="row">
              <button type="button" onClick={() => onKeep?.(false)}>
                Dismiss
              </button>
            </div>
          ) : (
            <>
              {asking.kind === "stage" && asking.stages.length > (asking.backTo ? 1 : 0) && (
                <label class="inline">
                  If you reject it
                  <select value={to} onChange={({ currentTarget }) => setTo(currentTarget.value)}>
                    {!asking.backTo && <option value="">Cancel it for good</option>}
                    {asking.stages.map((stage) => (
                      <option key={stage} value={stage}>
                        Go back to {stage}
                      </option>
                    ))}
                  </select>
                </label>
              )}
              <div class="row">
                {choices.map(({ verb, label }, index) => (
                  <button
                    key={verb}
                    type="submit"
                    name="verb"
                    value={verb}
                    class={index === 0 ? "main" : ""}
                    aria-disabled={action.isBusy || (isRevising && verb === "answer")}
                    aria-describedby={`${hints}-${verb}`}
                  >
                    {label}
                  </button>
                ))}
              </div>
              <div class="quiet small">
                {choices.map(({ verb, label, effect }) => (
                  <p key={verb} id={`${hints}-${verb}`}>
                    <strong>{label}</strong> {effect}
                  </p>
                ))}
              </div>
              <Fault text={action.error} />
            </>
          )}
        </form>
      ) : (
        <p class="quiet">Someone with the role “decide” can answer this.</p>
      )}
    </article>
  );
}

type Revised = NonNullable<(Card["asking"] & { kind: "proposal" })["revision"]>;

function Revision({ of: { run, by, note, status, outcome } }: { of: Revised }): JSX.Element {
  const isAtWork = status === "running";
  return (
    <p class={`notice ${isAtWork ? "busy" : "bad"}`} role="status">
      {by} asked for changes: “{note}”{"\n"}
      {isAtWork ? "A new proposal is being written." : `No new proposal came of it. ${outcome ?? ""}`}{" "}
      <a href={path`#/runs/${run}`}>See its run</a>
    </p>
  );
}

function Overtaken({ id }: { id: string }): JSX.Element {
  const { data, error } = useApi<Fate>(path`/inbox/${id}`, "nothing");
  const decided = data?.decided;
  const deed = decided?.decision === "revised" ? "had this replaced" : `${decided?.decision} this`;
  return (
    <p class="notice warn" role="status">
      {decided
        ? `${decided.by} ${deed} first${decided.note ? `: “${decided.note}”` : "."}`
        : (data || error) && "This no longer waits: its run has stopped or moved on."}{" "}
      Your own answer was not recorded.
    </p>
  );
}
