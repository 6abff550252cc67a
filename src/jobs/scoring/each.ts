// `scoring: each`. Code asks about one criterion at a time, and puts the answers together as the agent's reply. So the
// loop checks that reply, and sends it back, like any other.
import { Asker, type Opening } from "../../agent/question.ts";
import type { Respond } from "../../agent/respond.ts";
import type { Citing } from "../../checks/citing.ts";
import { notesSchema, scoreGuide, scoreSchema } from "../../checks/scorecard.ts";
import type { Document } from "../../documents/document.ts";
import type { Criterion, Rubric } from "../../harness/harness.ts";
import type { Scope } from "../../journal/scope.ts";
import { candidateFinder } from "./candidates.ts";
import { recordLevels } from "./levels.ts";
import type { Method } from "./method.ts";
import { hasShortForm, type Impression, type Judged, judgeEvidence, readWhole } from "./short.ts";
import * as words from "./words.ts";

/** A scorecard as a model writes it. */
export interface Draft {
  scores: Record<string, unknown>;
  notes?: unknown;
}

export interface Scoring {
  rubric: Rubric;
  method: Method;
  citing: Citing;
  document: Document;
  /** What a review or a person sent back, with the draft that they saw. */
  sentBack?: { findings: string[]; draft: Draft | undefined };
}

export function scoreEach(scoring: Scoring): Respond {
  let draft = scoring.sentBack?.draft;
  return async (scope, dialogue) => {
    const last = dialogue.transcript.request.messages.slice(1).at(-1);
    const objections = last?.role === "user" ? last.text.split("\n") : (scoring.sentBack?.findings ?? []);
    const asker = new Asker(dialogue);
    const made = await scope.child("criteria", async (inner) => ({
      draft: await revise(inner, asker, scoring, draft, objections),
      model: asker.model,
    }));
    draft = made.draft;
    return { reply: { role: "assistant", model: made.model, text: JSON.stringify(draft), calls: [] } };
  };
}

/** Objections that name criteria have only those asked again. If they name none, they may concern any. */
async function revise(
  scope: Scope,
  asker: Asker,
  { rubric, method, citing, document }: Scoring,
  earlier: Draft | undefined,
  objections: string[],
): Promise<Draft> {
  const named = rubric.criteria.filter((criterion) => objections.some((text) => names(text, criterion)));
  const open = earlier && named.length > 0 ? named : rubric.criteria;
  const text = [asker.task.text, objections.length > 0 && words.objections(objections)]
    .filter(Boolean)
    .join("\n\n");
  const opening: Opening = { ...asker.task, text };

  const judged = new Map<string, Judged>();
  const impressions = new Map<Criterion, Impression>();
  const findCandidates = method.kind === "short" && candidateFinder(document);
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
    judged.set(id, {
      answer: await scope.child(id, (inner) => asker.json(inner, opening, question, schema)),
    });
  }
  const notes =
    Object.keys(rubric.notes).length > 0
      ? await scope.child("(notes)", (inner) =>
          asker.json(inner, opening, words.writeNotes(rubric.notes), notesSchema(rubric)),
        )
      : undefined;
  // These come last because they do not show the item, and so would push it out of a server's cache.
  for (const [criterion, impression] of impressions)
    judged.set(
      criterion.id,
      await scope.child(criterion.id, (inner) => judgeEvidence(inner, asker, criterion, impression)),
    );

  await recordLevels(
    scope,
    [...judged].map(([id, { probabilities }]) => [id, probabilities]),
  );
  const scores = Object.fromEntries([...judged].map(([id, { answer }]) => [id, answer]));
  return { scores: { ...earlier?.scores, ...scores }, notes };
}

function names(objection: string, { id, title }: Criterion): boolean {
  const text = objection.toLowerCase();
  return text.includes(id) || text.includes(title.toLowerCase());
}
