// A view is a table's sort, filters, hidden columns and page. It is kept in the address, and a result's page carries it
// along. So a reload, Back and a link that is sent to a colleague all show the same rows in the same order.
import { useEffect, useState } from "preact/hooks";
import { path, queryOf } from "./api.ts";

/** A filter on a column is under "where.NAME", and a hidden column is under "hide.NAME". */
export type View = Record<string, string | undefined>;

export const WHERE = "where.";
export const HIDE = "hide.";
/** As a column's filter, this finds the results that have no value. */
export const NONE = "(none)";
const RANKED = "verdict";

const FILTERS = ["search", "verdict", "decision", "status", "sure"];

export const isFilter = (name: string): boolean => FILTERS.includes(name) || name.startsWith(WHERE);

export function viewInAddress(): View {
  return Object.fromEntries(new URLSearchParams(/\?.*/.exec(location.hash)?.[0]));
}

export function addressOf(place: string, view: View): string {
  return place + queryOf(view).replace(/^\?$/, "");
}

export const resultAddress = (run: string, view: View): string => addressOf(path`#/results/${run}`, view);
export const tableAddress = (job: string, view: View): string => addressOf(path`#/jobs/${job}`, view);

/** Returns the view, and a function that changes some of it. A change leads to the first page, unless it names a page. */
export function useView(job: string): [View, (change: View) => void] {
  const [view, setView] = useState(viewInAddress);
  useEffect(() => {
    const follow = (): void => setView(viewInAddress());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  function change(changed: View): void {
    const next = { ...viewInAddress(), after: undefined, page: undefined, ...changed };
    history.replaceState(null, "", tableAddress(job, next));
    setView(viewInAddress());
  }
  return [view, change];
}

/** Returns the view's sort and filters as the API takes them. A column's filter that is still empty is left out. */
export function selectionOf(view: View): View {
  const { sort = RANKED, order, search, verdict, decision, status, sure } = view;
  const conditions = Object.entries(view).flatMap(([name, condition]) =>
    name.startsWith(WHERE) && condition
      ? [[name.slice(WHERE.length), condition === NONE ? "" : condition]]
      : [],
  );
  const where = conditions.length > 0 ? JSON.stringify(Object.fromEntries(conditions)) : undefined;
  return { sort, order, search, verdict, decision, status, sure, where };
}

/** Returns what a sort or a filter calls a column. One that is named like a sort of the table's own needs a prefix. */
export function idOf({ name }: { name: string }): string {
  return /^(date|item|total|verdict|decision|values\..*)$/.test(name) ? `values.${name}` : name;
}
