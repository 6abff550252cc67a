// Leads from one result to the next, in the order of the table from which it was opened.
import type { JSX } from "preact";
import { type Neighbours, path, queryOf, type Sheet } from "../../api.ts";
import { useApi } from "../../live.ts";
import { useMay } from "../../session.ts";
import { choicesToDecide } from "../../values.ts";
import { resultAddress, selectionOf, tableAddress, type View } from "../../view.ts";
import { heading } from "../../words.ts";
import { Shortcuts, useShortcuts } from "../shortcuts.tsx";

export function Stepper({ sheet: { job, run, verdicts }, view }: { sheet: Sheet; view: View }): JSX.Element {
  // They are read only once, because a decision or a correction may move this result to another place in the order.
  const around = useApi<Neighbours>(
    path`/jobs/${job}/neighbours` + queryOf({ ...selectionOf(view), of: run }),
    "nothing",
  ).data;
  const decisions = useMay("decide") ? choicesToDecide(verdicts).slice(0, 9) : [];
  /** The next result takes this one's place in the history, so that Back leads to the table. */
  function go(to: keyof Neighbours): void {
    if (around?.[to]) location.replace(resultAddress(around[to].run, view));
  }
  useShortcuts({
    j: () => go("next"),
    k: () => go("previous"),
    n: () => go("undecided"),
    u: () => location.assign(tableAddress(job, view)),
  });
  const step = (to: keyof Neighbours, label: string): JSX.Element => (
    <button
      type="button"
      disabled={!around?.[to]}
      title={around?.[to]?.name ?? undefined}
      onClick={() => go(to)}
    >
      {label}
    </button>
  );
  return (
    <nav class="row stepper" aria-label="Other results">
      <a class="grow" href={tableAddress(job, view)}>
        {heading(job)}
      </a>
      <Shortcuts
        keys={[
          ["j", "Next"],
          ["k", "Previous"],
          ["n", "Next undecided"],
          ["u", "Back to the table"],
          ...decisions.map((verdict, at): [string, string] => [String(at + 1), `Decide on “${verdict}”`]),
        ]}
      />
      <div class="row tight">
        {step("previous", "Previous")}
        {step("next", "Next")}
        {step("undecided", "Next undecided")}
      </div>
    </nav>
  );
}
