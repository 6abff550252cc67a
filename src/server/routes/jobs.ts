import * as z from "zod";
import { runJob } from "../../control/start-job.ts";
import { confinedInputs, dropFile, originalOf } from "../../items/drop-file.ts";
import { rescore } from "../../results/rescore.ts";
import { trendOf } from "../../results/trend.ts";
import { findJob } from "../../runs/find-job.ts";
import { validSetup } from "../../runtime/setup.ts";
import { type Route, route } from "../route.ts";
import { carry, wait } from "./shared.ts";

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
      const job = findJob(setup.today, part("job"));
      const path = await dropFile(setup, job, part("name"), body);
      return { path, copyOf: await originalOf((await runtime.store.open()).database, setup, job, path) };
    },
  }),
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
