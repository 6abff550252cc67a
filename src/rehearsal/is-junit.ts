import { closeSync, openSync, readSync } from "node:fs";

export const JUNIT_START = '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="pitwall eval">\n';

/** Returns whether `eval` wrote this file. Such a file would tell an agent what the cases expect. */
export function isJunit(path: string): boolean {
  try {
    const [file, head] = [openSync(path, "r"), Buffer.alloc(JUNIT_START.length)];
    readSync(file, head);
    closeSync(file);
    return head.toString() === JUNIT_START;
  } catch {
    return false;
  }
}
