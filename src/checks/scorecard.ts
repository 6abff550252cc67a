// No quote, no score. The model gives levels and evidence; code finds the evidence and does the sums.
import type { Quote } from "../documents/document.ts";
import { isMap } from "../documents/json.ts";
import type { Cite, Criterion, Rubric } from "../harness/harness.ts";
import type { Citing } from "./citing.ts";
import { type Checked, type Contract, objectSchema, refused } from "./contract.ts";

export interface Score {
  title: string;
  score: number;
  reason: string;
  quotes: Quote[];
  /** The probability of this level, from the model's tokens or from votes. It is null where there are neither. */
  confidence: number | null;
}

export interface Scorecard {
  scores: Record<string, Score>;
  notes: Record<string, string[]>;
  total: number;
  verdict: string | null;
  /** The must-haves that it misses. */
  unmet: string[];
  /** The probability of this verdict, which follows from those of the criteria's levels. */
  confidence: number | null;
  /** Whether the confidence reaches the threshold that the job has learned. It is null in a job without `trust`. */
  sure: boolean | null;
}

/** Leaves out the weights and the bands, since a model that saw them could aim at a verdict. */
export function describeRubric({ introduction, criteria, notes }: Rubric): string {
  const parts = criteria.map(({ id, title, text }) => `## ${title} (${id})\n${text}`);
  const asked = Object.entries(notes).map(([name, text]) => `- ${name}: ${text}`);
  return [introduction, ...parts, asked.length > 0 ? `## Notes\n${asked.join("\n")}` : ""]
    .filter(Boolean)
    .join("\n\n");
}

/** A scorecard as its scorer gave it, without what code added. */
export function asAnswered(
  { scores, notes }: Scorecard,
  cite: Cite = "quotes",
): Pick<Scorecard, "notes"> & { scores: Record<string, object> } {
  const given = Object.entries(scores).map(([id, { quotes, reason, score }]) => [
    id,
    { [cite]: quotes.map(({ text, line }) => (cite === "lines" ? line : text)), reason, score },
  ]);
  return { scores: Object.fromEntries(given), notes };
}

/** Evidence and reason come before the score, so that the score follows from them. */
export function scoreSchema({ levels }: Criterion, citing: Citing): Record<string, unknown> {
  return objectSchema({
    [citing.field]: citing.schema,
    reason: { type: "string" },
    score: { type: levels.every(Number.isInteger) ? "integer" : "number", enum: levels },
  });
}

export function notesSchema({ notes }: Rubric): Record<string, unknown> {
  const lists = Object.keys(notes).map((name) => [name, { type: "array", items: { type: "string" } }]);
  return objectSchema(Object.fromEntries(lists));
}

const NEEDS_EVIDENCE =
  "A score above the lowest level needs evidence. Where there is none, give the lowest level and an empty list.";

function scoreShape({ field, example }: Citing): string {
  return `{"${field}": ${example}, "reason": "…", "score": <level>}`;
}

/** Returns the guide for a question about one criterion. */
export function scoreGuide(citing: Citing): string {
  return [`Reply with one JSON object alone: ${scoreShape(citing)}`, citing.rule, NEEDS_EVIDENCE].join("\n");
}

export function scorecardContract(rubric: Rubric, citing: Citing): Contract<Scorecard> {
  const notes = Object.keys(rubric.notes);
  const scores = rubric.criteria.map((criterion) => [criterion.id, scoreSchema(criterion, citing)]);
  const noteShapes =
    notes.length > 0 ? `, "notes": {${notes.map((name) => `"${name}": ["…"]`).join(", ")}}` : "";
  return {
    schema: objectSchema({
      scores: objectSchema(Object.fromEntries(scores)),
      ...(notes.length > 0 && { notes: notesSchema(rubric) }),
    }),
    guide: [
      `Your answer is one JSON object: {"scores": {"<criterion>": ${scoreShape(citing)}}${noteShapes}}`,
      `Score each criterion at one of its levels: ${rubric.criteria.map(({ id }) => id).join(", ")}.`,
      citing.rule,
      NEEDS_EVIDENCE,
    ].join("\n"),
    weighs: Object.fromEntries(
      rubric.criteria.map(({ id, levels }) => [
        id,
        { path: ["scores", id, "score"], options: levels.map(String) },
      ]),
    ),
    check: async (answer) => checkScorecard(answer, rubric, citing),
  };
}

