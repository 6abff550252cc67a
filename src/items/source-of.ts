import type { Job } from "../harness/harness.ts";
import type { ItemSource, Watch } from "./source.ts";
import { fileSource } from "./sources/files.ts";
import { mailboxSource } from "./sources/mailbox.ts";
import { mcpSource } from "./sources/mcp.ts";
import { resultSource } from "./sources/results.ts";
import { rowSource } from "./sources/rows.ts";
import { stampsOf } from "./whole-files.ts";

/** Returns the source that a job's `for-each` names, if any. harness/for-each.ts defines how each source is written. */
export function sourceOf(job: Job): ItemSource | undefined {
  const { forEach } = job;
  switch (forEach?.kind) {
    case undefined:
      return undefined;
    case "glob":
      return watchingFiles(fileSource(forEach.pattern));
    case "rows":
      return watchingFiles(rowSource(forEach, job));
    case "mailbox":
      return mailboxSource(forEach, job.timezone);
    case "results":
      return resultSource(forEach, job.name);
    case "mcp":
      return mcpSource(forEach, forEach.at);
  }
}

function watchingFiles(source: ItemSource): ItemSource {
  const stamp: Watch["stamp"] = async ({ workspace }) => `${[...(await stampsOf(source, workspace))]}`;
  return { ...source, watch: { seconds: 0, stamp } };
}
