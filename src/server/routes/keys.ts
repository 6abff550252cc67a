import * as z from "zod";
import { type Key, listKeys, setKey } from "../../upkeep/keys.ts";
import { type Route, route, type Site } from "../route.ts";

async function keysOf(runtime: Site["runtime"]): Promise<{ keys: Key[] }> {
  return { keys: listKeys(runtime.folder, (await runtime.harnesses.today()).harness) };
}

export const KEYS: Route[] = [
  route({
    method: "get",
    path: "/keys",
    role: "edit",
    gives: "Keys",
    summary: "Which keys are set. No route gives a key's value",
    handle: ({ runtime }) => keysOf(runtime),
  }),
  route({
    method: "put",
    path: "/keys/{name}",
    role: "edit",
    gives: "Keys",
    summary: "Set a key in the harness's .env",
    body: z.strictObject({ value: z.string().max(10_000).describe("An empty value removes the key.") }),
    handle({ runtime, part, body }) {
      setKey(runtime.folder, part("name"), body.value);
      return keysOf(runtime);
    },
  }),
];
