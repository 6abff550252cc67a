import * as z from "zod";
import { correct, recordDecision } from "../../results/decide-shown.ts";
import { removeUnreadable } from "../../results/remove-unreadable.ts";
import { sheetOf } from "../../results/sheet.ts";
import { type Route, route } from "../route.ts";
import { carry, wait, words } from "./shared.ts";

export const DECISION = { verdict: z.string().trim().min(1).max(100), note: words.default("") };
export const seen = z
  .number()
  .int()
  .min(0)
  .default(0)
  .describe("How many decisions it already had. With another number, this one is refused.");

export const RESULTS: Route[] = [
  route({
    method: "get",
    path: "/results/{run}",
    isBlindSafe: true,
    role: "read",
    gives: "Sheet",
    summary: "One result, with its scorecards and its source",
    handle: ({ runtime, part }) => sheetOf(runtime, part("run")),
  }),
  route({
    method: "post",
    path: "/results/{run}/decisions",
    isBlindSafe: true,
    role: "decide",
    gives: "Sheet",
    summary: "Keep a person's own verdict beside the model's",
    body: z.strictObject({ ...DECISION, seen }),
    handle: ({ runtime, part, body, bearer }) =>
      recordDecision(runtime, part("run"), { ...body, by: bearer.name }),
  }),
  route({
    method: "post",
    path: "/results/{run}/corrections",
    role: "decide",
    gives: "Sheet",
    summary: "Keep a person's own score or value beside the model's",
    body: z.strictObject({
      path: z.string().describe('A column\'s name, or a path into a list such as "lines.0.amount".'),
      value: z
        .union([words, z.number(), z.boolean(), z.null()])
        .optional()
        .describe("Null says that the item has none. Without a value, the correction is taken back."),
    }),
    handle: ({ runtime, part, body, bearer }) => correct(runtime, part("run"), { ...body, by: bearer.name }),
  }),
  route({
    method: "post",
    path: "/results/{run}/remove",
    role: "run",
    gives: "Removed",
    summary: "Take a file that could not be read out of its job's table, and move it to a hidden folder",
    handle: ({ runtime, part }) => removeUnreadable(runtime, part("run")),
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
