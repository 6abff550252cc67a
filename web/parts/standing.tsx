// How a job that runs by itself stands, and where its newest report is.
import type { JSX } from "preact";
import { type JobOutline, type JobStanding, type Miss, path } from "../api.ts";
import { useApi } from "../live.ts";
import { useNow } from "../now.ts";
import { heading, nameOf, when } from "../words.ts";

export function Standing({ job: { name, description, watch } }: { job: JobOutline }): JSX.Element {
  const { next, misses = [], last, report } = useApi<JobStanding>(path`/jobs/${name}/standing`).data ?? {};
  const now = useNow(!!next);
  const isOverdue = misses.some(({ cause }) => cause === "schedule") || (!!next && Date.parse(next) <= now);
  return (
    <>
      <div class="quiet lead">
        <p>
          {description} {next && (isOverdue ? "A run is due now." : `Next run: ${when(next)}, your time.`)}{" "}
          {watch && "It runs when an item arrives."}
        </p>
        {last && (
          <p class="row">
            <span>
              <a href={path`#/runs/${last.run}`}>Last run</a>: {when(last.started)},{" "}
              {last.foundNothing ? "nothing was new" : last.status}.
            </span>
            {report && (
              <span>
                Newest report: <a href={path`#/runs/${report.run}/report`}>{nameOf(report.path)}</a>
              </span>
            )}
          </p>
        )}
      </div>
      <Misses of={misses} />
    </>
  );
}

const MISSED: Record<Miss["cause"], string> = {
  schedule: "is due, and cannot start",
  watch: "cannot take new items",
  after: "should follow another job, and cannot start",
  monitor: "is due to be monitored, and that cannot start",
};

export function Misses({ of }: { of: Miss[] }): JSX.Element {
  return (
    <>
      {of.map(({ job, cause, error, since }) => (
        <p key={`${cause} ${job}`} class="notice bad" role="status">
          <strong>
            {heading(job)} {MISSED[cause]}.
          </strong>{" "}
          {error}
          {"\n"}
          {since && `It has been so since ${when(since)}. `}It starts by itself once this is mended.
        </p>
      ))}
    </>
  );
}
