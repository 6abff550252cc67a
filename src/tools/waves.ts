// The calls of one turn run side by side, except where they may touch the same thing.
import { posix } from "node:path";
import { serverOf } from "../harness/tool-names.ts";
import type { AnyTool } from "./scoped-tool.ts";
import type { Call } from "./vet-call.ts";

const WHOLE_WORKSPACE = ["Glob", "Grep", "Search", "Sql", "Bash", "Commit", "Push"];
const ONE_FILE = ["Read", "Write", "Edit"];

/** Groups that run one after another. It looks only at the calls, so a replay groups them in the same way. */
export function wavesOf<T extends Call>(calls: T[], tools: AnyTool[]): T[][] {
  const changes = (call: T): boolean =>
    tools.some(({ name, effect }) => name === call.tool && effect !== "none");
  const thing = (call: T): string =>
    tools.some(({ name, readsAnyFile }) => name === call.tool && readsAnyFile) ? "files/" : thingOf(call);
  const clash = (a: T, b: T): boolean =>
    (changes(a) || changes(b)) && (thing(a).startsWith(thing(b)) || thing(b).startsWith(thing(a)));
  const waves: T[][] = [];
  for (const call of calls) {
    const last = waves.at(-1);
    if (last && !last.some((other) => clash(call, other))) last.push(call);
    else waves.push([call]);
  }
  return waves;
}

/** A path in a tree of things: one that starts another holds it. */
function thingOf({ tool, args }: Call): string {
  if (WHOLE_WORKSPACE.includes(tool)) return "files/";
  if (tool === "AskUser" || tool === "WebFetch") return `${tool}/${args}/`;
  if (!ONE_FILE.includes(tool)) return `tools/${serverOf(tool) ?? tool}/`;
  // By its name alone, since a bound root gives one file two paths.
  const path = /"file_path"\s*:\s*"([^"\\]*)"/.exec(args)?.[1];
  return path ? `files/${posix.basename(path).toLowerCase()}/` : "files/";
}
