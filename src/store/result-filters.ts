// The conditions by which a listing of results leaves rows out.
import { hasCell, not, type Test } from "./result-order.ts";
import { IS_SHOWN, NO_TOTAL } from "./results.ts";
import type { Status } from "./runs.ts";

const STATUS = "CASE WHEN done_in > 0 THEN 'done' ELSE (SELECT status FROM runs WHERE id = run) END";

const holding = (part: string): string => `%${part.replace(/[!%_]/g, "!$&")}%`;

/** An empty verdict finds the rows that show none. */
export function hasVerdict(verdict: string): Test {
  return verdict === "" ? not([`verdict > '' AND ${IS_SHOWN}`]) : [`verdict = ? AND ${IS_SHOWN}`, verdict];
}

/** An empty decision finds the rows that nobody has decided. */
export const hasDecision = (decision: string): Test => ["decision = ?", decision];

export const hasStatus = (status: Status): Test => [`${STATUS} = ?`, status];

export function hasTotalWithin(least = NO_TOTAL / 2, most = -NO_TOTAL): Test {
  return [`total BETWEEN ? AND ? AND ${IS_SHOWN}`, least, most];
}

export const hasNoCell = (name: string): Test => not(hasCell(name));

export function hasCellWithin(name: string, least: string, most: string): Test {
  return hasCell(name, ["own.place BETWEEN ? AND ?", least, most]);
}

export function hasCellHolding(name: string, part: string): Test {
  return hasCell(name, ["own.text LIKE ? ESCAPE '!'", holding(part)]);
}

/** Holds if `part` is in the item's name, or `words` is among its words. A part with a slash is looked for in the whole key. */
export function mentions(part: string, words: string): Test {
  const name = part.includes("/") ? "results.folded" : "own.name";
  return [
    `EXISTS (SELECT 1 FROM words own WHERE own.origin = results.origin
      AND (${name} LIKE ? ESCAPE '!' OR own.words LIKE ? ESCAPE '!'))`,
    ...[holding(part), holding(words)],
  ];
}

/** `thresholds` are by judge. A result that is withheld, or is not done, is neither sure nor unsure. */
export function isSure(thresholds: [judge: string, threshold: number][], wanted: boolean): Test {
  const reached =
    thresholds.map(() => "(judge = ? AND COALESCE(confidence, -1) >= ?)").join(" OR ") || "FALSE";
  return [`done_in > 0 AND ${IS_SHOWN} AND ${wanted ? "" : "NOT"} (${reached})`, ...thresholds.flat()];
}
