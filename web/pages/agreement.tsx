// How often a job's verdicts match people's blind decisions, and how many of its results are sure.
import type { JSX } from "preact";
import type { AgreementReport, StageAgreement } from "../../src/agreement/report.ts";
import { headlineOf, remarksOf, warningsOf } from "../../src/agreement/sentences.ts";
import { type JobOutline, path, post, type RunResult } from "../api.ts";
import { useApi } from "../live.ts";
import { Await, Fault, Scroller, useAction } from "../parts/basics.tsx";
import { GridLines } from "../parts/grid-lines.tsx";
import { useMay } from "../session.ts";
import { heading, percent } from "../words.ts";
import "../styles/agreement.css";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [400, 230, 44, 380, 14, 186];

export function Agreement({ job }: { job: JobOutline }): JSX.Element {
  const route = path`/jobs/${job.name}/agreement`;
  return (
    <Await of={useApi<AgreementReport>(route)}>
      {(report) => (
        <div class="stack agreement">
          {warningsOf(report).map((text) => (
            <p key={text} class="notice warn">
              {text}
            </p>
          ))}
          <section class="card stack">
            <p class="headline" role="status">
              {headlineOf(report)}
            </p>
            {remarksOf(report).map((text) => (
              <p key={text} class="quiet">
                {text}
              </p>
            ))}
            <Actions route={route} report={report} job={job.name} />
          </section>
          <div class="charts">
            {report.stages.map(
              (stage) => stage.curve.length > 0 && <Curve key={stage.stage} of={stage} report={report} />,
            )}
            {report.decided > 0 && <Verdicts table={report.table} />}
          </div>
          {report.agree !== null && (
            <p class="quiet small">
              The promise holds nine times in ten, if new items are like those that were checked. It holds
              over all sure results, and not for each group of people. A sure result is still not a decision.
            </p>
          )}
        </div>
      )}
    </Await>
  );
}

function Actions({
  route,
  report,
  job,
}: {
  route: string;
  report: AgreementReport;
  job: string;
}): JSX.Element {
  const action = useAction();
  const may = useMay("decide");
  const { waiting, outdated, decided, agreed, sighted, stages } = report;
  const start = (body: object) => () =>
    action.start(async () => {
      location.hash = path`#/runs/${(await post<RunResult>(route, body)).run}`;
    });
  return (
    <>
      <div class="row">
        {waiting > 0 && <a href="#/inbox">Do the blind checks</a>}
        {stages.some(({ threshold }) => threshold !== null) && (
          <a href={`${path`#/jobs/${job}`}?sure=false`}>Read those that are not sure</a>
        )}
        {may && outdated > 0 && (
          <button type="button" aria-disabled={action.isBusy} onClick={start({ rehearse: true })}>
            Rehearse the {outdated} decided items with the model
          </button>
        )}
        {may && decided + sighted.decided >= 5 && agreed + sighted.agreed < decided + sighted.decided && (
          <button type="button" aria-disabled={action.isBusy} onClick={start({ fit: true })}>
            Propose a correction from your decisions
          </button>
        )}
      </div>
      <Fault text={action.error} />
    </>
  );
}

function Curve({
  of,
  report: { agree, stages },
}: {
  of: StageAgreement;
  report: AgreementReport;
}): JSX.Element {
  const { stage, model, curve, threshold } = of;
  const least = Math.min(
    Math.floor(Math.min(agree ?? 1, ...curve.map(({ agreement }) => agreement)) * 10 - 0.5) / 10,
    0.8,
  );
  const floor = Math.max(least, 0);
  const x = (share: number): number => LEFT + share * (RIGHT - LEFT);
  const y = (agreement: number): number => BOTTOM - ((agreement - floor) / (1 - floor)) * (BOTTOM - TOP);
  const sure = curve.find(({ confidence }) => confidence === threshold);
  const said = ({ share, agreement }: StageAgreement["curve"][number]): string =>
    `Of the most confident ${percent(share)}, ${percent(agreement)} matched.`;
  const summary = [sure ?? curve[0], curve.at(-1)].flatMap((point) => (point ? said(point) : []));
  return (
    <section class="card">
      <h2>{stages.length > 1 ? `Agreement at the stage ${stage}` : "Agreement, by confidence"}</h2>
      <svg
        class="chart"
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        role="img"
        aria-label={[...new Set(summary)].join(" ")}
      >
        {sure && <rect class="sure" x={LEFT} y={TOP} width={x(sure.share) - LEFT} height={BOTTOM - TOP} />}
        <GridLines range={[floor, 1]} left={LEFT} right={RIGHT} y={y} show={percent} />
        {[0, 0.25, 0.5, 0.75, 1].map((share) => (
          <text key={share} x={x(share)} y={BOTTOM + 18} text-anchor="middle">
            {percent(share)}
          </text>
        ))}
        <text x={x(0.5)} y={HEIGHT - 6} text-anchor="middle">
          Share of results, the most confident first
        </text>
        {agree !== null && <line class="change" x1={LEFT} x2={RIGHT} y1={y(agree)} y2={y(agree)} />}
        <polyline points={curve.map(({ share, agreement }) => `${x(share)},${y(agreement)}`).join(" ")} />
        {curve.map((point) => (
          <circle
            key={point.confidence}
            cx={x(point.share)}
            cy={y(point.agreement)}
            r={point === sure ? 5 : 2.5}
          >
            <title>{said(point)}</title>
          </circle>
        ))}
      </svg>
      <p class="quiet small">
        From {of.decided} blind {of.decided === 1 ? "decision" : "decisions"} on {model}.{" "}
        {agree !== null && "The dashed line is the promise. "}
        {sure && "The shaded part is sure."}
      </p>
    </section>
  );
}

function Verdicts({ table }: Pick<AgreementReport, "table">): JSX.Element {
  const verdicts = Object.keys(table);
  return (
    <section class="card">
      <h2>Its verdicts against yours</h2>
      <Scroller label="Its verdicts against yours" kind="table">
        <table>
          <thead>
            <tr>
              <th scope="col">It said</th>
              {verdicts.map((verdict) => (
                <th key={verdict} scope="col">
                  You: {verdict}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {verdicts.map((given) => (
              <tr key={given}>
                <th scope="row">{heading(given || "nothing")}</th>
                {verdicts.map((decision) => (
                  <td key={decision} class={decision === given ? "matched" : ""}>
                    {table[given]?.[decision]}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </section>
  );
}
