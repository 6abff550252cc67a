import * as z from "zod";
import { agreementOf } from "../../agreement/report.ts";
import { findJob } from "../../runs/find-job.ts";
import { type Route, route } from "../route.ts";
import { carry, wait } from "./shared.ts";

export const AGREEMENT: Route[] = [
  route({
    method: "get",
    path: "/jobs/{job}/agreement",
    role: "read",
    gives: "Agreement",
    summary: "How often a job's verdicts have matched people's blind decisions, and what is sure",
    async handle({ runtime, part }) {
      const job = findJob((await runtime.harnesses.today()).harness, part("job"));
      return agreementOf((await runtime.store.open()).database, job);
    },
  }),
  route({
    method: "post",
    path: "/jobs/{job}/agreement",
    role: "decide",
    gives: "Run",
    summary: "Rehearse the decided items, or propose a correction for the model's lean",
    body: z.strictObject({ rehearse: z.boolean().optional(), fit: z.boolean().optional(), wait }),
    handle(call) {
      const { rehearse, fit } = call.body;
      return carry(call, () => call.harness.agreement(call.part("job"), { rehearse, fit }));
    },
  }),
];
