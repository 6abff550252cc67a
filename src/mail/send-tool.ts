// The journal never repeats a call of Send. But an agent can make the same call again, and so does a stage that is
// resumed after it was blocked. So the run also notes each message as it leaves.

import { hashOf } from "../store/ids.ts";
import type { Outcome, Plan, ToolContext } from "../tools/tool.ts";
import type { Desk, LetterArgs } from "./desk.ts";
import { compose, digestOf, type Letter, messageIdOf } from "./letter.ts";
import { MARK_HEADER } from "./marks.ts";
import { letterOf, outcomeOf, show } from "./prepare-letter.ts";

const MAY_HAVE_GONE =
  "This run has already tried to send a message to these recipients, and it may have arrived. Check that before you approve.";

export async function planSend(desk: Desk, args: LetterArgs, context: ToolContext): Promise<Plan> {
  if (!desk.settings.smtp) throw new Error('Send needs "smtp" under "mail" in HARNESS.md.');
  const letter = await letterOf(desk, args, context);
  const isInDoubt = await desk.notes.has(doubtAbout(letter));
  return {
    acts: [],
    needsApproval:
      isInDoubt || desk.item?.mail?.isAutomatic || letter.attachments.some(({ isGuarded }) => isGuarded),
    show: async () => (isInDoubt ? `${MAY_HAVE_GONE}\n${show(letter)}` : show(letter)),
  };
}

export async function send(desk: Desk, args: LetterArgs, context: ToolContext): Promise<Outcome> {
  const letter = await letterOf(desk, args, context);
  const { from, to, thread } = letter;
  if (!from) throw new Error('Nothing was sent, since "from" under "mail" in HARNESS.md is not an address.');
  const { notes } = desk;
  const [doubt, sent] = [doubtAbout(letter), `sent ${digestOf(letter)}`];
  const wasInDoubt = await notes.has(doubt);
  if (await notes.has(sent))
    return outcomeOf("This run has already sent this message, so it was not sent again.", letter, {
      rejected: [],
    });

  const bytes = await compose(letter, messageIdOf(letter, crypto.randomUUID()), {
    [MARK_HEADER]: "sent",
    // RFC 3834 asks for this on mail that no person has seen, so that an out-of-office reply does not answer it.
    ...(context.warrant !== "person" && {
      "Auto-Submitted": thread.length > 0 ? "auto-replied" : "auto-generated",
    }),
  });
  const leaving = (): Promise<void> => notes.set(doubt, true);
  const delivery = await (await desk.client()).send(
    { from: from.address, to, bytes, leaving },
    context.signal,
  );
  if (delivery.kind === "unknown") return { text: delivery.problem, failed: true, isUnknown: true };
  if (delivery.kind === "sent") await notes.set(sent, true);
  await notes.set(doubt, wasInDoubt && delivery.kind === "failed");
  if (delivery.kind === "failed") throw new Error(`Nothing was sent. ${delivery.problem}`);
  const { rejected } = delivery;
  if (rejected.length === 0) return outcomeOf(`Sent to ${to.join(", ")}.`, letter, { rejected });
  const text = `Sent to ${to.length - rejected.length} of ${to.length} recipients. The server rejected ${rejected.join(", ")}.`;
  context.notice(text);
  return outcomeOf(text, letter, { rejected });
}

/** A model words a message differently each time, so a doubt holds for any message to the same recipients. */
function doubtAbout({ to }: Letter): string {
  return `sending ${hashOf([...to].sort().join().toLowerCase())}`;
}
