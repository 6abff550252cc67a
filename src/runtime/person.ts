import { realpathSync } from "node:fs";
import { userInfo } from "node:os";
import { PitwallError } from "../harness/pitwall-error.ts";
import { RUN_BY } from "../tools/shell/environment.ts";

/** Stops a model from running a person's verb as a shell command when there is no sandbox to hide the store. */
export function requirePerson(folder: string, deed: string): void {
  if (process.env[RUN_BY] === realpathSync.native(folder))
    throw new PitwallError(`A command that this harness runs cannot ${deed}. A person must.`);
}

export function currentUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a user id that has no name.
    return `user ${process.getuid?.()}`;
  }
}
