// A job's results across its runs, as one table.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { download, type JobOutline, path, post, queryOf, type ResultPage, type RunResult } from "../api.ts";
import { useApi } from "../live.ts";
import { Await, Badge, Empty, Fault, useAction } from "../parts/basics.tsx";
import { PageButtons } from "../parts/pager.tsx";
import { Shortcuts } from "../parts/shortcuts.tsx";
import { Chosen } from "../parts/table/chosen.tsx";
import { ColumnMenu, Filters } from "../parts/table/filters.tsx";
import { TABLE_KEYS, Table } from "../parts/table/table.tsx";
import { useMay } from "../session.ts";
import { areScripted } from "../values.ts";
import { isFilter, selectionOf, useView } from "../view.ts";
import { nameOf } from "../words.ts";
import "../styles/results.css";

export function Results({ job }: { job: JobOutline }): JSX.Element {
  const [view, change] = useView(job.name);
  const selection = selectionOf(view);
  const route = path`/jobs/${job.name}/results` + queryOf({ ...selection, after: view.after });
  const page = useApi<ResultPage>(route);
  const [chosen, setChosen] = useState<string[]>([]);
  useEffect(() => setChosen([]), [route]);
  const action = useAction();
  const may = useMay("run");
  const columns = page.data?.columns ?? [];
  const isFiltered = Object.keys(view).some(isFilter);
  // The answer to a filter that has just been cleared may still be shown, so the controls stay once they have been needed.
  const [wasFiltered, setWasFiltered] = useState(isFiltered);
  useEffect(() => setWasFiltered((was) => was || isFiltered), [isFiltered]);

  const save = (format: string): Promise<void> =>
    download(path`/jobs/${job.name}/results.${format}` + queryOf(selection), `${nameOf(job.name)}.${format}`);
  async function rescore(): Promise<void> {
    location.hash = path`#/runs/${(await post<RunResult>(path`/jobs/${job.name}/rescore`)).run}`;
  }
  function turn(after: string, by: number): void {
    const number = (Number(view.page) || 1) + by;
    change(after === "" ? {} : { after, page: String(Math.max(number, 2)) });
    scrollTo(0, 0);
  }
  const clear = (names: string[]): void => change(Object.fromEntries(names.map((name) => [name, undefined])));

  if (page.data?.results.length === 0 && !isFiltered && !wasFiltered && !view.after)
    return (
      <Empty title="No results yet">
        {job.items
          ? `This job takes its items from ${job.folder ? `the folder “${job.folder}”` : job.items}.${may ? " Press “Run what is new” to start." : ""}`
          : "Each run of this job will be listed here."}
      </Empty>
    );
  return (
    <>
      <Filters job={job} columns={columns} view={view} change={change} />
      <div class="row tools">
        {areScripted(page.data?.results ?? []) && <Badge text="scripted demo" />}
        {page.error && Object.keys(view).length > 0 ? (
          <button type="button" class="plain link" onClick={() => clear(Object.keys(view))}>
            Reset the sort and the filters
          </button>
        ) : (
          isFiltered && (
            <button
              type="button"
              class="plain link"
              onClick={() => clear(Object.keys(view).filter(isFilter))}
            >
              Clear the filters
            </button>
          )
        )}
        <span class="grow" />
        <Shortcuts keys={TABLE_KEYS} />
        <ColumnMenu columns={columns} view={view} change={change} />
        <button type="button" class="plain link" onClick={() => action.start(() => save("xlsx"))}>
          Export for Excel
        </button>
        <button type="button" class="plain link" onClick={() => action.start(() => save("csv"))}>
          Export CSV
        </button>
      </div>
      <Fault text={action.error} />
      <Await of={page}>
        {({ results, next, previous }) => (
          <>
            {job.items && results.some(({ outdated }) => outdated) && (
              <div class="notice warn row">
                <span class="grow">
                  Some of these were scored with an older rubric, and cannot be compared with the rest.
                </span>
                {may && (
                  <button type="button" onClick={() => action.start(rescore)}>
                    Score them again
                  </button>
                )}
              </div>
            )}
            {results.length === 0 ? (
              <Empty title="Nothing matches">Try fewer filters.</Empty>
            ) : (
              <Table {...{ job, columns, view, change, chosen, setChosen }} rows={results} />
            )}
            <PageButtons
              number={Number(view.page) || 1}
              back={previous === null ? undefined : () => turn(previous, -1)}
              forward={next === null ? undefined : () => turn(next, 1)}
            />
            <Chosen
              {...{ job, view }}
              rows={results.filter(({ run }) => chosen.includes(run))}
              clear={() => setChosen([])}
            />
          </>
        )}
      </Await>
    </>
  );
}
