// What items and models wrote. It is only ever text: no markup in it is read, and no address in it is a link.
import type { JSX } from "preact";
import { linesOfDiff } from "../diff-lines.ts";
import { Scroller } from "./basics.tsx";

/** Characters that would reorder or hide what a person is asked to approve. */
export const visible = (text: string): string =>
  text.replace(/[^\P{Cc}\n\t\r]|[\u202a-\u202e\u2066-\u2069]/gu, "�");

export const START_OF_DIFF = /^(diff --git |--- .*\n\+\+\+ )/m;

/** Words, and then perhaps a diff. */
export function WithDiff({ text, label = "Changes" }: { text: string; label?: string }): JSX.Element {
  const start = text.search(START_OF_DIFF);
  const words = (start < 0 ? text : text.slice(0, start)).trim();
  return (
    <>
      {words && <p class="prose">{visible(words)}</p>}
      {start >= 0 && (
        <Scroller label={label} kind="diff">
          <pre>
            {linesOfDiff(visible(text.slice(start))).map((line, index) => (
              <span key={index} class={line.tone}>
                {line.text}
                {"\n"}
              </span>
            ))}
          </pre>
        </Scroller>
      )}
    </>
  );
}
