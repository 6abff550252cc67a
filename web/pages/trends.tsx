// Quality, cost and time by day, with each change of harness or model marked.
import type { JSX } from "preact";
import { type Day, type JobOutline, path, type Trend } from "../api.ts";
import { useApi } from "../live.ts";
import { Await, Empty, Scroller } from "../parts/basics.tsx";
import { GridLines } from "../parts/grid-lines.tsx";
import { day, dollars, duration, percent } from "../words.ts";

interface Measure {
  key: Exclude<keyof Day, "date">;
  title: string;
  show(value: number): string;
  most?: number;
}

const MEASURES: Measure[] = [
  { key: "quality", title: "Quality, as the monitor judged it", show: percent, most: 1 },
  { key: "clean", title: "Done, and not disputed or degraded", show: percent, most: 1 },
  { key: "total", title: "Mean total score", show: (total) => total.toFixed(1) },
  { key: "usd", title: "Cost of each", show: dollars },
  { key: "tokens", title: "Tokens for each", show: (tokens) => Math.round(tokens).toLocaleString() },
  { key: "seconds", title: "Time for each, the median", show: (seconds) => duration(seconds * 1000) },
];
const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [400, 170, 58, 388, 22, 146];

const dayOf = (date: string): string => day(`${date}T12:00`);

export function Trends({ job }: { job: JobOutline }): JSX.Element {
  return (
    <Await of={useApi<Trend>(path`/jobs/${job.name}/trend`)}>
      {(trend) => {
        const { days, changes } = trend;
        if (days.length === 0)
          return <Empty title="No trend yet">It starts with this job's first result.</Empty>;
        const measures = MEASURES.filter(({ key }) =>
          days.some((day) => (key === "usd" || key === "tokens" ? day[key] : day[key] !== null)),
        );
        return (
          <div class="stack">
            <div class="charts">
              {measures.map((measure) => (
                <Chart key={measure.key} trend={trend} measure={measure} />
              ))}
            </div>
            {changes.length > 0 && (
              <section class="card">
                <h2>What changed</h2>
                <ul>
                  {changes.map(({ date, kind, to }) => (
                    <li key={date + to}>
                      {dayOf(date)}:{" "}
                      {kind === "model" ? (
                        `(M) the model, to ${to}`
                      ) : (
                        <>
                          (H) the harness, to <a href="#/harness">{to.slice(0, 8)}</a>
                        </>
                      )}
                    </li>
                  ))}
                </ul>
              </section>
            )}
            <details>
              <summary>The same, as a table</summary>
              <Scroller label="Figures by day" kind="table">
                <table>
                  <thead>
                    <tr>
                      <th scope="col">Day</th>
                      <th scope="col">Results</th>
                      {measures.map(({ title }) => (
                        <th key={title} scope="col">
                          {title}
                        </th>
                      ))}
                    </tr>
                  </thead>
                  <tbody>
                    {days.map((day) => (
                      <tr key={day.date}>
                        <th scope="row">{dayOf(day.date)}</th>
                        <td>{day.runs}</td>
                        {measures.map(({ key, show }) => (
                          <td key={key}>{day[key] === null ? "–" : show(day[key])}</td>
                        ))}
                      </tr>
                    ))}
                  </tbody>
                </table>
              </Scroller>
            </details>
          </div>
        );
      }}
    </Await>
  );
}

function Chart({ trend: { days, changes }, measure }: { trend: Trend; measure: Measure }): JSX.Element {
  const { key, title, show } = measure;
  const points = days.flatMap((day) => (day[key] === null ? [] : { date: day.date, value: day[key] }));
  const values = points.map(({ value }) => value);
  const [least, most] = [Math.min(0, ...values), measure.most ?? (Math.max(0, ...values) * 1.15 || 1)];
  const [first = "", last = ""] = [days[0]?.date, days.at(-1)?.date];
  const length = Date.parse(last) - Date.parse(first);
  const x = (date: string): number =>
    LEFT + 8 + (length ? (Date.parse(date) - Date.parse(first)) / length : 0.5) * (RIGHT - LEFT - 16);
  const y = (value: number): number => BOTTOM - ((value - least) / (most - least)) * (BOTTOM - TOP);
  const marked = [...new Set(changes.map(({ date }) => date))];
  const letters = (date: string): string =>
    [...new Set(changes.filter((each) => each.date === date).map(({ kind }) => kind[0]?.toUpperCase()))].join(
      " ",
    );
  return (
    <section class="card">
      <header class="row">
        <h2 class="grow">{title}</h2>
        <strong>{show(values.at(-1) ?? 0)}</strong>
      </header>
      <svg class="chart" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={`${title}, by day`}>
        <GridLines range={[least, most]} left={LEFT} right={RIGHT} y={y} show={show} />
        {marked.map((date) => (
          <g key={date}>
            <line class="change" x1={x(date)} x2={x(date)} y1={TOP - 4} y2={BOTTOM} />
            <text x={x(date)} y={TOP - 9} text-anchor="middle">
              {letters(date)}
            </text>
          </g>
        ))}
        <polyline points={points.map(({ date, value }) => `${x(date)},${y(value)}`).join(" ")} />
        {points.map(({ date, value }) => (
          <circle key={date} cx={x(date)} cy={y(value)} r={3}>
            <title>{`${dayOf(date)}: ${show(value)}`}</title>
          </circle>
        ))}
        <text x={length ? LEFT : x(first)} y={HEIGHT - 5} text-anchor={length ? "start" : "middle"}>
          {dayOf(first)}
        </text>
        {length > 0 && (
          <text x={RIGHT} y={HEIGHT - 5} text-anchor="end">
            {dayOf(last)}
          </text>
        )}
      </svg>
    </section>
  );
}
