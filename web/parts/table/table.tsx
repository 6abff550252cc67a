// One page of a job's results. A heading sorts by its column, and a tick chooses a row.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { JobOutline, ResultRow } from "../../api.ts";
import {
  areScripted,
  type Column,
  labelOf,
  nameOfResult,
  valueAsText,
  verdictLabel,
  verdictsOf,
} from "../../values.ts";
import { HIDE, idOf, resultAddress, type View } from "../../view.ts";
import { count, day, excerptOf, when } from "../../words.ts";
import { Badge, Marks, Scroller } from "../basics.tsx";
import { useShortcuts } from "../shortcuts.tsx";

export const TABLE_KEYS: [string, string][] = [
  ["j", "Next row"],
  ["k", "Previous row"],
  ["Enter", "Open the row"],
  ["x", "Choose the row"],
  ["/", "Find"],
];

interface Props {
  job: JobOutline;
  columns: Column[];
  rows: ResultRow[];
  view: View;
  change(view: View): void;
  /** The runs of the rows that are ticked. */
  chosen: string[];
  setChosen(runs: string[]): void;
}

export function Table({ job, columns, rows, view, change, chosen, setChosen }: Props): JSX.Element {
  const body = useRef<HTMLTableSectionElement>(null);
  const focused = (): number =>
    [...(body.current?.rows ?? [])].findIndex((row) => row.matches(":focus-within"));
  const focus = (at: number): void => body.current?.rows[at]?.querySelector("a")?.focus();
  function toggle(run: string | undefined): void {
    if (run) setChosen(chosen.includes(run) ? chosen.filter((each) => each !== run) : [...chosen, run]);
  }
  useShortcuts({
    j: () => focus(focused() + 1),
    k: () => focus(Math.max(focused() - 1, 0)),
    x: () => toggle(rows[focused()]?.run),
  });

  const [verdicts, isScored] = [verdictsOf(job), job.criteria.length > 0];
  // Ranking goes by verdict, then by total, then by date, so it starts with the first of these that the job has.
  const sorted = view.sort ?? (verdicts.length > 0 ? "verdict" : isScored ? "total" : "date");
  /** `first` is the order of a first click. */
  function sorter(sort: string, label: string, first: "asc" | "desc", kind = ""): JSX.Element {
    const usual = sort === "date" || sort === "total" ? "desc" : "asc";
    const order = sorted === sort ? (view.order ?? usual) : undefined;
    const next = !order ? first : order === "asc" ? "desc" : "asc";
    return (
      <th
        key={sort}
        scope="col"
        class={kind}
        aria-sort={order ? (order === "asc" ? "ascending" : "descending") : undefined}
      >
        <button type="button" class="plain" onClick={() => change({ sort, order: next })}>
          {label}
        </button>
      </th>
    );
  }
  const repeatsName = ({ name, source }: Column): boolean =>
    source === "row" && rows.every((row) => row.values[name] === row.key);
  const shown = columns
    .filter((column) => !column.isVerdict && view[HIDE + column.name] === undefined && !repeatsName(column))
    .toSorted((a, b) => Number(a.source === "row") - Number(b.source === "row"));
  // A phone has no room for the columns, so there the first one with several words in it stands under the name.
  const texts = shown.filter(({ type, choices }) => type === "text" && !choices);
  const gist =
    texts.find(({ name }) => rows.some(({ values }) => /\s/.test(valueAsText(values[name])))) ?? texts[0];
  const isDemo = areScripted(rows);
  const areAllChosen = rows.every(({ run }) => chosen.includes(run));
  return (
    <Scroller label="Results" kind="table results">
      <table>
        <thead>
          <tr>
            <td class="tick">
              <input
                type="checkbox"
                aria-label="Choose all on this page"
                checked={areAllChosen}
                onChange={() => setChosen(areAllChosen ? [] : rows.map(({ run }) => run))}
              />
            </td>
            {job.items ? sorter("item", "Item", "asc") : <th scope="col">Run</th>}
            {verdicts.length > 0 ? sorter("verdict", verdictLabel(job), "asc") : <th scope="col">Status</th>}
            {isScored && sorter("total", "Total", "desc", "figure")}
            {sorter("decision", "Decision", "asc")}
            {shown.map((column) => {
              const isFigure = column.type === "number";
              const kind = `wide ${isFigure ? "figure" : ""} ${column.source === "criterion" ? "small" : ""}`;
              return sorter(idOf(column), labelOf(column), isFigure ? "desc" : "asc", kind);
            })}
            {sorter("date", "Date", "desc", "wide")}
          </tr>
        </thead>
        <tbody ref={body}>
          {rows.map((row) => (
            <tr key={row.run} class={chosen.includes(row.run) ? "chosen" : ""}>
              <td class="tick">
                <input
                  type="checkbox"
                  aria-label={`Choose ${nameOfResult(row)}`}
                  checked={chosen.includes(row.run)}
                  onChange={() => toggle(row.run)}
                />
              </td>
              <th scope="row">
                <div class="row tight">
                  <a href={resultAddress(row.run, view)} title={row.key ?? undefined}>
                    {nameOfResult(row)}
                  </a>
                  <Marks of={isDemo ? { ...row, models: [] } : row} />
                </div>
                {gist && <p class="gist quiet small">{textOf(shownValue(row, gist), gist)}</p>}
              </th>
              <td>
                {row.verdict ? (
                  <Badge text={row.verdict} tone={isScored && row.verdict === verdicts[0] ? "busy" : ""} />
                ) : (
                  <Badge text={row.status} />
                )}
              </td>
              {isScored && (
                <td class="figure">
                  <strong>{row.total}</strong>
                </td>
              )}
              <td>
                {row.decision?.verdict} <div class="quiet small wide cut">{row.decision?.by}</div>
              </td>
              {shown.map((column) => (
                <Cell key={column.name} column={column} row={row} />
              ))}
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

function shownValue({ values, corrections }: ResultRow, { name }: Column): unknown {
  return Object.hasOwn(corrections, name) ? corrections[name]?.value : values[name];
}

function textOf(value: unknown, { type, source }: Column): string {
  if (type === "records" && Array.isArray(value)) return count(value.length, "record");
  return source === "output" && typeof value === "string" ? excerptOf(value) : valueAsText(value);
}

/** A long value is cut short. The result's own page has all of it. */
function Cell({ column, row }: { column: Column; row: ResultRow }): JSX.Element {
  const { name, type, source, choices } = column;
  const value = shownValue(row, column);
  const text = textOf(value, column);
  const isLowest = source === "criterion" && value === choices?.[0];
  const kind = `wide ${type === "number" ? "figure" : ""} ${isLowest ? "quiet" : ""}`;
  if (value !== row.values[name])
    return (
      <td class={kind} title={`Corrected by ${row.corrections[name]?.by}`}>
        <div class="cut">
          <ins>{text || "none"}</ins> <del>{valueAsText(row.values[name])}</del>
        </div>
      </td>
    );
  return (
    <td class={kind} title={text}>
      {row.ambiguous.includes(name) ? <Badge text={text} tone="warn" /> : <div class="cut">{text}</div>}
    </td>
  );
}
