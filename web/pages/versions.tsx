// The harness's history, with what each entry changed and a way to undo it.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ListedVersion } from "../../src/editing/history.ts";
import { path, post, type RunResult } from "../api.ts";
import { useApi } from "../live.ts";
import { Await, Badge, Fault, useAction } from "../parts/basics.tsx";
import { WithDiff } from "../parts/text.tsx";
import { useMay } from "../session.ts";
import { when } from "../words.ts";

export function Versions(): JSX.Element {
  return (
    <Await of={useApi<{ versions: ListedVersion[] }>("/versions")}>
      {({ versions }) => (
        <ol class="card listing narrow" aria-label="Versions, newest first">
          {versions.map((each, index) => (
            <Version key={each.number} {...each} isInUse={index === 0} />
          ))}
        </ol>
      )}
    </Await>
  );
}

function Version({
  number,
  version,
  since,
  change,
  isInUse,
}: ListedVersion & { isInUse: boolean }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const [may, action] = [useMay("edit"), useAction()];
  async function undo(): Promise<void> {
    const { error } = await post<RunResult>("/edits/undo", { number });
    if (error) throw new Error(error);
  }
  return (
    <li class="stack">
      <div class="row">
        <div class="grow">
          <strong>{change?.title ?? (number === 1 ? "The first version" : "Changed in the files")}</strong>{" "}
          {isInUse && <Badge text="in use" tone="good" />}
          <p class="quiet small">
            {change && `${change.by}, `}
            {when(since)} · <code>{version.slice(0, 8)}</code>
          </p>
        </div>
        <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? "Hide" : "Show"} changes
        </button>
        {may && change && (
          <button
            type="button"
            aria-label={`Undo "${change.title}"`}
            aria-disabled={action.isBusy}
            onClick={() => action.start(undo)}
          >
            Undo
          </button>
        )}
      </div>
      <Fault text={action.error} />
      {isOpen && <Changes number={number} version={version} />}
    </li>
  );
}

function Changes({ number, version }: Pick<ListedVersion, "number" | "version">): JSX.Element {
  return (
    <Await
      of={useApi<{ files: string[]; diff: string }>(
        `${path`/versions/${version}`}?number=${number}`,
        "nothing",
      )}
    >
      {({ files, diff }) => (
        <WithDiff
          text={
            diff ||
            (files.length > 0
              ? `Its files: ${files.join(", ")}.`
              : "Nothing that the harness loads was changed.")
          }
        />
      )}
    </Await>
  );
}
