// Turns the arguments of Draft or Send into a letter, and shows that letter to a person.

import { basename } from "node:path";
import { MAX_FILE_BYTES } from "../documents/limits.ts";
import { decide } from "../policy/decide.ts";
import { hashOf } from "../store/ids.ts";
import { bytesOf } from "../tools/files/contents.ts";
import { describeFile, kindOf, place } from "../tools/files/reach.ts";
import type { Outcome, ToolContext } from "../tools/tool.ts";
import { senderOf } from "./account.ts";
import type { Desk, LetterArgs } from "./desk.ts";
import { type Attachment, type Letter, oneLine, recipientsOf, threadOf } from "./letter.ts";

const MOST_RECIPIENTS = 100;

interface Attached extends Attachment {
  /** The file's path, for a person. */
  shown: string;
  /** Whether a rule wants a person's approval before the file is read. */
  isGuarded: boolean;
}

export interface Prepared extends Letter {
  attachments: Attached[];
}

const prepared = new WeakMap<ToolContext, Promise<Prepared>>();

/** A call's plan and its run share one context and so one letter. What leaves is therefore what was approved. */
export function letterOf(desk: Desk, args: LetterArgs, context: ToolContext): Promise<Prepared> {
  const letter = prepared.get(context) ?? prepare(desk, args, context);
  prepared.set(context, letter);
  return letter;
}

async function prepare({ settings, item }: Desk, args: LetterArgs, context: ToolContext): Promise<Prepared> {
  const mail = item?.mail;
  const to = recipientsOf([args.to ?? (mail?.replyTo || mail?.from || [])].flat());
  if (to.length === 0) throw new Error('The message has no recipient. Give "to".');
  if (to.length > MOST_RECIPIENTS)
    throw new Error(`A message may have at most ${MOST_RECIPIENTS} recipients.`);
  const subject = args.subject ?? (mail && `Re: ${mail.subject.replace(/^(\s*re:)+\s*/i, "")}`);
  if (subject === undefined) throw new Error('The message has no subject. Give "subject".');
  const attachments: Attached[] = [];
  for (const path of new Set([args.attach ?? []].flat().filter(Boolean))) {
    attachments.push(await attach(path, context));
    if (attachments.reduce((sum, { bytes }) => sum + bytes.length, 0) > MAX_FILE_BYTES)
      throw new Error(`The attachments are over the limit of ${MAX_FILE_BYTES / 2 ** 20} MB together.`);
  }
  return {
    ...{ from: senderOf(settings, context.env), to, attachments, thread: threadOf(mail) },
    subject: oneLine(subject),
    // Control characters could hide a part of the body from the person who approves it.
    body: args.body.replace(/\r\n?/g, "\n").replace(/[^\P{Cc}\n\t]/gu, ""),
  };
}

/** A file can be attached only if `Read` could read it, under the same rules and within the same root. */
async function attach(path: string, { policy, bound }: ToolContext): Promise<Attached> {
  const file = place(policy, path, bound.Read?.root as string | undefined);
  const acts = [file.named, file.absolute].map((each) => ({ kind: "read" as const, path: each }));
  const decision = await decide(policy, { tool: "Read", acts, isFree: true });
  if (decision.verdict === "deny") throw new Error(`Denied. ${decision.reason}`);
  if (kindOf(file) === "folder") throw new Error(`${path} is a folder. Attach its files one by one.`);
  return {
    name: oneLine(basename(file.named)),
    bytes: bytesOf(file),
    shown: oneLine(describeFile(file, policy)),
    isGuarded: decision.verdict === "ask",
  };
}

/** The body comes last, so that none of its lines can pass for a header. An attachment's hash ties the approval to it. */
export function show({ from, to, subject, body, attachments, thread }: Prepared): string {
  return [
    ...(from ? [`From: ${from.address}`] : []),
    `To: ${to.join(", ")}`,
    `Subject: ${subject}`,
    ...thread.slice(-1).map((id) => `In reply to: ${id}`),
    ...attachments.map(
      ({ shown, bytes }) =>
        `Attached: ${shown} (${bytes.length.toLocaleString("en-US")} bytes, hash ${hashOf(bytes)})`,
    ),
    "",
    body,
  ].join("\n");
}

/** The value is the output of a `tool` stage. */
export function outcomeOf(text: string, { to, subject, body, attachments }: Prepared, more: object): Outcome {
  const attached = attachments.map(({ name }) => name);
  return { text, failed: false, value: { to, subject, body, attached, ...more } };
}

export async function rehearse(desk: Desk, args: LetterArgs, context: ToolContext): Promise<Outcome> {
  const text = "Taken as done: a rehearsal reaches no mail server.";
  return outcomeOf(text, await letterOf(desk, args, context), { rejected: [] });
}
