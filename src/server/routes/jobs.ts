import * as z from "zod";
import { runJob } from "../../control/start-job.ts";
import { confinedInputs, dropFile } from "../../items/drop-file.ts";
import { RESULT_QUERY } from "../../library/open-harness.ts";
import { tableAs } from "../../results/export.ts";
import { rescore } from "../../results/sheet.ts";
import { trendOf } from "../../results/trend.ts";
import { findJob } from "../../runs/find-job.ts";
import { validSetup } from "../../runtime/setup.ts";
import { openTable, pagesOf } from "../../table/table.ts";
import { type Route, route } from "../route.ts";
import { after, carry, limit, wait, XLSX } from "./shared.ts";

const { limit: _limit, after: _after, ...resultFilters } = RESULT_QUERY;
const filters = z.strictObject(resultFilters).partial();

function exportRoute(format: "csv" | "xlsx", gives: Route["gives"], summary: string): Route {
  return route({
    ...{ method: "get", path: `/jobs/{job}/results.${format}`, role: "read", gives, summary },
    query: filters,
    async handle({ runtime, part, query }) {
      const job = findJob((await runtime.harnesses.today()).harness, part("job"));
      const table = await openTable((await runtime.store.open()).database, job);
      return new Response(ReadableStream.from(tableAs(format, table, pagesOf(table, query))), {
        headers: {
          "content-type": format === "csv" ? `${gives}; charset=utf-8` : gives,
          "content-disposition": `attachment; filename="results.${format}"`,
        },
      });
    },
  });
}

export const JOBS: Route[] = [
  route({
    method: "post",
    path: "/jobs/{job}/runs",
    role: "run",
    gives: "Run",
    summary: "Run a job",
    body: z.strictObject({
      input: z.record(z.string(), z.unknown()).default({}),
      again: z.boolean().optional(),
      wait,
    }),
    async handle(call) {
      const { runtime, body } = call;
      const setup = await validSetup(runtime);
      const job = findJob(setup.today, call.part("job"));
      const input = await confinedInputs(setup, job, body.input);
      return carry(call, () =>
        runtime.call(() => runJob(runtime, job.name, { input, again: body.again, settling: "if-fresh" })),
      );
    },
  }),
  route({
    method: "put",
    path: "/jobs/{job}/files/{name}",
    role: "run",
    gives: "Dropped",
    body: "bytes",
    summary: "Put a file in the job's folder, for its next run",
    async handle({ runtime, part, body }) {
      const setup = await validSetup(runtime);
      return { path: await dropFile(setup, findJob(setup.today, part("job")), part("name"), body) };
    },
  }),
  route({
    method: "get",
    path: "/jobs/{job}/results",
    role: "read",
    gives: "ResultPage",
    summary: "A job's results across its runs",
    query: filters.extend({ limit, after }),
    handle: ({ harness, part, query }) => harness.results(part("job"), query),
  }),
  exportRoute("csv", "text/csv", "The same, whole, for a spreadsheet"),
  exportRoute("xlsx", XLSX, "The same, whole, as a workbook with the evidence"),
  route({
    method: "post",
    path: "/jobs/{job}/rescore",
    role: "run",
    gives: "Run",
    summary: "Take items anew from their stored text: by default, up to 1,000 that an older rubric scored",
    body: z.strictObject({ runs: z.array(z.string()).min(1).max(1000).optional(), wait }),
    handle: (call) =>
      carry(call, () => call.runtime.call(() => rescore(call.runtime, call.part("job"), call.body.runs))),
  }),
  route({
    method: "get",
    path: "/jobs/{job}/trend",
    role: "read",
    gives: "Trend",
    summary: "Quality, cost and time by day, with the changes of harness and model",
    handle: ({ runtime, part }) => trendOf(runtime, part("job")),
  }),
];
