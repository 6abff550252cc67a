// A model describes a change to harness files with the same arguments that `Write` and `Edit` take.
import { posix } from "node:path";
import { type Attempt, failure, success } from "../documents/document.ts";
import type { Change } from "../harness/changed-source.ts";
import { messageOf } from "../journal/stops.ts";
import { applyEdit } from "../tools/files/apply-edit.ts";
import type { Proposer } from "./proposal.ts";

export interface FileEdit {
  file_path: string;
  content?: string;
  old_string?: string;
  new_string?: string;
  delete?: boolean;
}

export const EDITS_SCHEMA = {
  type: "array",
  description: "Each has content, or old_string and new_string, or delete",
  items: {
    type: "object",
    properties: {
      file_path: { type: "string" },
      content: { type: "string" },
      old_string: { type: "string" },
      new_string: { type: "string" },
      delete: { type: "boolean" },
    },
    required: ["file_path"],
    additionalProperties: false,
  },
};

/** Several edits of one file apply in order. */
export function changesOf(edits: FileEdit[], read: Proposer["read"]): Attempt<Change[]> {
  const texts = new Map<string, string | null>();
  for (const edit of edits) {
    const path = posix.normalize(edit.file_path);
    try {
      texts.set(path, edited(texts.has(path) ? (texts.get(path) ?? null) : read(path), edit));
    } catch (error) {
      return failure(`${messageOf(error).startsWith(path) ? "" : `${path}: `}${messageOf(error)}`);
    }
  }
  return success([...texts].map(([path, text]) => ({ path, text })));
}

/** Models fill unused arguments with empty strings, so those count as absent. */
function edited(
  before: string | null,
  { content, old_string, new_string, delete: isRemoved }: FileEdit,
): string | null {
  if ([content, old_string, isRemoved].filter(Boolean).length !== 1)
    throw new Error("Give one of these: content, old_string with new_string, or delete.");
  if (content) return content.replace(/\n?$/, "\n");
  if (before === null) throw new Error("There is no such file. For a new one, give its content.");
  return isRemoved
    ? null
    : applyEdit(before, { old_string: old_string ?? "", new_string: new_string ?? "" }).text;
}
