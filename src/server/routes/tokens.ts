import * as z from "zod";
import { PitwallError } from "../../harness/pitwall-error.ts";
import { ROLES } from "../../store/tokens.ts";
import { issueToken, revoke, tokensOf } from "../../upkeep/tokens.ts";
import { type Route, route } from "../route.ts";

export const TOKENS: Route[] = [
  route({
    method: "get",
    path: "/tokens",
    role: "edit",
    gives: "Tokens",
    summary: "Who may sign in, and in which role",
    handle: async ({ runtime }) => ({ tokens: await tokensOf(runtime.store) }),
  }),
  route({
    method: "post",
    path: "/tokens",
    role: "edit",
    gives: "Invitation",
    summary: "Invite a person. Their token is never shown again",
    body: z.strictObject({ name: z.string().trim(), role: z.enum(ROLES) }),
    handle: ({ runtime, body }) => issueToken(runtime, body),
  }),
  route({
    method: "post",
    path: "/tokens/revoke",
    role: "edit",
    gives: "Tokens",
    summary: "Stop another person's token from working, at once",
    body: z.strictObject({ name: z.string() }),
    async handle({ runtime, body, bearer }) {
      if (body.name === bearer.name)
        throw new PitwallError("You cannot revoke yourself, since that might leave nobody who may edit.");
      await revoke(runtime, body.name);
      return { tokens: await tokensOf(runtime.store) };
    },
  }),
];
