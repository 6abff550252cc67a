// Git's own lock on the index, so commits take turns with other runs and with the person's git.
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isHeld, newOwner } from "../../store/owner.ts";
import type { ToolContext } from "../tool.ts";
import { privateFolder } from "./changes.ts";
import type { Opened } from "./open-repository.ts";
import { headOf } from "./repository.ts";
import { copyIndex } from "./staging.ts";

const SECONDS_FOR_THE_LOCK = 10;

export interface IndexLock {
  /** Takes the index that goes with the commit `id`. */
  fill(next: string, id: string): void;
  /** Puts that index in place, once the branch has moved. */
  commit(): void;
  release(): void;
}

/** This note tells a lock that a killed process left from one that the person's git holds. */
interface Note {
  owner: string;
  file: string | undefined;
  commit?: string;
}

export async function lockIndex(opened: Opened, { policy, signal }: ToolContext): Promise<IndexLock> {
  const index = join(opened.gitDir, "index");
  const lock = `${index}.lock`;
  const noteFile = join(privateFolder(policy), "index-lock.json");
  for (let tries = 0; !tryToCreate(lock); tries++) {
    if (tries >= SECONDS_FOR_THE_LOCK * 20)
      throw new Error(
        `Another git process holds ${lock}. If none is running, a person must remove that file.`,
      );
    const head = await headOf(opened.git);
    const left = readNote(noteFile);
    if (!left || left.file !== identityOf(lock) || isHeld({ owner: left.owner, expires: Infinity }))
      await sleep(50, undefined, { signal });
    else if (left.commit === head) renameSync(lock, index);
    else rmSync(lock, { force: true });
  }
  const owner = newOwner();
  const note = (commit?: string): void =>
    writeFileSync(noteFile, JSON.stringify({ owner, file: identityOf(lock), commit } satisfies Note));
  note();
  let isOurs = true;
  return {
    fill(next, id) {
      copyIndex(next, lock);
      note(id);
    },
    commit() {
      renameSync(lock, index);
      isOurs = false;
    },
    release() {
      if (isOurs) rmSync(lock, { force: true });
    },
  };
}

function tryToCreate(lock: string): boolean {
  try {
    writeFileSync(lock, "", { flag: "wx" });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    return false;
  }
}

/** The identity includes the time, since a file system gives a removed file's number to the next file. */
function identityOf(lock: string): string | undefined {
  const stats = statSync(lock, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino}/${stats.ctimeNs}`;
}

function readNote(file: string): Note | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}
