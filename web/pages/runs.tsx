import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { path, queryOf, type RunHeading } from "../api.ts";
import { useApi } from "../live.ts";
import { Await, Badge, Empty, Scroller, Title } from "../parts/basics.tsx";
import { Pager, usePaging } from "../parts/pager.tsx";
import { duration, spend, titleOf, when } from "../words.ts";

export function Runs(): JSX.Element {
  const [empty, setEmpty] = useState("hide");
  const paging = usePaging(empty);
  const page = useApi<{ runs: RunHeading[]; next: string | null }>(
    `/runs${queryOf({ after: paging.after, empty })}`,
  );
  return (
    <>
      <Title text="Runs">
        <label class="inline">
          <input
            type="checkbox"
            checked={empty === "show"}
            onChange={({ currentTarget }) => setEmpty(currentTarget.checked ? "show" : "hide")}
          />
          Show runs that found no new item
        </label>
      </Title>
      <Await of={page}>
        {({ runs, next }) =>
          runs.length === 0 ? (
            <Empty title="Nothing has run yet">Open a job to run it.</Empty>
          ) : (
            <div class="stack">
              <Scroller label="All runs" kind="table">
                <table>
                  <thead>
                    <tr>
                      <th scope="col">Run</th>
                      <th scope="col">Status</th>
                      <th scope="col" class="wide">
                        Started
                      </th>
                      <th scope="col" class="wide">
                        Took
                      </th>
                      <th scope="col" class="wide">
                        Cost
                      </th>
                    </tr>
                  </thead>
                  <tbody>
                    {runs.map((run) => (
                      <tr key={run.run}>
                        <th scope="row">
                          <a href={path`#/runs/${run.run}`}>{titleOf(run)}</a>
                          <p class="gist quiet small">{when(run.started)}</p>
                        </th>
                        <td>
                          <Badge text={run.interrupted ? "interrupted" : run.status} />
                        </td>
                        <td class="wide nowrap">{when(run.started)}</td>
                        <td class="quiet wide nowrap">
                          {run.ended && duration(Date.parse(run.ended) - Date.parse(run.started))}
                        </td>
                        <td class="quiet wide">{spend(run.usage, run.unpriced)}</td>
                      </tr>
                    ))}
                  </tbody>
                </table>
              </Scroller>
              <Pager paging={paging} next={next} />
            </div>
          )
        }
      </Await>
    </>
  );
}
