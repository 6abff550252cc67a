import { HTTPException } from "hono/http-exception";
import * as z from "zod";
import { say } from "../../conversations/chat.ts";
import { endConversation } from "../../conversations/endings.ts";
import { findQuestion } from "../../store/questions.ts";
import { findTurn } from "../../store/turns.ts";
import { listConversations, turnsOf } from "../conversations.ts";
import { type Route, route } from "../route.ts";
import { after, carry, limit, pageOf, wait, words } from "./shared.ts";

// These routes leave other conversations' endings to the server's rounds, so that none of them holds up a message.
export const CONVERSATIONS: Route[] = [
  route({
    method: "get",
    path: "/conversations",
    role: "read",
    gives: "ConversationPage",
    summary: "Your own conversations, the most recent first",
    query: z.strictObject({ limit, after }),
    async handle({ runtime, bearer, query }) {
      const found = await listConversations(runtime, bearer.name, query.limit + 1, query.after);
      const [conversations, next] = pageOf(found, query.limit, ({ last }) => last);
      return { conversations, next };
    },
  }),
  route({
    method: "get",
    path: "/conversations/{id}",
    role: "read",
    gives: "TurnPage",
    summary: "A conversation's turns, newest first, with what waits in each",
    query: z.strictObject({ limit, after }),
    async handle({ runtime, part, query }) {
      const found = await turnsOf(runtime, part("id"), query.limit + 1, query.after);
      const [turns, next] = pageOf(found, query.limit, ({ run }) => run);
      return { turns, next };
    },
  }),
  route({
    method: "post",
    path: "/conversations/{id}/messages",
    role: "run",
    gives: "Run",
    summary: "Say something, and by default wait for the reply",
    body: z.strictObject({
      text: words,
      agent: z.string().optional(),
      key: z
        .string()
        .regex(/^[\w-]{1,100}$/)
        .optional()
        .describe("Any name for this message. If it is sent again with the same key, it gets its first run."),
      wait: z
        .boolean()
        .default(true)
        .describe(wait.description ?? ""),
    }),
    handle(call) {
      const { runtime, body, bearer, part } = call;
      const to = { agent: body.agent, conversation: part("id"), person: bearer.name, key: body.key };
      runtime.modelPool.wake();
      return carry(call, () => runtime.call(() => say(runtime, body.text, to)));
    },
  }),
  route({
    method: "post",
    path: "/conversations/{id}/answers",
    role: "run",
    gives: "Run",
    summary: "Answer or decline a question that your own message has led to",
    body: z.strictObject({ question: z.string(), text: words, decline: z.boolean().default(false), wait }),
    async handle(call) {
      const { runtime, harness, body, bearer, part } = call;
      const { database } = await runtime.store.open();
      const asked = await findQuestion(database, body.question);
      const turn = asked?.kind === "question" ? await findTurn(database, asked.run) : undefined;
      if (turn?.conversation !== part("id") || turn.person !== bearer.name)
        throw new HTTPException(403, {
          message:
            "This is no question about a message of yours in this conversation. The inbox has the others.",
        });
      const by = bearer.name;
      return carry(call, () =>
        body.decline
          ? harness.reject(body.question, { note: body.text, by })
          : harness.answer(body.question, body.text, { by }),
      );
    },
  }),
  route({
    method: "post",
    path: "/conversations/{id}/end",
    role: "run",
    gives: "Ending",
    summary: "End it, and wait for its on-end job",
    handle: async ({ runtime, part }) => ({
      ending: await runtime.call(() => endConversation(runtime, part("id"))),
    }),
  }),
];
