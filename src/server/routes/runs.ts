import * as z from "zod";
import { readReport } from "../../jobs/read-report.ts";
import { RUN_QUERY } from "../../library/open-harness.ts";
import { timelineOf } from "../../records/timeline.ts";
import { type Route, route } from "../route.ts";
import { after, carry, limit, pageOf, wait, XLSX } from "./shared.ts";

export const RUNS: Route[] = [
  route({
    method: "get",
    path: "/runs",
    role: "read",
    gives: "RunPage",
    summary: "Runs, newest first, without the items' own",
    query: z.strictObject({ limit, after, status: RUN_QUERY.status.optional() }),
    async handle({ harness, query }) {
      const found = await harness.runs({ ...query, limit: query.limit + 1 });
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
    async handle({ harness, part }) {
      const { steps, ...shown } = await harness.show(part("run"));
      return { ...shown, timeline: timelineOf(steps, Object.keys(shown.passes)) };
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
    handle: ({ harness, part }) => harness.cancel(part("run")),
  }),
];
