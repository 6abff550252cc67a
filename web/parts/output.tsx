// A run's output, whatever its shape.
import type { JSX } from "preact";
import { heading } from "../words.ts";
import { Markdown } from "./markdown.tsx";

/** An answer in words is set as Markdown. The texts inside data stay as they were written. */
export function Output({ of, run }: { of: unknown; run: string }): JSX.Element {
  return typeof of === "string" ? <Markdown text={of} run={run} /> : <Value of={of} />;
}

export function Value({ of }: { of: unknown }): JSX.Element {
  if (typeof of !== "object" || of === null) return <p class="prose">{String(of ?? "–")}</p>;
  if (Array.isArray(of))
    return of.length === 0 ? (
      <p class="quiet">None</p>
    ) : (
      <ul>
        {of.map((entry, index) => (
          <li key={index}>
            <Value of={entry} />
          </li>
        ))}
      </ul>
    );
  return (
    <dl class="fields">
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <dt>{heading(name)}</dt>
          <dd>
            <Value of={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
