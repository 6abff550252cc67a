// The command `ask`, whose prompt is an argument, a file or standard input.
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { decodeText } from "../documents/text.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { finish } from "./finish.ts";
import { type Flags, withHarness } from "./session.ts";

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

async function readPrompt(prompt: string | undefined, file: string | undefined): Promise<string> {
  if (file === undefined && (prompt !== undefined || process.stdin.isTTY)) return prompt ?? "";
  const bytes = await (file === undefined ? buffer(process.stdin) : readFile(file)).catch((error) => {
    throw new PitwallError(`The prompt cannot be read from ${file} (${error.code}). Check the path.`);
  });
  const text = decodeText(bytes);
  if (!text.ok) throw new PitwallError(`The prompt cannot be read. ${text.problem}`);
  return prompt === undefined ? text.value : `${prompt}\n\n${text.value}`;
}
