// Each command calls one verb, prints its result and sets the exit code.

import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { decodeText } from "../documents/text.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import type { Harness } from "../library/interface.ts";
import type { RunResult } from "../records/shown.ts";
import { describeCheck, describeDoctor } from "./describe-check.ts";
import { describeRuns, describeShown } from "./describe-run.ts";
import { describeWaiting } from "./describe-waiting.ts";
import { finish } from "./finish.ts";
import { type Flags, print, withHarness } from "./session.ts";

export function check(flags: Flags): Promise<void> {
  return withHarness(flags, async ({ harness }) => {
    const result = await harness.check();
    print(flags, result, () => describeCheck(result));
    process.exitCode = result.problems.some(({ severity }) => severity === "error") ? 2 : 0;
  });
}

export function doctor(flags: Flags): Promise<void> {
  return withHarness(flags, async ({ harness, progress }) => {
    const result = await harness.doctor();
    progress.stop();
    print(flags, result, () => describeDoctor(result));
    process.exitCode = result.ok ? 0 : 1;
  });
}

/** For each verb that takes a run as far as it goes. */
export function carry(flags: Flags, verb: (harness: Harness) => Promise<RunResult>): Promise<void> {
  return withHarness(flags, async (session) => finish(flags, session, await verb(session.harness)));
}

export function inbox(flags: Flags): Promise<void> {
  return withHarness(flags, async ({ harness, command }) => {
    const result = await harness.inbox();
    print(flags, result, () => describeWaiting(result, command) || "Nothing waits.");
  });
}

export async function ask(
  flags: Flags,
  prompt: string | undefined,
  { promptFile, ...to }: { agent?: string; conversation?: string; promptFile?: string },
): Promise<void> {
  const text = await readPrompt(prompt, promptFile);
  return withHarness(flags, async (session) => {
    // A pipe gets the checked reply alone, without the turns before it.
    session.progress.isStreaming = process.stdout.isTTY && !flags.json;
    await finish(flags, session, await session.harness.ask(text, to));
  });
}

export function cancel(flags: Flags, id: string): Promise<void> {
  return withHarness(flags, async ({ harness }) => {
    const result = await harness.cancel(id);
    print(
      flags,
      result,
      () => `Run ${id} ${result.status === "cancelled" ? "is cancelled" : "will stop at its next step"}.`,
    );
  });
}

export function runs(flags: Flags, options: Parameters<Harness["runs"]>[0]): Promise<void> {
  return withHarness(flags, async ({ harness }) => {
    const result = await harness.runs(options);
    print(flags, result, () => describeRuns(result));
  });
}

export function show(flags: Flags, id: string): Promise<void> {
  return withHarness(flags, async ({ harness, command }) => {
    const result = await harness.show(id);
    print(flags, result, () => describeShown(result, command));
  });
}

async function readPrompt(prompt: string | undefined, file: string | undefined): Promise<string> {
  if (file === undefined && (prompt !== undefined || process.stdin.isTTY)) return prompt ?? "";
  const bytes = await (file === undefined ? buffer(process.stdin) : readFile(file)).catch((error) => {
    throw new PitwallError(`The prompt cannot be read from ${file} (${error.code}). Check the path.`);
  });
  const text = decodeText(bytes);
  if (!text.ok) throw new PitwallError(`The prompt cannot be read. ${text.problem}`);
  return prompt === undefined ? text.value : `${prompt}\n\n${text.value}`;
}
