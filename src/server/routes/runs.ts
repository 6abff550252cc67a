import * as z from "zod";
import { cardsOf, revisedProposalsOf } from "../../inbox/cards.ts";
import { readReport } from "../../jobs/read-report.ts";
import { RUN_QUERY } from "../../library/open-harness.ts";
import { listHeadings } from "../../records/results.ts";
import { stageTotalsOf } from "../../records/stage-totals.ts";
import { timelineOf } from "../../records/timeline.ts";
import { findJob } from "../../runs/find-job.ts";
import { namedRun } from "../../runs/result-of.ts";
import { standingOf } from "../../unattended/standing.ts";
import { type Route, route } from "../route.ts";
import { after, carry, limit, pageOf, wait, XLSX } from "./shared.ts";

export const RUNS: Route[] = [
  route({
    method: "get",
    path: "/runs",
    role: "read",
    gives: "RunPage",
    summary: "Runs, newest first, without the items' own",
    query: z.strictObject({
      limit,
      after,
      status: RUN_QUERY.status.optional(),
      empty: z
        .enum(["show", "hide"])
        .default("show")
        .describe("Whether to list the runs that found no new item."),
    }),
    async handle({ runtime, query: { empty, ...query } }) {
      const { database } = await runtime.store.open();
      const found = await listHeadings(database, {
        ...query,
        limit: query.limit + 1,
        withEmpty: empty === "show",
      });
      const [runs, next] = pageOf(found, query.limit, ({ run }) => run);
      return { runs, next };
    },
  }),
  route({
    method: "get",
    path: "/runs/{run}",
    isBlindSafe: true,
    role: "read",
    gives: "ShownRun",
    summary: "A run, with its items or its timeline",
    async handle({ runtime, harness, part }) {
      const { steps, ...shown } = await harness.show(part("run"));
      const revised = await revisedProposalsOf((await runtime.store.open()).database, shown.run);
      return {
        ...shown,
        waiting: await cardsOf(runtime, [...shown.waiting, ...revised]),
        timeline: timelineOf(steps, Object.keys(shown.passes), shown.decisions),
      };
    },
  }),
  route({
    method: "get",
    path: "/runs/{run}/stages",
    role: "read",
    gives: "StageTotals",
    summary: "The cost and time of each stage, over all the items of a job's run",
    async handle({ runtime, part }) {
      const { id } = await namedRun(runtime.store, part("run"));
      return { stages: await stageTotalsOf((await runtime.store.open()).database, id) };
    },
  }),
  route({
    method: "get",
    path: "/jobs/{job}/standing",
    role: "read",
    gives: "JobStanding",
    summary: "When a job runs next, what keeps it from starting, its last run and its newest report",
    async handle({ runtime, part }) {
      return standingOf(runtime, findJob((await runtime.harnesses.today()).harness, part("job")));
    },
  }),
  route({
    method: "get",
    path: "/runs/{run}/report",
    role: "read",
    gives: "text/plain",
    summary: "The run's report, as a file to save. A workbook comes with its own media type.",
    async handle({ runtime, part }) {
      const report = await readReport(runtime, part("run"));
      const type = typeof report === "string" ? "text/plain; charset=utf-8" : XLSX;
      return new Response(report, { headers: { "content-type": type, "content-disposition": "attachment" } });
    },
  }),
  route({
    method: "post",
    path: "/runs/{run}/resume",
    isBlindSafe: true,
    role: "run",
    gives: "Run",
    summary: "Go on with a run that failed or is blocked",
    body: z.strictObject({ from: z.string().optional(), wait }),
    handle: (call) => carry(call, () => call.harness.resume(call.part("run"), { from: call.body.from })),
  }),
  route({
    method: "post",
    path: "/runs/{run}/cancel",
    isBlindSafe: true,
    role: "run",
    gives: "Run",
    summary: "Stop a run for good",
    handle: ({ harness, part, bearer }) => harness.cancel(part("run"), { by: bearer.name }),
  }),
];
