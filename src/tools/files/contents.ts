// A file's bytes, in and out. All of it is synchronous, so that no other call comes between a check and its use.
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { type Document, plainDocument } from "../../documents/document.ts";
import { tooLarge } from "../../documents/limits.ts";
import { isPlainText, readDocument } from "../../documents/read-document.ts";
import { decodeText, isEditable } from "../../documents/text.ts";
import { kindOf, type WorkspaceFile } from "./reach.ts";

/** HTML is given as it is written, as any source file is. */
export async function textOf(file: WorkspaceFile, bytes = bytesOf(file)): Promise<Document> {
  const isSource = isPlainText(file.relative) || /\.(html?|csv|tsv|jsonl)$/i.test(file.relative);
  const text = isSource ? decodeText(bytes) : await readDocument(file.relative, bytes);
  if (!text.ok) throw new Error(`${file.relative} cannot be read. ${text.problem}`);
  return typeof text.value === "string" ? plainDocument(text.value) : text.value;
}

/** The text of a file that is to be changed, with its BOM and its own line ends. */
export function sourceOf(file: WorkspaceFile): string {
  if (kindOf(file) === "folder") throw new Error(`${file.relative || "."} is a folder. Name a file.`);
  const bytes = bytesOf(file);
  if (!isEditable(bytes))
    throw new Error(`${file.relative} is not UTF-8 text, and changing it as text would damage it.`);
  try {
    accessSync(file.absolute, constants.W_OK);
  } catch {
    throw new Error(`${file.relative} is read-only.`);
  }
  return bytes.toString("utf8");
}

/** A reader sees the old file or the new one, never a part. Other hard links keep the old one. */
export function replaceFile(file: WorkspaceFile, text: string | Uint8Array): void {
  const folder = dirname(file.absolute);
  mkdirSync(folder, { recursive: true });
  const mode = statSync(file.absolute, { throwIfNoEntry: false })?.mode;
  const draft = join(folder, `.pitwall-${crypto.randomUUID()}.tmp`);
  const descriptor = openSync(draft, "wx");
  try {
    try {
      confirm(descriptor, draft, file);
      if (mode !== undefined) fchmodSync(descriptor, mode);
      writeFileSync(descriptor, text);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(draft, file.absolute);
  } finally {
    rmSync(draft, { force: true });
  }
}

export function bytesOf(file: WorkspaceFile): Buffer {
  // Opening a named pipe would otherwise wait for a writer.
  const descriptor = openSync(file.absolute, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    confirm(descriptor, file.absolute, file);
    const problem = tooLarge(fstatSync(descriptor).size);
    if (problem) throw new Error(`${file.relative} cannot be read. ${problem}`);
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Another process can turn any part of a path into a link, so what was opened must be what was judged. */
function confirm(descriptor: number, path: string, file: WorkspaceFile): void {
  const opened = fstatSync(descriptor);
  const isReal = realpathSync.native(path) === path;
  const found = statSync(path);
  if (!isReal || !opened.isFile() || opened.ino !== found.ino || opened.dev !== found.dev)
    throw new Error(`${file.relative} was replaced while it was being opened. Try again.`);
}
