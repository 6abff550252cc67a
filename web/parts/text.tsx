// What items and models wrote. It is only ever text: no markup in it is read, and no address in it is a link.
import type { JSX } from "preact";
import { Scroller } from "./basics.tsx";

/** Characters that would reorder or hide what a person is asked to approve. */
export const visible = (text: string): string =>
  text.replace(/[^\P{Cc}\n\t\r]|[\u202a-\u202e\u2066-\u2069]/gu, "�");

export const START_OF_DIFF = /^(diff --git |--- .*\n\+\+\+ )/m;

/** Words, and then perhaps a diff. */
export function WithDiff({ text, label = "Changes" }: { text: string; label?: string }): JSX.Element {
  const start = text.search(START_OF_DIFF);
  const words = (start < 0 ? text : text.slice(0, start)).trim();
  const tone = (line: string): string =>
    /^(--- |\+\+\+ |@@|diff )/.test(line)
      ? "place"
      : line.startsWith("+")
        ? "added"
        : line.startsWith("-")
          ? "removed"
          : "";
  return (
    <>
      {words && <p class="prose">{visible(words)}</p>}
      {start >= 0 && (
        <Scroller label={label} kind="diff">
          <pre>
            {visible(text.slice(start))
              .trimEnd()
              .split("\n")
              .map((line, index) => (
                <span key={index} class={tone(line)}>
                  {line}
                  {"\n"}
                </span>
              ))}
          </pre>
        </Scroller>
      )}
    </>
  );
}
