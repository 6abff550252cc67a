import * as z from "zod";
import { changesOfVersion, listHistory } from "../../editing/history.ts";
import { overview } from "../overview.ts";
import { type Route, route } from "../route.ts";

export const HARNESS: Route[] = [
  route({
    method: "get",
    path: "/me",
    role: "read",
    summary: "The token's name and role",
    gives: "Bearer",
    handle: ({ bearer }) => bearer,
  }),
  route({
    method: "get",
    path: "/harness",
    role: "read",
    gives: "Harness",
    summary: "The harness in use: its jobs, agents, rules and versions",
    handle: ({ runtime }) => overview(runtime),
  }),
  route({
    method: "get",
    path: "/versions",
    role: "read",
    gives: "History",
    summary: "The last 50 versions, newest first, with who made each",
    handle: async ({ runtime }) => ({ versions: await listHistory(runtime) }),
  }),
  route({
    method: "get",
    path: "/versions/{version}",
    role: "read",
    gives: "Changes",
    summary: "What a version changed from the one before it",
    query: z.object({
      number: z.coerce
        .number()
        .pipe(z.int32())
        .optional()
        .describe("Its number in /versions. The default is its last."),
    }),
    handle: ({ runtime, part, query }) => changesOfVersion(runtime, part("version"), query.number),
  }),
];
