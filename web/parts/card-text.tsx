// What a person is asked. A call or a proposal is shown letter for letter, and prose is set as Markdown.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Card } from "../api.ts";
import { Scroller } from "./basics.tsx";
import { Markdown } from "./markdown.tsx";
import { START_OF_DIFF, visible, WithDiff } from "./text.tsx";

/** An approval stage puts such a line above each thing that it shows. */
const DIVIDER = /^=== (.+) ===$/m;

export function CardText({ of: { text, run, asking } }: { of: Card }): JSX.Element {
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
      {/* Markdown can leave words out, such as a link's title, and a person approves all of them. */}
      {/[[\]*_`#\\&|<>]/.test(text) && (
        <button type="button" class="plain link small" onClick={() => setExact(!isExact)}>
          {isExact ? "Show it formatted" : "Show the exact text"}
        </button>
      )}
    </>
  );
}

function Reading({ name, text, run }: { name: string; text: string; run: string }): JSX.Element {
  const isDiff = START_OF_DIFF.test(text);
  const isProse = !/^(\{|\[\s*[{"\]\d])/.test(text) && /^[^.]*$|\.md$/i.test(name);
  return (
    <div class="reading">
      <h3 class="quiet small">{name}</h3>
      {isDiff ? (
        <WithDiff text={text} />
      ) : (
        <Scroller label={name} kind="detail">
          {isProse ? <Markdown text={text} run={run} /> : <pre>{text}</pre>}
        </Scroller>
      )}
    </div>
  );
}
