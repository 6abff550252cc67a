import { changesOf, overview } from "../overview.ts";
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
    path: "/versions/{version}",
    role: "read",
    gives: "Changes",
    summary: "What a version changed from the one before it",
    handle: ({ runtime, part }) => changesOf(runtime, part("version")),
  }),
];
