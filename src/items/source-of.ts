import type { Job } from "../harness/harness.ts";
import type { ItemSource } from "./source.ts";
import { fileSource } from "./sources/files.ts";
import { mcpSource } from "./sources/mcp.ts";
import { rowSource } from "./sources/rows.ts";

/** Returns the source that a job's `for-each` names, if any. harness/for-each.ts defines how each source is written. */
export function sourceOf(job: Job): ItemSource | undefined {
  const { forEach } = job;
  switch (forEach?.kind) {
    case undefined:
      return undefined;
    case "glob":
      return fileSource(forEach.pattern);
    case "rows":
      return rowSource(forEach, job);
    case "mcp":
      return mcpSource(forEach, forEach.at);
  }
}
