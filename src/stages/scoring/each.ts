// With `scoring: each`, code asks about one criterion at a time and puts the answers together as the agent's reply. The
// loop then checks that reply, and sends it back if need be, like any other.
import { type Asker, answerByQuestions } from "../../agent/question.ts";
import type { Respond } from "../../agent/respond.ts";
import type { Citing } from "../../checks/citing.ts";
import { notesSchema, scoreGuide, scoreSchema } from "../../checks/scorecard.ts";
import { isMap } from "../../documents/json.ts";
import type { Criterion, Rubric } from "../../harness/harness.ts";
import type { Scope } from "../../journal/scope.ts";
import { matching } from "../../tools/guards.ts";
import { candidateFinder, type FindCandidates } from "./candidates.ts";
import { recordLevels } from "./levels.ts";
import type { Method } from "./method.ts";
import { hasShortForm, type Impression, type Judged, judgeEvidence, readWhole } from "./short.ts";
import * as words from "./words.ts";

/** A scorecard as a model writes it. */
export interface DraftScorecard {
  scores: Record<string, unknown>;
  notes?: unknown;
}

export interface Scoring {
  rubric: Rubric;
  method: Method;
  citing: Citing;
  /** The text that the model is shown, without marks or numbers. */
  text: string;
  /** The findings that a review or a person sent back, with the draft that they saw. */
  sentBack?: { findings: string[]; draft: DraftScorecard | undefined };
}

export function scoreEach(scoring: Scoring): Respond {
  let draft = scoring.sentBack?.draft;
  return async (scope, dialogue, refusals) => {
    const objections = refusals.length > 0 ? refusals : (scoring.sentBack?.findings ?? []);
    const isAllowed = (sentence: string): boolean =>
      matching(dialogue.speaker.guards, "avoid", sentence).length === 0;
    const findCandidates =
      scoring.method.kind === "short"
        ? candidateFinder(scoring.text, scoring.citing.find, isAllowed)
        : undefined;
    const { answer, reply } = await answerByQuestions(scope, dialogue, "criteria", (inner, asker) =>
      revise(inner, asker, { ...scoring, findCandidates }, draft, objections),
    );
    draft = answer;
    // The scorecard's check treats missing notes as empty, so a red flag in a truncated reply would be lost.
    const lacksNotes = hasNotes(scoring.rubric) && !isMap(answer.notes);
    return { reply, fault: lacksNotes ? words.NOTES_UNREAD : undefined };
  };
}

async function revise(
  scope: Scope,
  asker: Asker,
  { rubric, citing, findCandidates }: Scoring & { findCandidates: FindCandidates | undefined },
  earlier: DraftScorecard | undefined,
  objections: string[],
): Promise<DraftScorecard> {
  const disputed = objectedTo(rubric, objections);
  const open = rubric.criteria.filter(
    (criterion) => !earlier?.scores[criterion.id] || disputed.includes(criterion),
  );
  const opening = { ...asker.task, text: words.withObjections(asker.task.text, objections) };

  const judged = new Map<string, Judged>();
  const impressions = new Map<Criterion, Impression>();
  for (const criterion of open) {
    const { id } = criterion;
    if (findCandidates && hasShortForm(criterion)) {
      impressions.set(
        criterion,
        await scope.child(id, (inner) => readWhole(inner, asker, opening, criterion, findCandidates)),
      );
      continue;
    }
    const [question, schema] = [
      words.scoreOne(criterion, scoreGuide(citing)),
      scoreSchema(criterion, citing),
    ];
    const weighs = { [id]: { path: ["score"], options: criterion.levels.map(String) } };
    judged.set(id, {
      answer: await scope.child(id, (inner) => asker.json(inner, opening, question, schema, weighs)),
    });
  }
  const notes = hasNotes(rubric)
    ? await scope.child("(notes)", (inner) =>
        asker.json(inner, opening, words.writeNotes(rubric.notes), notesSchema(rubric)),
      )
    : undefined;
  // These questions come last because they do not show the item, and so would push it out of a server's cache.
  for (const [criterion, impression] of impressions)
    judged.set(
      criterion.id,
      await scope.child(criterion.id, (inner) =>
        judgeEvidence(inner, asker, criterion, impression, rubric.corrections?.[asker.model]?.[criterion.id]),
      ),
    );

  await recordLevels(
    scope,
    [...judged].map(([id, { probabilities }]) => [id, probabilities]),
  );
  const scores = Object.fromEntries([...judged].map(([id, { answer }]) => [id, answer]));
  return { scores: { ...earlier?.scores, ...scores }, notes: withoutBlanks(notes) };
}

function hasNotes({ notes }: Rubric): boolean {
  return Object.keys(notes).length > 0;
}

/** Removes the "None" that a small model writes into a list that it should leave empty. */
function withoutBlanks(notes: unknown): unknown {
  if (!isMap(notes)) return notes;
  const isBlank = (note: unknown): boolean =>
    typeof note === "string" && /^\s*(none|n\/a|…)\.?\s*$/i.test(note);
  return Object.fromEntries(
    Object.entries(notes).map(([name, list]) => [
      name,
      Array.isArray(list) ? list.filter((note) => !isBlank(note)) : list,
    ]),
  );
}

/** Returns the criteria that the objections name. An objection that names no criterion or note concerns them all. */
function objectedTo({ criteria, notes }: Rubric, objections: string[]): Criterion[] {
  const spaced = (text: string): string =>
    ` ${text
      .toLowerCase()
      .replace(/['’]/g, "")
      .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
      .trim()} `;
  const names = (objection: string, name: string): boolean => spaced(objection).includes(spaced(name));
  const known = [...criteria.map(({ id }) => id), ...Object.keys(notes)];
  const isVague = (objection: string): boolean =>
    objection !== words.NOTES_UNREAD && !known.some((name) => names(objection, name));
  return objections.some(isVague)
    ? criteria
    : criteria.filter(({ id }) => objections.some((text) => names(text, id)));
}
