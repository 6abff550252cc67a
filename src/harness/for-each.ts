// How a job's `for-each` is written. Each kind of it has a source in items/sources/.

import * as z from "zod";
import { isMap } from "../documents/json.ts";
import { leavesFolder } from "../policy/find-files.ts";
import { pattern, text } from "./keys.ts";
import { checkListing, mcpListing } from "./mcp-listing.ts";
import type { At, Problems } from "./problems.ts";

export const inWorkspace = text
  .transform((path) => path.replace(/\\(?=[\w*])/g, "/"))
  .refine(
    (path) => !leavesFolder(path),
    'must be a path inside the workspace. For another folder, set "workspace" in HARNESS.md',
  );

const localItems = z.union(
  [
    inWorkspace.transform((pattern) => ({ kind: "glob" as const, pattern })),
    z
      .strictObject({ rows: inWorkspace, key: text.optional(), sheet: text.optional() })
      .transform(({ rows, ...rest }) => ({ kind: "rows" as const, file: rows, ...rest })),
  ],
  "must be a pattern such as inbox/*, or a table such as { rows: leads.csv, key: email }",
);

const mailboxListing = z
  .strictObject({
    mailbox: text,
    since: z.iso.date("must be a date such as 2027-01-04").optional(),
    subject: pattern.optional(),
  })
  .transform((listing) => ({ kind: "mailbox" as const, ...listing }));

export type MailboxListing = z.output<typeof mailboxListing>;

const resultsListing = z
  .strictObject({ results: text, when: text.optional() })
  .transform(({ results, when }) => ({ kind: "results" as const, job: results.normalize(), when }));

export type ForEach = { at: At } & z.output<ReturnType<typeof forEachKey>>;

/** The schema is chosen by the keys that were written, so that an error speaks of the kind that was meant. */
export function forEachKey(
  written: unknown,
): typeof localItems | typeof mcpListing | typeof mailboxListing | typeof resultsListing {
  if (isMap(written) && "results" in written) return resultsListing;
  if (isMap(written) && "mailbox" in written) return mailboxListing;
  return isMap(written) && ("list" in written || "read" in written) ? mcpListing : localItems;
}

export function canBeWatched(forEach: ForEach): boolean {
  return forEach.kind !== "mcp";
}

/** `checkTool` reports the name of a tool that the harness does not have. */
export async function checkForEach(
  forEach: ForEach,
  problems: Problems,
  checkTool: (name: string) => void,
): Promise<void> {
  const { at } = forEach;
  if (forEach.kind === "glob" && /^[^*]*\.(csv|tsv|xlsx|jsonl)$/i.test(forEach.pattern)) {
    problems.warning(
      at,
      `This takes the whole file as one item. For each row, write { rows: ${forEach.pattern} }.`,
    );
  }
  if (forEach.kind !== "mcp") return;
  for (const { tool } of [forEach.list, forEach.read]) checkTool(tool);
  await checkListing(forEach, at, problems);
}
