import * as z from "zod";
import { reviewEdit } from "../../editing/edit.ts";
import { listFiles, openFile } from "../../editing/open-folder.ts";
import { saveEdit, undo } from "../../editing/save-edit.ts";
import { tryEdit } from "../../editing/try-edit.ts";
import { check } from "../../library/check.ts";
import { type Route, route } from "../route.ts";
import { carry, wait } from "./shared.ts";

const MOST_FILES = 100;

const changes = z
  .array(
    z.strictObject({
      path: z.string().min(1).max(1000),
      before: z.string().nullable().describe("The text that you began from, or null for a new file."),
      text: z.string().nullable().describe("The new text, or null to remove the file."),
    }),
  )
  .max(MOST_FILES);

export const EDITING: Route[] = [
  route({
    method: "get",
    path: "/files",
    role: "edit",
    gives: "Files",
    summary: "The harness's files",
    handle: async ({ runtime }) => ({ files: await listFiles(runtime) }),
  }),
  route({
    method: "get",
    path: "/files/{path}",
    role: "edit",
    gives: "File",
    summary: "A harness file's text. Each / in its path is written %2F",
    handle: ({ runtime, part }) => openFile(runtime, part("path")),
  }),
  route({
    method: "post",
    path: "/edits/check",
    role: "edit",
    gives: "Review",
    summary: "What saving an edit would do. It writes nothing",
    body: z.strictObject({ changes }),
    handle: ({ runtime, body }) => reviewEdit(runtime, body.changes, check),
  }),
  route({
    method: "post",
    path: "/edits/preview",
    role: "edit",
    gives: "Run",
    summary: "Try an edit on five of a job's results. It changes no file and no result",
    body: z.strictObject({ job: z.string(), changes, wait }),
    handle: (call) =>
      carry(call, () => call.runtime.call(() => tryEdit(call.runtime, call.body.job, call.body.changes))),
  }),
  route({
    method: "post",
    path: "/edits",
    role: "edit",
    gives: "Run",
    summary: "Save an edit, and commit it where there is git",
    body: z.strictObject({ changes, note: z.string().max(2000).default("") }),
    handle: ({ runtime, body, bearer }) =>
      runtime.call(() => saveEdit(runtime, body.changes, body.note, bearer.name)),
  }),
  route({
    method: "post",
    path: "/edits/undo",
    role: "edit",
    gives: "Run",
    summary: "Take back an edit or an accepted proposal",
    body: z.strictObject({ number: z.int32().positive().describe("Its number in /versions.") }),
    handle: ({ runtime, body, bearer }) => runtime.call(() => undo(runtime, body.number, bearer.name)),
  }),
];
