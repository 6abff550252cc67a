// A small model scores by short questions, none of which asks it to find, judge and write at once.
import type { Asker, Opening, Picked } from "../../agent/question.ts";
import type { Correction, Criterion } from "../../harness/harness.ts";
import type { Scope } from "../../journal/scope.ts";
import type { FindCandidates } from "./candidates.ts";
import { corrected } from "./corrections.ts";
import { weigh } from "./weigh.ts";
import * as words from "./words.ts";

/** One criterion's part of a scorecard. */
export interface Judged {
  /** The score as a model would have written it. It is undefined if a question got no answer. */
  answer: unknown;
  /** The probability of each level, if the model gave probabilities. */
  probabilities?: Record<string, number>;
}

/** The level that the model chose after reading the whole item, and the sentences that may be evidence. */
export interface Impression {
  letter: Picked | undefined;
  candidates: string[];
}

/** `level` is an index into the criterion's levels, where 0 is the lowest. */
type Decision = { level: number; weights?: number[] } | undefined;

export function hasShortForm({ levels }: Criterion): boolean {
  return levels.length <= words.LETTERS.length;
}

export async function readWhole(
  scope: Scope,
  asker: Asker,
  opening: Opening,
  criterion: Criterion,
  findCandidates: FindCandidates,
): Promise<Impression> {
  const letter = await asker.pick(scope, opening, words.whichLevel(criterion), lettersOf(criterion));
  const candidates = await findCandidates(criterion, () =>
    asker.quote(scope, opening, words.whichSentence(criterion)),
  );
  return { letter, candidates };
}

/** The model sees only the candidate sentences and the criterion here, and not the whole item. */
export async function judgeEvidence(
  scope: Scope,
  asker: Asker,
  criterion: Criterion,
  { letter, candidates }: Impression,
  correction: Correction | undefined,
): Promise<Judged> {
  const { levels, wording } = criterion;
  const askAbout =
    (sentences: string[]): AskAlone =>
    (question, options) =>
      asker.pick(
        scope,
        { system: words.GO_BY_THE_TEXT, text: words.passages(sentences), isAside: true },
        question,
        options,
      );
  const pick = askAbout(candidates);
  const decide = letter?.probabilities ? decideByProbabilities : decideByWords;
  const decision =
    letter &&
    (candidates.length > 0 ? await decide(criterion, letter, pick) : withoutEvidence(criterion, letter));
  if (!decision) return { answer: undefined };

  const { level, weights } = decision;
  const given = levels[level] as number;
  const shares =
    weights &&
    Object.fromEntries(weights.map((weight, index) => [levels[index], Number(weight.toPrecision(4))]));
  // The evidence is chosen for the level that will count once the rubric's correction has been applied.
  const counted = levels.indexOf(
    corrected(criterion, { given, shares, canRise: candidates.length > 0 }, correction).given,
  );
  const shown = counted > 0 ? counted : level;
  const quotes =
    shown > 0
      ? await bestShowing(words.doesItShow(criterion, wording.levels[shown] ?? ""), candidates, askAbout)
      : [];
  return { answer: { quotes, reason: wording.levels[level] ?? "", score: given }, probabilities: shares };
}

/** With no sentence to quote, only the lowest level can be given. */
function withoutEvidence(criterion: Criterion, { probabilities }: Picked): Decision {
  const chosen = probabilities && lettersOf(criterion).map((own) => probabilities[own] ?? 0);
  return { level: 0, weights: chosen && weigh(chosen, chosen.slice(1).fill(0)) };
}

/** Asks the model a question that shows only the evidence, without the rest of the item. */
type AskAlone = (question: string, options: string[]) => Promise<Picked | undefined>;

async function decideByProbabilities(
  criterion: Criterion,
  letter: Picked,
  pick: AskAlone,
): Promise<Decision> {
  const shown: number[] = [];
  for (const level of criterion.wording.levels.slice(1)) {
    const check = await pick(words.doesItShow(criterion, level), [words.YES, words.NO]);
    if (!check?.probabilities) return decideByWords(criterion, letter, pick);
    shown.push(check.probabilities[words.YES] ?? 0);
  }
  const weights = weigh(
    lettersOf(criterion).map((own) => letter.probabilities?.[own] ?? 0),
    shown,
  );
  return { level: weights.indexOf(Math.max(...weights)), weights };
}

/** Without probabilities nothing can be weighed. The first level stands unless the evidence alone gets the lowest. */
async function decideByWords(criterion: Criterion, letter: Picked, pick: AskAlone): Promise<Decision> {
  const letters = lettersOf(criterion);
  const level = letters.indexOf(letter.word);
  if (level === 0) return { level };
  const second = await pick(words.whichLevelAlone(criterion), letters);
  return second && { level: second.word === letters[0] ? 0 : level };
}

/** Returns the sentence that on its own is likeliest to get a yes, or all the sentences that tie. */
async function bestShowing(
  question: string,
  sentences: string[],
  askAbout: (sentences: string[]) => AskAlone,
): Promise<string[]> {
  if (sentences.length === 1) return sentences;
  const odds: number[] = [];
  for (const sentence of sentences) {
    const picked = await askAbout([sentence])(question, [words.YES, words.NO]);
    odds.push(picked?.probabilities?.[words.YES] ?? Number(picked?.word === words.YES));
  }
  return sentences.filter((_, index) => odds[index] === Math.max(...odds));
}

function lettersOf({ levels }: Criterion): string[] {
  return words.LETTERS.slice(0, levels.length);
}
