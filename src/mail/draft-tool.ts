// A draft is named by its content and its item, so a call that is repeated after a crash finds it and makes no second.

import { existsSync } from "node:fs";
import { hashOf } from "../store/ids.ts";
import { replaceFile } from "../tools/files/contents.ts";
import { place, type WorkspaceFile } from "../tools/files/reach.ts";
import type { Outcome, Plan, ToolContext } from "../tools/tool.ts";
import type { Desk, LetterArgs } from "./desk.ts";
import { compose, digestOf, type Letter, messageIdOf } from "./letter.ts";
import { MARK_HEADER } from "./marks.ts";
import { letterOf, outcomeOf, show } from "./prepare-letter.ts";

export async function planDraft(desk: Desk, args: LetterArgs, context: ToolContext): Promise<Plan> {
  const letter = await letterOf(desk, args, context);
  return {
    acts: desk.settings.imap ? [] : [{ kind: "write", path: fileOf(desk, letter, context).named }],
    needsApproval: letter.attachments.some(({ isGuarded }) => isGuarded),
    show: async () => show(letter),
  };
}

export async function draft(desk: Desk, args: LetterArgs, context: ToolContext): Promise<Outcome> {
  const letter = await letterOf(desk, args, context);
  const id = messageIdOf(letter, hashOfDraft(desk, letter));
  const saved = (where: string): Outcome => outcomeOf(`The draft is in ${where}.`, letter, { where });
  if (desk.settings.imap)
    return saved(
      await (await desk.client()).putDraft(
        id,
        await compose(letter, id, { [MARK_HEADER]: "sent" }),
        context.signal,
      ),
    );
  // With this header, a mail program opens the file as a message that is still to be sent.
  const bytes = await compose(letter, id, { "X-Unsent": "1" });
  const file = fileOf(desk, letter, context);
  if (!existsSync(file.absolute)) replaceFile(file, bytes);
  return saved(file.relative);
}

/** A changed decision gets a draft of its own, even if the words are the same. */
function hashOfDraft({ item, run }: Desk, letter: Letter): string {
  return hashOf(`${item?.key ?? run} ${item?.result?.decision ?? ""} ${digestOf(letter)}`);
}

function fileOf(desk: Desk, letter: Letter, { policy }: ToolContext): WorkspaceFile {
  const recipient = (letter.to[0] ?? "").replace(/[^\w@.+-]/g, "_").slice(0, 100);
  return place(policy, `drafts/${recipient}-${hashOfDraft(desk, letter).slice(0, 8)}.eml`);
}
