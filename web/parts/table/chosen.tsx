// What a person can do with the rows that they have ticked: decide on all of them, compare them, or score them again.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type JobOutline, path, post, type ResultRow, type RunResult } from "../../api.ts";
import { useMay } from "../../session.ts";
import { choicesToDecide, isUnderWay, MOST_COMPARED, verdictsOf } from "../../values.ts";
import { addressOf, type View } from "../../view.ts";
import { count, heading } from "../../words.ts";
import { Fault, submitted, useAction } from "../basics.tsx";

interface Props {
  job: JobOutline;
  view: View;
  rows: ResultRow[];
  clear(): void;
}

export function Chosen({ job, view, rows, clear }: Props): JSX.Element {
  const action = useAction();
  const [mayDecide, mayRun] = [useMay("decide"), useMay("run")];
  const [told, tell] = useState("");
  const ready = rows.filter((row) => !isUnderWay(row));
  const decided = ready.filter(({ decision }) => decision).length;
  const decide = submitted(({ verdict, note }) =>
    action.start(async () => {
      const results = ready.map(({ run, timesDecided }) => ({ run, seen: timesDecided }));
      await post(path`/jobs/${job.name}/decisions`, { verdict, note, results });
      tell(`Recorded “${verdict}” for ${count(results.length, "result")}.`);
      clear();
    }),
  );
  async function rescore(): Promise<void> {
    const begun = await post<RunResult>(path`/jobs/${job.name}/rescore`, {
      runs: ready.map(({ run }) => run),
    });
    location.hash = path`#/runs/${begun.run}`;
  }
  const comparison = addressOf(`#/compare/${rows.map(({ run }) => run).join("/")}`, view);
  return (
    <div class="chosen-bar">
      <div role="status">
        {told && rows.length === 0 && (
          <p class="notice good row">
            <span class="grow">{told}</span>
            <button type="button" class="plain link" onClick={() => tell("")}>
              Close
            </button>
          </p>
        )}
      </div>
      {rows.length > 0 && (
        <form class="card stack" aria-label="The chosen results" onSubmit={decide}>
          <div class="row">
            <strong>{rows.length} chosen</strong>
            {rows.length > 1 && rows.length <= MOST_COMPARED && <a href={comparison}>Compare side by side</a>}
            {mayRun && job.items && ready.length > 0 && (
              <button type="button" class="plain link" onClick={() => action.start(rescore)}>
                Score {ready.length} again
              </button>
            )}
            <span class="grow quiet small">
              {mayDecide && decided > 0 && `This replaces ${count(decided, "decision")}. `}
              {mayDecide &&
                ready.length < rows.length &&
                `It leaves out ${rows.length - ready.length} not ready for it.`}
            </span>
            <button type="button" class="plain link" onClick={clear}>
              Choose none
            </button>
          </div>
          {mayDecide && ready.length > 0 && (
            <div class="row">
              <textarea
                name="note"
                class="grow"
                rows={1}
                aria-label="Note"
                placeholder="A note for each, if you wish"
              />
              {choicesToDecide(verdictsOf(job)).map((verdict) => (
                <button
                  key={verdict}
                  type="submit"
                  name="verdict"
                  value={verdict}
                  aria-disabled={action.isBusy}
                >
                  {heading(verdict)} ({ready.length})
                </button>
              ))}
            </div>
          )}
          <Fault text={action.error} />
        </form>
      )}
    </div>
  );
}
