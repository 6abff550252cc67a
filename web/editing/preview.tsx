// Tries unsaved changes on five results, and shows which verdicts would change.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { EditedFile } from "../../src/editing/edit.ts";
import type { Previewed } from "../../src/learning/preview.ts";
import { path, post, type RunResult } from "../api.ts";
import { useApi, useEvents } from "../live.ts";
import { Badge, Fault, useAction } from "../parts/basics.tsx";
import { count, heading } from "../words.ts";

const KINDS: Record<Previewed["kind"], [text: string, tone: string]> = {
  changes: ["would change", "warn"],
  unsettled: ["may change", "warn"],
  varies: ["varies anyway", ""],
  drifted: ["no change, but not as first scored", ""],
  same: ["no change", ""],
};

export function Preview({
  jobs,
  changes,
  isBlocked,
}: {
  jobs: string[];
  changes: EditedFile[];
  isBlocked: boolean;
}): JSX.Element {
  const action = useAction();
  const [tried, setTried] = useState<{ run: string; changes: EditedFile[] }>();
  async function start(job: string): Promise<void> {
    const { run } = await post<RunResult>("/edits/preview", { job, changes });
    setTried({ run, changes });
  }
  return (
    <div class="stack">
      <div class="row">
        {jobs.map((job) => (
          <button
            key={job}
            type="button"
            disabled={isBlocked}
            aria-disabled={action.isBusy}
            onClick={() => action.start(() => start(job))}
          >
            Try it on five results{jobs.length > 1 && ` of ${heading(job)}`}
          </button>
        ))}
      </div>
      <Fault text={action.error} />
      <div role="status" class="stack">
        {tried ? (
          <Outcome key={tried.run} run={tried.run} />
        ) : (
          <p class="quiet small">
            This asks the model again, with and without your changes. It alters no result.
          </p>
        )}
        {tried && tried.changes !== changes && (
          <p class="quiet small">You have edited since this was tried.</p>
        )}
      </div>
    </div>
  );
}

function Outcome({ run }: { run: string }): JSX.Element {
  const { data, error } = useApi<RunResult>(path`/runs/${run}`);
  const action = useAction();
  const [progress, setProgress] = useState<{ done: number; total: number }>();
  useEvents((event) => {
    if (event.type === "rehearsal" && event.run === run) setProgress(event);
  });
  if (error || (data && data.status !== "running" && data.status !== "done"))
    return data?.status === "cancelled" ? (
      <p class="quiet">Stopped.</p>
    ) : (
      <Fault text={error ?? data?.error} />
    );
  if (data?.status !== "done")
    return (
      <div class="row">
        <progress class="grow" aria-label="Trying" max={progress?.total} value={progress?.done} />
        <button type="button" onClick={() => action.start(() => post(path`/runs/${run}/cancel`))}>
          Stop
        </button>
      </div>
    );
  const items = data.output as Previewed[];
  const changed = items.filter(({ kind }) => kind === "changes").length;
  return (
    <>
      <strong>
        {changed || "None"} of {count(items.length, "result")} would change.
      </strong>
      <ul class="tried">
        {items.map(({ name, kind, before, after }) => (
          <li key={name}>
            <span class="row">
              <span class="grow">{name}</span>
              <Badge text={KINDS[kind][0]} tone={KINDS[kind][1]} />
            </span>
            {before.split("\n").map((line, index) => (
              <span key={line} class="quiet small">
                {line}
                {before !== after && ` → ${after.split("\n")[index]}`}
              </span>
            ))}
          </li>
        ))}
      </ul>
    </>
  );
}
