import * as z from "zod";
import { recordDecision, sheetOf } from "../../results/sheet.ts";
import { type Route, route } from "../route.ts";
import { carry, wait, words } from "./shared.ts";

export const RESULTS: Route[] = [
  route({
    method: "get",
    path: "/results/{run}",
    role: "read",
    gives: "Sheet",
    summary: "One result, with its scorecards and its source",
    handle: ({ runtime, part }) => sheetOf(runtime, part("run")),
  }),
  route({
    method: "post",
    path: "/results/{run}/decisions",
    role: "decide",
    gives: "Sheet",
    summary: "Keep a person's own verdict beside the model's",
    body: z.strictObject({
      verdict: z.string().trim().min(1).max(100),
      note: words.default(""),
      seen: z
        .number()
        .int()
        .min(0)
        .default(0)
        .describe("How many decisions it already had. With another number, this one is refused."),
    }),
    handle: ({ runtime, part, body, bearer }) =>
      recordDecision(runtime, part("run"), { ...body, by: bearer.name }),
  }),
  route({
    method: "post",
    path: "/results/{run}/calibrate",
    role: "decide",
    gives: "Run",
    summary: "Turn a disagreement into a proposed rule",
    body: z.strictObject({ feedback: words, wait }),
    async handle(call) {
      const { job, run } = await sheetOf(call.runtime, call.part("run"));
      return carry(call, () => call.harness.calibrate(job, run, call.body.feedback));
    },
  }),
];
