// The controls that say which rows and columns a table shows. Each filter in the address has one, so none is on unseen.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { JobOutline } from "../../api.ts";
import {
  type Column,
  choicesToDecide,
  labelOf,
  valueAsText,
  verdictLabel,
  verdictsOf,
} from "../../values.ts";
import { HIDE, idOf, NONE, type View, WHERE } from "../../view.ts";
import { heading } from "../../words.ts";
import { useShortcuts } from "../shortcuts.tsx";

const STATUSES = ["done", "waiting", "blocked", "failed", "running", "cancelled"];
const TYPING_MS = 250;
/** No value can be this, since a null character cannot be typed. */
const ANY = "\0";

type Option = [value: string, label: string];
type Filtered = Pick<Column, "type" | "choices"> & { id: string; label: string };

interface Props {
  columns: Column[];
  view: View;
  change(view: View): void;
}

const YES_OR_NO: Option[] = [
  ["true", "yes"],
  ["false", "no"],
];

const plain = (values: string[]): Option[] => values.map((value) => [value, value]);

export function Filters({ job, columns, view, change }: Props & { job: JobOutline }): JSX.Element {
  const own = useRef<HTMLDivElement>(null);
  useShortcuts({ "/": () => own.current?.querySelector("input")?.focus() });
  // A phone shows only the filters that are on, until the person asks for the others.
  const [isOpen, setOpen] = useState(false);
  const verdicts = verdictsOf(job);
  const filterable: Filtered[] = [
    ...(job.criteria.length > 0 ? [{ id: "total", label: "Total", type: "number" as const }] : []),
    ...columns.flatMap((column) =>
      column.isVerdict ? [] : { ...column, id: idOf(column), label: labelOf(column) },
    ),
  ];
  const used = Object.keys(view).flatMap((name) => (name.startsWith(WHERE) ? name.slice(WHERE.length) : []));
  const unused = filterable.filter(({ id }) => !used.includes(id));
  const choice = (name: string, label: string, options: Option[]): JSX.Element => (
    <Choice {...{ label, options }} value={view[name]} set={(value) => change({ [name]: value })} />
  );
  return (
    <div class={`row filters ${isOpen ? "open" : ""}`} ref={own}>
      <div class="grow">
        <Typed
          label="Find"
          type="search"
          placeholder={job.items ? "Words in a name or the text" : "Words in the inputs"}
          value={view.search ?? ""}
          set={(search) => change({ search: search || undefined })}
        />
      </div>
      <button type="button" class="opener" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        Filters
      </button>
      {(verdicts.length > 0 || view.verdict !== undefined) &&
        choice("verdict", verdicts.length > 0 ? verdictLabel(job) : "Verdict", plain(verdicts))}
      {choice("decision", "Decision", [["", "not yet"], ...plain(choicesToDecide(verdicts))])}
      {choice("status", "Status", plain(STATUSES))}
      {(job.hasTrust || view.sure !== undefined) && choice("sure", "Sure", YES_OR_NO)}
      {used.map((id) => (
        <ColumnFilter
          key={id}
          column={filterable.find((each) => each.id === id) ?? { id, label: heading(id), type: "text" }}
          value={view[WHERE + id] ?? ""}
          set={(value) => change({ [WHERE + id]: value })}
        />
      ))}
      {unused.length > 0 && (
        <select
          aria-label="Add a filter"
          class="adder"
          value=""
          onChange={(event) => change({ [WHERE + event.currentTarget.value]: "" })}
        >
          <option value="">Add a filter</option>
          {unused.map(({ id, label }) => (
            <option key={id} value={id}>
              {label}
            </option>
          ))}
        </select>
      )}
    </div>
  );
}

interface Control<T> {
  value: T;
  set(value: T): void;
}

/** A value that is not among the options, such as a verdict that has been renamed, is shown as one more. */
function Choice({
  label,
  options,
  value,
  set,
}: Control<string | undefined> & { label: string; options: Option[] }): JSX.Element {
  const isKnown = value === undefined || options.some(([each]) => each === value);
  const all: Option[] = [[ANY, "Any"], ...options, ...(isKnown ? [] : plain([value]))];
  return (
    <label class={value === undefined ? "unset" : ""}>
      {label}
      <select
        value={value ?? ANY}
        onChange={({ currentTarget }) => set(currentTarget.value === ANY ? undefined : currentTarget.value)}
      >
        {all.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

/** Tells of its text once the person has paused. */
function Typed({
  label,
  value,
  set,
  ...input
}: Control<string> & { label: string; type: string; placeholder?: string }): JSX.Element {
  const [draft, setDraft] = useState(value);
  const latest = useRef(set);
  latest.current = set;
  useEffect(() => setDraft(value), [value]);
  useEffect(() => {
    if (draft === value) return;
    const timer = setTimeout(() => latest.current(draft), TYPING_MS);
    return () => clearTimeout(timer);
  }, [draft, value]);
  return (
    <label>
      {label}
      <input
        {...(input as object)}
        step="any"
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
      />
    </label>
  );
}

function ColumnFilter({
  column: { label, type, choices },
  value,
  set,
}: {
  column: Filtered;
  value: string;
  set(value: string | undefined): void;
}): JSX.Element {
  function control(): JSX.Element {
    if (choices) {
      const exact = choices.map((choice): Option => [String(choice), valueAsText(choice)]);
      const levels = type === "number" ? choices.slice(1, -1) : [];
      const options = [
        ...exact,
        ...levels.map((level): Option => [`${level}..`, `${level} or more`]),
        ...plain([NONE]),
      ];
      return <Choice {...{ label, options }} value={value || undefined} set={(next) => set(next ?? "")} />;
    }
    if (type === "text") return <Typed type="text" placeholder="Part of it" {...{ label, value, set }} />;
    const [least = "", most = least] = value.split("..");
    const range = (from: string, to: string): void => set(from || to ? `${from}..${to}` : "");
    const kind = type === "date" ? "date" : "number";
    return (
      <>
        <Typed type={kind} label={`${label}, from`} value={least} set={(from) => range(from, most)} />
        <Typed type={kind} label={`${label}, to`} value={most} set={(to) => range(least, to)} />
      </>
    );
  }
  return (
    <div class="filter">
      {control()}
      <button type="button" aria-label={`Remove the filter on ${label}`} onClick={() => set(undefined)}>
        ×
      </button>
    </div>
  );
}

export function ColumnMenu({ columns, view, change }: Props): JSX.Element | null {
  const optional = columns.filter(({ isVerdict }) => !isVerdict);
  if (optional.length === 0) return null;
  return (
    <details class="menu wide">
      <summary>Columns</summary>
      <div class="card">
        {optional.map((column) => (
          <label key={column.name} class="tick">
            <input
              type="checkbox"
              checked={view[HIDE + column.name] === undefined}
              onChange={({ currentTarget: { checked } }) =>
                change({ ...view, [HIDE + column.name]: checked ? undefined : "" })
              }
            />
            {labelOf(column)}
          </label>
        ))}
      </div>
    </details>
  );
}
