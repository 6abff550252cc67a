// After a reply, a separate call looks for what is worth keeping. Each note becomes a proposal of one new file,
// so that accepting one makes no other stale.

import { askAside } from "../agent/aside.ts";
import { guardsOf } from "../agent/caller.ts";
import { helpersOf } from "../agent/helpers.ts";
import { runAgent } from "../agent/loop.ts";
import { objectSchema } from "../checks/contract.ts";
import { plainDocument } from "../documents/document.ts";
import { quoteFinder } from "../documents/find-quote.ts";
import type { Agent } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import { freeName, slugOf } from "../policy/file-names.ts";
import { type Draft, titleOf } from "../proposals/proposal.ts";
import { proposerFor } from "../runs/proposer-for.ts";
import type { RunContext } from "../runtime/runtime.ts";
import { labelled, matching } from "../tools/guards.ts";
import { notesOpenTo } from "./knowledge.ts";
import { recall } from "./recall.ts";
import { coveredBy } from "./same-note.ts";
import * as words from "./words.ts";

const [MOST_NOTES, SHOWN] = [5, 8];

interface Found {
  title: string;
  text: string;
  quote: string;
}

export interface CapturedTurn {
  agent: Agent;
  prompt: string;
  reply: string;
  date: string;
}

const TEXT = { type: "string" };
const SCHEMA = objectSchema({
  notes: {
    type: "array",
    maxItems: MOST_NOTES,
    items: objectSchema({ title: TEXT, text: TEXT, quote: TEXT }),
  },
});

export async function capture(scope: Scope, setting: RunContext, exchange: CapturedTurn): Promise<void> {
  const { agent, prompt, reply } = exchange;
  const { harness } = setting;
  const proposer = await proposerFor(setting);
  const guards = guardsOf(setting, agent);
  const earlier = await proposer.earlier("capture");
  // An accepted note is known by its file, so that one which a person has deleted can be learned again.
  const unaccepted = earlier.filter(({ ruling }) => ruling?.decision !== "approved");
  const declined = unaccepted.flatMap(({ proposal }) =>
    proposal.changes.map(({ path, text }) => ({ path, text: text ?? "" })),
  );
  const shown = await recall(
    [...(await notesOpenTo(agent, setting)), ...declined],
    `${prompt} ${reply}`,
    SHOWN,
  );
  const taken = new Set(
    unaccepted.flatMap(({ proposal, ruling }) => (ruling ? [] : proposal.changes.map(({ path }) => path))),
  );

  const drafts = await askAside<{ notes: Found[] }, Draft[]>(scope, setting, {
    name: "capture",
    like: agent,
    instructions: words.capturing(harness.conversation.capture),
    prompt: words.exchange(
      prompt,
      reply,
      shown.map(({ text }) => text),
    ),
    schema: SCHEMA,
    attempts: 2,
    async check({ notes }) {
      const known = [...Object.values(harness.files), ...declined.map(({ text }) => text)];
      const value: Draft[] = [];
      for (const note of notes) {
        const evidence = evidenceOf(note.quote, exchange);
        if (!evidence || coveredBy(note.text, known) || matching(guards, "avoid", note).length > 0) continue;
        const title = titleOf(note.title) || titleOf(note.text);
        const wanted = `knowledge/notes/${slugOf(title, 8) || "note"}.md`;
        const path = freeName(wanted, (each) => taken.has(each) || proposer.read(each) !== null);
        const text = labelled(note.text.trim(), matching(guards, "flag", note));
        const changes = [{ path, text: `# ${title}\n\n${text}\n\nNoted on ${exchange.date}.\n` }];
        value.push({ origin: "capture", title: `Note: ${title}`, reason: REASON, evidence, changes });
        taken.add(path);
        known.push(note.text);
      }
      return { ok: true, value };
    },
  });
  const { judge } = helpersOf(runAgent, setting, agent);
  for (const draft of drafts) {
    const objections = await judge(scope, `${draft.changes[0]?.text}\n${draft.evidence}`);
    if (objections.length > 0) continue;
    const offered = await proposer.offer(scope, draft);
    if (!offered.ok) setting.tell({ type: "notice", text: `A note was not proposed. ${offered.problem}` });
  }
}

const REASON = 'It came up in a conversation, and is of a kind that "capture" names.';

/** A note needs a quote. The evidence names the speaker, since an assistant's own words prove less than a person's. */
function evidenceOf(quote: string, { prompt, reply }: CapturedTurn): string | undefined {
  for (const [speaker, said] of Object.entries({ "The person": prompt, "The assistant": reply })) {
    const found = quoteFinder(plainDocument(said))(quote);
    if (found.ok) return `${speaker} said: "${found.value.text}"`;
  }
  return undefined;
}
