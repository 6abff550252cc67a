// The task that a scorer is set, for a whole item, for one part of it, or for the passages gathered from its parts.
import type { Task } from "../../agent/task.ts";
import type { Citing } from "../../checks/citing.ts";
import type { Checking } from "../../checks/run-checks.ts";
import { asAnswered, describeRubric, type Scorecard, scorecardContract } from "../../checks/scorecard.ts";
import { partsOf } from "../../documents/parts.ts";
import type { Agent, Check, Rubric } from "../../harness/harness.ts";
import type { View } from "../long/passages.ts";
import { NO_PAGES, type Pages } from "../pages.ts";
import { joinParagraphs, materialOf, type Paragraph, standingOf } from "../stage-prompt.ts";
import * as words from "../words.ts";
import type { Work } from "../work.ts";
import { scoreEach } from "./each.ts";
import type { Method } from "./method.ts";

export interface Scorer {
  work: Work;
  agent: Agent;
  rubric: Rubric;
  method: Method;
  citing: Citing;
  /** The paragraphs that come before the item, and those that come after it. */
  instructions: Paragraph[];
  handedOn: Paragraph[];
  checks: Check[];
  checking: Checking;
  attempts: number | undefined;
  goesOnUnresolved: boolean;
  /** What a review or a person sent back. */
  returned: { previous?: unknown; findings: string[] } | undefined;
}

/** A part only gathers evidence, so it calls no tool, and is held to no check or finding that concerns the whole. */
export function scorerOfPart(scorer: Scorer): Scorer {
  return { ...scorer, agent: { ...scorer.agent, tools: [], checks: [] }, checks: [], returned: undefined };
}

/** Without a `view`, the model is shown the whole item. */
export function scoreTask(scorer: Scorer, view?: View, pages: Pages = NO_PAGES): Task {
  const { work, agent, rubric, method, checks, checking, attempts, returned } = scorer;
  const citing = { ...scorer.citing, find: (citation: unknown) => scorer.citing.find(citation, view?.spans) };
  const contract = scorecardContract(rubric, citing);
  const previous = returned?.previous as Scorecard | null | undefined;
  const prompt = [
    ...scorer.instructions,
    ...[...agent.checks, ...checks].filter(({ kind }) => kind !== "headings").map(words.checkedFor),
    ...materialOf(work, citing.show(view?.spans)),
    view?.note,
    pages.note,
    ...scorer.handedOn,
  ];
  const common = { attempts, checks, checking, temperature: 0, goesOnUnresolved: scorer.goesOnUnresolved };
  if (method.kind === "together") {
    const sentBack = returned && words.sentBack(previous && asAnswered(previous), returned.findings);
    return {
      ...common,
      agent,
      contract,
      standing: standingOf(work, describeRubric(rubric)),
      prompt: partsOf(joinParagraphs([...prompt, sentBack]), pages.pictures),
    };
  }
  const whole = work.item?.document.text ?? "";
  const text = view?.spans.map(({ from, to }) => whole.slice(from, to)).join("\n\n") ?? whole;
  const draft = previous ? asAnswered(previous, citing.field) : undefined;
  const sentBack = returned && { findings: returned.findings, draft };
  return {
    ...common,
    agent: { ...agent, tools: [] },
    contract: { ...contract, guide: "" },
    standing: standingOf(work, rubric.introduction),
    prompt: partsOf(joinParagraphs(prompt), pages.pictures),
    respond: scoreEach({ rubric, method, citing, text, sentBack }),
  };
}
