import type { Subject } from "../documents/item.ts";
import type { Job } from "../harness/harness.ts";

/** Returns the folder that all of a job's files are in, such as "inbox/", or else an empty text. */
export function folderOf({ forEach }: Job): string {
  return (forEach?.kind === "glob" && /^(?:\.\/)*((?:[^*?[{(/]*\/)*)/.exec(forEach.pattern)?.[1]) || "";
}

/** A file's name is its key without the job's own folder, so 2025/cv.pdf and 2026/cv.pdf can be told apart. */
export function nameIn(job: Job, { key, name }: Subject): string {
  const folder = folderOf(job);
  return (job.forEach?.kind === "glob" && key.startsWith(folder) && key.slice(folder.length)) || name;
}