function checkScorecard(answer: unknown, rubric: Rubric, citing: Citing): Checked<Scorecard> {
  if (!isMap(answer) || !isMap(answer.scores))
    return refused('The JSON needs "scores", an object with an entry for each criterion.');
  const scores: Scorecard["scores"] = {};
  const problems: string[] = [];
  for (const criterion of rubric.criteria) {
    const checked = checkScore(answer.scores[criterion.id], criterion, citing);
    if (!checked.ok) {
      problems.push(...checked.problems.map((problem) => `${criterion.id}: ${problem}`));
      continue;
    }
    scores[criterion.id] = checked.value;
  }
  const notes: Scorecard["notes"] = {};
  const asked = Object.keys(rubric.notes);
  // A red flag under a misspelt name would be lost.
  for (const [name, texts] of Object.entries(isMap(answer.notes) && asked.length > 0 ? answer.notes : {})) {
    if (!asked.includes(name) && listOf(texts).length > 0)
      problems.push(`"notes" has no "${name}". It has: ${asked.join(", ")}.`);
  }
  for (const name of asked) {
    const given = listOf(isMap(answer.notes) ? answer.notes[name] : answer.notes);
    const texts = given.filter((note) => typeof note === "string");
    if (texts.length < given.length) problems.push(`notes.${name} must be a list of texts.`);
    notes[name] = texts.map((note) => note.trim()).filter(Boolean);
  }
  return problems.length > 0 ? { ok: false, problems } : { ok: true, value: totalled(rubric, scores, notes) };
}

/** Adds what follows from a score for each criterion. */
export function totalled(
  { criteria, verdicts }: Rubric,
  scores: Scorecard["scores"],
  notes: Scorecard["notes"],
): Scorecard {
  const scoreOf = (id: string): number => scores[id]?.score ?? Number.NaN;
  const sum = criteria.reduce((before, { id, weight }) => before + weight * scoreOf(id), 0);
  // Weights such as 0.1 leave a rounding error, which could put a total just under its band.
  const total = Number(sum.toFixed(9));
  const unmet = criteria.flatMap(({ id, must }) => (must !== undefined && scoreOf(id) < must ? id : []));
  const verdict = verdictFor(verdicts, unmet.length > 0 ? Number.NEGATIVE_INFINITY : total);
  return { scores, notes, total, verdict, unmet, confidence: null, sure: null };
}

/** A total below all bands gets the lowest verdict. */
export function verdictFor(verdicts: Rubric["verdicts"], total: number): string | null {
  return (verdicts.find(({ from }) => total >= from) ?? verdicts.at(-1))?.name ?? null;
}

function checkScore(given: unknown, { title, levels }: Criterion, citing: Citing): Checked<Score> {
  if (!isMap(given)) return refused(`It is missing. Give its "${citing.field}", "reason" and "score".`);
  const score = levels.find((level) => level === given.score || String(level) === given.score);
  if (score === undefined)
    return refused(`The score must be one of ${levels.join(", ")}, not ${JSON.stringify(given.score)}.`);
  const quotes = new Map<string, Quote>();
  const unfound: string[] = [];
  for (const citation of listOf(given[citing.field] ?? given.quotes)) {
    const found = citing.find(citation);
    if (found.ok) quotes.set(`${found.value.line} ${found.value.text}`, found.value);
    else unfound.push(`${JSON.stringify(citation).slice(0, 200)} is refused. ${found.problem}`);
  }
  // The lowest level claims nothing, so there a bad citation is only dropped. Above it, the
  // reason may rest on an invented quote even if a real one stands beside it.
  if (score !== levels[0] && (quotes.size === 0 || (citing.canInvent && unfound.length > 0))) {
    const remedy = `A score of ${score} needs evidence in "${citing.field}". Without any, give ${levels[0]}.`;
    return { ok: false, problems: quotes.size === 0 ? [...unfound, remedy] : unfound };
  }
  const reason = typeof given.reason === "string" ? given.reason.trim() : "";
  return { ok: true, value: { title, score, reason, quotes: [...quotes.values()], confidence: null } };
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
}
