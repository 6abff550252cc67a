// The items of a job's run, and what each stage came to over all of them.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { path, type ShownRun, type StageTotal } from "../api.ts";
import { useApi } from "../live.ts";
import { useSession } from "../session.ts";
import { areScripted } from "../values.ts";
import { count, duration, spend } from "../words.ts";
import { Await, Badge, Marks, Scroller } from "./basics.tsx";
import { Pager, usePaging } from "./pager.tsx";

const ITEMS_A_PAGE = 50;

export function Items({ shown: { name, items, remaining, status } }: { shown: ShownRun }): JSX.Element {
  const paging = usePaging();
  // An item has the same name here as in the table of results, which leaves out the job's own folder.
  const folder = useSession().harness.jobs.find((job) => job.name === name)?.folder;
  const nameOf = (key: string): string =>
    folder && key.startsWith(`${folder}/`) ? key.slice(folder.length + 1) : key;
  const from = Number(paging.after ?? 0);
  const isDemo = areScripted(items);
  const ended = items.filter((item) => item.status !== "running").length;
  return (
    <>
      {status === "running" && (
        <progress value={ended} max={items.length + remaining} aria-label="Items that have ended" />
      )}
      <Scroller label={count(items.length, "item")} kind="table">
        <table>
          <thead>
            <tr>
              <th scope="col">Item</th>
              <th scope="col">Status</th>
              <th scope="col" class="wide">
                Cost
              </th>
              <th scope="col">Steps</th>
            </tr>
          </thead>
          <tbody>
            {items.slice(from, from + ITEMS_A_PAGE).map((item) => (
              <tr key={item.run}>
                <th scope="row">
                  <div class="row tight">
                    <a href={path`#/results/${item.run}`}>{nameOf(item.key)}</a>
                    <Marks of={isDemo ? { ...item, models: [] } : item} />
                  </div>
                  {item.error && <p class="quiet small">{item.error}</p>}
                </th>
                <td>
                  <Badge text={item.status} /> <span class="quiet">{item.stage}</span>
                </td>
                <td class="quiet wide">{spend(item.usage, item.unpriced)}</td>
                <td>
                  <a href={path`#/runs/${item.run}`}>Timeline</a>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      <Pager paging={paging} next={from + ITEMS_A_PAGE < items.length ? String(from + ITEMS_A_PAGE) : null} />
    </>
  );
}

/** The server reads each item's journal for these, so a long batch shows them only on request. */
export function StageTotals({ shown: { run, items } }: { shown: ShownRun }): JSX.Element {
  const [isAsked, setAsked] = useState(false);
  if (isAsked || items.length <= ITEMS_A_PAGE) return <Totals run={run} />;
  return (
    <div class="row">
      <button type="button" onClick={() => setAsked(true)}>
        Add up each stage
      </button>
    </div>
  );
}

function Totals({ run }: { run: string }): JSX.Element {
  return (
    <Await of={useApi<{ stages: StageTotal[] }>(path`/runs/${run}/stages`)}>
      {({ stages }) =>
        stages.length > 0 && (
          <Scroller label="Totals for each stage" kind="table totals">
            <table>
              <thead>
                <tr>
                  <th scope="col">Stage</th>
                  <th scope="col">Items</th>
                  <th scope="col">Time at work</th>
                  <th scope="col">Cost</th>
                </tr>
              </thead>
              <tbody>
                {stages.map(({ stage, items, passes, ms, usage, unpriced }) => (
                  <tr key={stage}>
                    <th scope="row">{stage}</th>
                    <td>
                      {items.toLocaleString()}
                      {passes > items && <span class="quiet">, in {passes.toLocaleString()} passes</span>}
                    </td>
                    <td class="quiet">{items > 0 && duration(ms)}</td>
                    <td class="quiet">{spend(usage, unpriced)}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </Scroller>
        )
      }
    </Await>
  );
}
