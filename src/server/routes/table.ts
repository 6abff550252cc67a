// The routes on a job's whole table of results.
import * as z from "zod";
import { RESULT_QUERY } from "../../library/open-harness.ts";
import { decideSeveral } from "../../results/decide-shown.ts";
import { tableAs } from "../../results/export.ts";
import { neighbours } from "../../results/table.ts";
import { findJob } from "../../runs/find-job.ts";
import { openTable } from "../../table/open-table.ts";
import { LONGEST_PAGE, pagesOf } from "../../table/pages.ts";
import { selectionOf } from "../../table/query.ts";
import { type Route, route } from "../route.ts";
import { DECISION, seen } from "./results.ts";
import { after, limit, XLSX } from "./shared.ts";

const { limit: _limit, after: _after, where: conditions, ...plain } = RESULT_QUERY;
const where = z
  .string()
  .describe(`A JSON object. ${conditions.description}`)
  .transform((text, context): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      context.addIssue('It must be JSON, such as {"priority": "urgent"}');
    }
  })
  .pipe(conditions);
const filters = z
  .strictObject({ ...plain, where, sure: z.stringbool().describe(plain.sure.description ?? "") })
  .partial();

function exportRoute(format: "csv" | "xlsx", gives: Route["gives"], summary: string): Route {
  return route({
    ...{ method: "get", path: `/jobs/{job}/results.${format}`, role: "read", gives, summary },
    query: filters,
    async handle({ runtime, part, query }) {
      const job = findJob((await runtime.harnesses.today()).harness, part("job"));
      const table = await openTable((await runtime.store.open()).database, job);
      // Once the response has begun, a wrong query could no longer be refused.
      await selectionOf(table, query);
      return new Response(ReadableStream.from(tableAs(format, table, pagesOf(table, query))), {
        headers: {
          "content-type": format === "csv" ? `${gives}; charset=utf-8` : gives,
          "content-disposition": `attachment; filename="results.${format}"`,
        },
      });
    },
  });
}

export const TABLE: Route[] = [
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
    method: "get",
    path: "/jobs/{job}/neighbours",
    role: "read",
    gives: "Neighbours",
    summary:
      "The results before and after one, and the next without a decision, under the same sort and filters",
    query: filters.extend({ of: z.string().describe("The run of the result.") }),
    handle: ({ runtime, part, query: { of, ...query } }) => neighbours(runtime, part("job"), of, query),
  }),
  route({
    method: "post",
    path: "/jobs/{job}/decisions",
    role: "decide",
    gives: "Decided",
    summary: "Keep one decision for several results: for all of them, or for none",
    body: z.strictObject({
      ...DECISION,
      results: z
        .array(z.strictObject({ run: z.string(), seen }))
        .min(1)
        .max(LONGEST_PAGE),
    }),
    handle: ({ runtime, part, body: { results, ...said }, bearer }) =>
      decideSeveral(runtime, part("job"), results, { ...said, by: bearer.name }),
  }),
];
