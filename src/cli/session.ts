// What each command shares: finding the harness, Ctrl-C, printing, and the exit code.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { CommanderError } from "commander";
import { PitwallError } from "../harness/pitwall-error.ts";
import { BRIEFINGS } from "../harness/settings.ts";
import { messageOf } from "../journal/stops.ts";
import type { Harness } from "../library/interface.ts";
import { verbsOf } from "../library/open-harness.ts";
import { openRuntime } from "../library/open-runtime.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { catchInterrupts, type OnInterrupt } from "./interrupts.ts";
import { ProgressDisplay } from "./progress.ts";
import { note, printable, shellWord } from "./terminal.ts";

export interface Flags {
  C?: string;
  workspace?: string;
  model?: string;
  json?: boolean;
}

export interface Session {
  harness: Harness;
  runtime: Runtime;
  progress: ProgressDisplay;
  /** The start of a command line for this harness, such as `pitwall -C screener`. Hints begin with it. */
  command: string;
  /** Whether a person is at the terminal. */
  isAttended: boolean;
  /** Takes the next SIGINT or SIGTERM. Without a handler, that closes the harness. */
  onInterrupt: OnInterrupt;
}

export async function withHarness<T>(flags: Flags, use: (session: Session) => Promise<T>): Promise<T> {
  const folder = flags.C ?? findHarness();
  const progress = new ProgressDisplay();
  const isAttended = !!process.stdin.isTTY && !!process.stderr.isTTY && !flags.json;
  const onSignIn = (server: string, url: string): void => {
    progress.pause();
    note(`To sign in to ${server}, open this page:\n${url}`);
  };
  const runtime = openRuntime(folder, {
    model: flags.model,
    workspace: flags.workspace,
    onEvent: (event) => progress.on(event),
    onSignIn: isAttended ? onSignIn : undefined,
  });
  const harness = verbsOf(runtime);
  const onInterrupt = catchInterrupts(harness.close);
  try {
    const command = flags.C ? `pitwall -C ${shellWord(folder)}` : "pitwall";
    return await use({ harness, runtime, progress, isAttended, onInterrupt, command });
  } finally {
    progress.stop();
    await harness.close();
  }
}

/** Runs a command that calls one verb and prints its result. */
export function report<T>(
  flags: Flags,
  verb: (session: Session) => Promise<T>,
  describe: (result: T, command: string) => string,
): Promise<T> {
  return withHarness(flags, async (session) => {
    const result = await verb(session);
    session.progress.pause();
    print(flags, result, () => describe(result, session.command));
    return result;
  });
}

/** Does what `report` does, for a command whose exit code does not depend on the result. */
export async function printVerb<T>(
  flags: Flags,
  verb: (harness: Harness) => Promise<T>,
  describe: (result: T, command: string) => string,
): Promise<void> {
  await report(flags, ({ harness }) => verb(harness), describe);
}

/** Returns `here`, unless it has no harness and just one folder in it has one, as after `init`. */
export function findHarness(here = "."): string {
  if ([...BRIEFINGS, "jobs", "agents"].some((part) => existsSync(join(here, part)))) return here;
  const [only, ...others] = readdirSync(here).filter((name) => existsSync(join(here, name, "HARNESS.md")));
  if (only === undefined) return here;
  if (others.length > 0)
    throw new PitwallError(`Say which harness with -C: ${[only, ...others].join(", ")}.`);
  note(`Using the harness in ${only}.`);
  return join(here, only);
}

export function print(flags: Flags, result: unknown, forPeople: () => string): void {
  const text = flags.json ? JSON.stringify(result, null, 2) : printable(forPeople());
  // A reader such as `head` may leave early.
  if (text) process.stdout.on("error", () => {}).write(`${text}\n`);
}

export function exitWith(error: unknown, flags: Flags): void {
  const isWrongCall = error instanceof PitwallError || error instanceof CommanderError;
  if (error instanceof CommanderError && error.exitCode === 0) return;
  // Commander has printed its own message.
  if (!(error instanceof CommanderError)) note(messageOf(error));
  const problems = error instanceof PitwallError ? error.problems : [];
  print(flags, { error: messageOf(error), problems }, () => "");
  process.exitCode = isWrongCall ? 2 : 1;
}
