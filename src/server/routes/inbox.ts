import { HTTPException } from "hono/http-exception";
import * as z from "zod";
import { cardsOf, fateOf } from "../../inbox/cards.ts";
import type { Proposal } from "../../proposals/proposal.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { findProposal } from "../../store/proposals.ts";
import { missesOf } from "../../unattended/misses.ts";
import { type Route, route } from "../route.ts";
import { after, carry, limit, pageOf, wait, words } from "./shared.ts";

const note = words.optional();

/**
 * Whoever may decide can have a model revise a proposal into any files, such as a tool's code. A draft of `new` is
 * exempt, since code writes its files and they grant nothing but the model that a person who may edit has chosen.
 */
async function refuseLoosening({ store }: Runtime, id: string): Promise<void> {
  const proposal = (await findProposal<Proposal>((await store.open()).database, id))?.proposal;
  if (proposal && proposal.origin !== "new" && proposal.loosens.length > 0)
    throw new HTTPException(403, {
      message: `This proposal loosens the harness, so accepting it needs the role "edit". ${proposal.loosens[0]}`,
    });
}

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
    summary: 'Approve, or accept a proposal. One that loosens the harness needs the role "edit".',
    body: z.strictObject({ note, wait }),
    async handle(call) {
      if (call.bearer.role !== "edit") await refuseLoosening(call.runtime, call.part("id"));
      return carry(call, () =>
        call.harness.approve(call.part("id"), { note: call.body.note, by: call.bearer.name }),
      );
    },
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
