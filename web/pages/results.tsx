// A job's results across its runs, as one table.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import {
  download,
  type JobOutline,
  path,
  post,
  type ResultPage,
  type ResultRow,
  type RunResult,
} from "../api.ts";
import { useApi } from "../live.ts";
import { Await, Badge, Empty, Fault, Marks, Scroller, useAction } from "../parts/basics.tsx";
import { Pager, queryOf, usePaging } from "../parts/pager.tsx";
import { useMay } from "../session.ts";
import { count, day, heading, nameOf, when } from "../words.ts";

type Column = ResultPage["columns"][number];
type View = Record<string, string | undefined>;

const STATUSES = ["done", "waiting", "blocked", "failed", "running", "cancelled"];
const UNDECIDED = "not yet";

/** By job, so that a person who opens a result comes back to the table as it was. */
const views = new Map<string, View>();

export function Results({ job }: { job: JobOutline }): JSX.Element {
  const [view, setView] = useState<View>(views.get(job.name) ?? { sort: "date", order: "desc" });
  useEffect(() => void views.set(job.name, view), [job.name, view]);
  const filters = { ...view, decision: view.decision === UNDECIDED ? "" : view.decision };
  const paging = usePaging(queryOf(filters));
  const page = useApi<ResultPage>(
    path`/jobs/${job.name}/results` + queryOf({ ...filters, after: paging.after }),
  );
  const action = useAction();
  const may = useMay("run");
  const verdicts = job.choices[0]?.values ?? [];
  const isFiltered = ["search", "verdict", "decision", "status"].some((name) => view[name] !== undefined);
  const set = (name: string, value: string): void => setView({ ...view, [name]: value || undefined });

  const save = (format: string): Promise<void> =>
    download(path`/jobs/${job.name}/results.${format}` + queryOf(filters), `${nameOf(job.name)}.${format}`);
  async function rescore(): Promise<void> {
    location.hash = path`#/runs/${(await post<RunResult>(path`/jobs/${job.name}/rescore`)).run}`;
  }
  const choice = (name: string, values: string[]): JSX.Element => (
    <label>
      {heading(name)}
      <select value={view[name] ?? ""} onChange={(event) => set(name, event.currentTarget.value)}>
        <option value="">Any</option>
        {values.map((value) => (
          <option key={value}>{value}</option>
        ))}
      </select>
    </label>
  );

  if (page.data?.results.length === 0 && !isFiltered && !paging.after)
    return (
      <Empty title="No results yet">
        {job.items
          ? `This job takes its items from ${job.items}.`
          : "Each run of this job will be listed here."}
      </Empty>
    );
  return (
    <>
      <div class="row filters">
        {job.items && (
          <label class="grow">
            Find
            <input
              type="search"
              value={view.search ?? ""}
              placeholder="Part of a name"
              onInput={(event) => set("search", event.currentTarget.value)}
            />
          </label>
        )}
        {verdicts.length > 0 && choice("verdict", verdicts)}
        {choice("decision", [UNDECIDED, ...verdicts])}
        {choice("status", STATUSES)}
        <button type="button" onClick={() => action.start(() => save("xlsx"))}>
          Export for Excel
        </button>
        <button type="button" onClick={() => action.start(() => save("csv"))}>
          Export CSV
        </button>
      </div>
      <Fault text={action.error} />
      <Await of={page}>
        {({ columns, results, next }) => (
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
              <Table job={job} columns={columns} rows={results} view={view} setView={setView} />
            )}
            <Pager paging={paging} next={next} />
          </>
        )}
      </Await>
    </>
  );
}

interface TableProps {
  job: JobOutline;
  columns: ResultPage["columns"];
  rows: ResultRow[];
  view: View;
  setView(view: View): void;
}

function Table({ job: { criteria, choices, items }, columns, rows, view, setView }: TableProps): JSX.Element {
  function sorter(sort: string, label: string, first: string, kind = ""): JSX.Element {
    const order = view.sort === sort ? view.order : undefined;
    const next = !order ? first : order === "asc" ? "desc" : "asc";
    return (
      <th
        scope="col"
        class={kind}
        aria-sort={order ? (order === "asc" ? "ascending" : "descending") : undefined}
      >
        <button type="button" class="plain" onClick={() => setView({ ...view, sort, order: next })}>
          {label}
        </button>
      </th>
    );
  }
  const label = (choice: string): string => heading(choice.split(".").at(-1) ?? "");
  // The verdict has a column of its own, by which the table can be sorted.
  const verdictPath = choices[0]?.path.replace(/^stages\./, "") ?? "";
  const isVerdict = ({ name, source }: Column): boolean =>
    (source === "field" || source === "schema") &&
    [verdictPath, verdictPath.split(".").at(-1)].includes(name);
  const shown = columns.filter((column) => !isVerdict(column));
  const lowest = new Map(criteria.map(({ id, levels }) => [id, levels[0]]));
  return (
    <Scroller label="Results" kind="table">
      <table>
        <thead>
          <tr>
            {items ? sorter("item", "Item", "asc") : <th scope="col">Run</th>}
            {sorter("verdict", choices[0] ? label(choices[0].path) : "Status", "asc")}
            {criteria.length > 0 && sorter("total", "Total", "desc", "figure")}
            {shown.map(({ name, title, type, source }) => (
              <th
                key={name}
                scope="col"
                class={`wide ${type === "number" ? "figure" : ""} ${source === "criterion" ? "small" : ""}`}
              >
                {source === "criterion" ? title : heading(title)}
              </th>
            ))}
            {sorter("decision", "Decision", "asc")}
            {sorter("date", "Date", "desc", "wide")}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.run}>
              <th scope="row">
                <div class="row tight">
                  <a href={path`#/results/${row.run}`}>{row.key ? nameOf(row.key) : when(row.started)}</a>
                  <Marks of={row} />
                </div>
              </th>
              <td>
                {row.verdict ? (
                  <Badge
                    text={row.verdict}
                    tone={criteria.length > 0 && row.verdict === choices[0]?.values[0] ? "good" : ""}
                  />
                ) : (
                  <Badge text={row.status} />
                )}
              </td>
              {criteria.length > 0 && (
                <td class="figure">
                  <strong>{row.total}</strong>
                </td>
              )}
              {shown.map((column) => (
                <Cell key={column.name} column={column} row={row} lowest={lowest.get(column.name)} />
              ))}
              <td>
                {row.decision && (
                  <>
                    {row.decision.verdict} <span class="quiet">{row.decision.by}</span>
                  </>
                )}
              </td>
              <td class="quiet wide nowrap" title={when(row.started)}>
                {day(row.started)}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

/** A long value is cut short. The result's own page has all of it. */
function Cell({
  column: { name, type },
  row,
  lowest,
}: {
  column: Column;
  row: ResultRow;
  lowest?: number;
}): JSX.Element {
  const value = row.values[name];
  if (type === "number" && typeof value !== "object" && !row.ambiguous.includes(name))
    return <td class={`figure wide ${value === lowest ? "quiet" : ""}`}>{String(value)}</td>;
  const parts = [value ?? []]
    .flat()
    .map((part) => (typeof part === "object" ? JSON.stringify(part) : String(part)));
  const text = type === "records" && Array.isArray(value) ? count(value.length, "record") : parts.join(", ");
  return (
    <td class="wide" title={text}>
      {row.ambiguous.includes(name) ? <Badge text={text} tone="warn" /> : <div class="cut">{text}</div>}
    </td>
  );
}
