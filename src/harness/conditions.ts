// What makes a `when` stricter than Liquid, which would skip a stage without a word. An `assert` has other operators, in
// exact-liquid.ts: there a comparison with nil is unknown, while here `nil == 1` is false, as harnesses of 0.1.0 expect.
import type { Operators } from "liquidjs";

export const COMPARISONS = ["==", "!=", "<", "<=", ">", ">="];

const WORD = String.raw`[\p{L}\p{N}_.?-]*`;

/** Matches a number, a keyword such as nil, or a variable's path without an index. */
export const NAME = String.raw`-?[\p{L}\p{N}_]${WORD}`;

/** Returns the pattern of an expression in which operators join such values. A `when` and an `assert` share it. */
export function joined(value: string): string {
  const operand = String.raw`(?:not\s+)?(?:${value})`;
  return String.raw`${operand}(?:(?:\s*(?:[=!]=|[<>]=?)\s*|\s+(?:and|or|contains)\s+)${operand})*`;
}

const CONDITION = new RegExp(`^${joined(String.raw`"[^"]*"|'[^']*'|${NAME}(?:\[[^\]]+\]${WORD})*`)}$`, "u");

/** Liquid reads as far as it understands and drops the rest, so `a = 1` would mean `a`. */
export function conditionFault(text: string): string | undefined {
  if (CONDITION.test(text.trim())) return undefined;
  return '"when" is a bare expression, such as stages.score.total >= 8: values joined by ==, !=, <, <=, >, >=, contains, and, or. Rewrite it so.';
}

/** With `allowsNil`, nil is neither less nor more than anything. Without it, to ask is an error. */
export function strictOperators(
  operators: Operators,
  toValue: (value: unknown) => unknown,
  allowsNil: boolean,
): Operators {
  const typeOf = (value: unknown): string => (value === null || value === undefined ? "nil" : typeof value);
  const strict = COMPARISONS.map((name) => [
    name,
    (left: unknown, right: unknown, context: never) => {
      const [a, b] = [toValue(left), toValue(right)];
      if (allowsNil && [a, b].map(typeOf).includes("nil"))
        return !/[<>]/.test(name) && operators[name]?.(left ?? null, right ?? null, context);
      // nil, empty and blank are objects of Liquid's own, which may be compared with anything.
      const isOpen =
        name.endsWith("=") && !/[<>]/.test(name) && (a !== left || b !== right || a === null || b === null);
      if (typeOf(a) !== typeOf(b) && !isOpen) {
        throw new Error(
          `It compares the ${typeOf(a)} ${JSON.stringify(a)} with the ${typeOf(b)} ${JSON.stringify(b)}`,
        );
      }
      return operators[name]?.(left, right, context);
    },
  ]);
  return { ...operators, ...Object.fromEntries(strict) };
}
