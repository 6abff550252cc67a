// What a person is asked. A call or a proposal is shown letter for letter, and prose is set as Markdown.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Scorecard } from "../../src/checks/scorecard.ts";
import { type Card, path } from "../api.ts";
import { heading } from "../words.ts";
import { Scroller } from "./basics.tsx";
import { Markdown } from "./markdown.tsx";
import { Value } from "./output.tsx";
import { QuoteButton } from "./sheet/quote.tsx";
import { START_OF_DIFF, visible, WithDiff } from "./text.tsx";

/** An approval stage puts such a line above each thing that it shows. */
const DIVIDER = /^=== (.+) ===$/m;

export function CardText({ of: { text, run, key, asking } }: { of: Card }): JSX.Element {
  const [isExact, setExact] = useState(false);
  if (asking.kind === "question") return <Markdown text={visible(text)} run={run} />;
  if (asking.kind !== "stage") return <WithDiff text={text} />;
  const [opening = "", ...shown] = visible(text).split(DIVIDER);
  const names = shown.filter((_, index) => index % 2 === 0);
  return (
    <>
      {isExact ? (
        <Scroller label="The exact text" kind="detail">
          <pre>{visible(text)}</pre>
        </Scroller>
      ) : (
        <>
          <Markdown text={opening} run={run} />
          {names.map((name, index) => (
            <Reading key={index} name={name} text={shown[index * 2 + 1]?.trim() ?? ""} run={run} />
          ))}
        </>
      )}
      <div class="row">
        {key !== null && (
          <a class="small" href={path`#/results/${run}`}>
            See it beside its document
          </a>
        )}
        {/* Markdown can leave words out, such as a link's title, and a person approves all of them. */}
        {/[[\]{*_`#\\&|<>]/.test(text) && (
          <button type="button" class="plain link small" onClick={() => setExact(!isExact)}>
            {isExact ? "Show it formatted" : "Show the exact text"}
          </button>
        )}
      </div>
    </>
  );
}

function Reading({ name, text, run }: { name: string; text: string; run: string }): JSX.Element {
  const isDiff = START_OF_DIFF.test(text);
  const data = name.includes(".") ? undefined : dataIn(text);
  const isProse = !/^(\{|\[\s*[{"\]\d])/.test(text) && /^[^.]*$|\.md$/i.test(name);
  return (
    <div class="reading">
      <h3 class="quiet small">{name}</h3>
      {isDiff ? (
        <WithDiff text={text} />
      ) : (
        <Scroller label={name} kind="detail">
          {data ? <Data of={data} /> : isProse ? <Markdown text={text} run={run} /> : <pre>{text}</pre>}
        </Scroller>
      )}
    </div>
  );
}

/** A stage that gives scores or values is shown to a person as JSON. */
function dataIn(text: string): object | undefined {
  try {
    return /^[[{]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

function isScorecard(data: object): data is Scorecard {
  const { scores, unmet } = data as Partial<Scorecard>;
  return (
    Array.isArray(unmet) && !!scores && Object.values(scores).every((each) => Array.isArray(each?.quotes))
  );
}

function Data({ of }: { of: object }): JSX.Element {
  if (!isScorecard(of)) return <Value of={of} />;
  return (
    <div class="stack tight">
      <p>
        {of.verdict && <strong>{heading(of.verdict)}, </strong>}
        {of.total} in all
        {of.unmet.length > 0 && `. It misses a must-have: ${of.unmet.map(heading).join(", ")}.`}
      </p>
      {Object.entries(of.scores).map(([id, { title, score, reason, quotes }]) => (
        <div key={id} class="stack tight">
          <p>
            {title}: <strong>{score}</strong>. <span class="quiet">{reason}</span>
          </p>
          {quotes.map((quote, index) => (
            <QuoteButton key={index} quote={quote} />
          ))}
        </div>
      ))}
    </div>
  );
}
