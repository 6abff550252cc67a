import * as z from "zod";
import { cardsOf, fateOf } from "../../inbox/cards.ts";
import { missesOf } from "../../unattended/misses.ts";
import { type Route, route } from "../route.ts";
import { after, carry, limit, pageOf, wait, words } from "./shared.ts";

const note = words.optional();

export const INBOX: Route[] = [
  route({
    method: "get",
    path: "/inbox",
    role: "read",
    gives: "InboxPage",
    summary: "What waits for a person, oldest first, and the jobs that were due but cannot start",
    query: z.strictObject({ limit, after }),
    async handle({ runtime, harness, query }) {
      const all = await harness.inbox();
      const later = all.filter(({ id }) => id > (query.after ?? ""));
      const [waiting, next] = pageOf(later, query.limit, ({ id }) => id);
      const misses = await missesOf(runtime);
      return { waiting: await cardsOf(runtime, waiting), next, total: all.length, misses };
    },
  }),
  route({
    method: "get",
    path: "/inbox/{id}",
    role: "read",
    gives: "Fate",
    summary: "Who decided on something that waited, and how",
    handle: ({ runtime, part }) => fateOf(runtime, part("id")),
  }),
  route({
    method: "post",
    path: "/inbox/{id}/approve",
    role: "decide",
    gives: "Run",
    summary: "Approve, or accept a proposal",
    body: z.strictObject({ note, wait }),
    handle: (call) =>
      carry(call, () =>
        call.harness.approve(call.part("id"), { note: call.body.note, by: call.bearer.name }),
      ),
  }),
  route({
    method: "post",
    path: "/inbox/{id}/reject",
    role: "decide",
    gives: "Run",
    summary: "Reject, and perhaps send the run back to a stage",
    body: z.strictObject({ note, to: z.string().optional(), wait }),
    handle(call) {
      const { note, to } = call.body;
      return carry(call, () => call.harness.reject(call.part("id"), { note, to, by: call.bearer.name }));
    },
  }),
  route({
    method: "post",
    path: "/inbox/{id}/answer",
    role: "decide",
    gives: "Run",
    summary: "Answer a question, or ask for a proposal's revision",
    body: z.strictObject({ text: words, wait }),
    handle: (call) =>
      carry(call, () => call.harness.answer(call.part("id"), call.body.text, { by: call.bearer.name })),
  }),
];
