// Liquid as an `assert` has it. Sums are done in decimals, so 0.1 + 0.2 is 0.3, and a table's rows can be looked up.

import Big from "big.js";
import { Drop, defaultOperators, Liquid, type Operators, toValue } from "liquidjs";
import { isPlainNumber } from "../documents/values/cells.ts";
import { COMPARISONS } from "./conditions.ts";

/** A table's cell that says a number. It is that number, unless it is compared with a text. */
export class Cell extends Drop {
  readonly text: string;
  readonly #number: number;

  constructor(text: string, number: number) {
    super();
    this.text = text;
    this.#number = number;
  }

  override valueOf(): number {
    return this.#number;
  }
}

/**
 * A row that the table does not have, or a comparison with an empty value. Whatever is worked out from it is as unknown,
 * so `not` does not make it true.
 */
class Absent extends Drop {
  override liquidMethodMissing(): Absent {
    return this;
  }

  override valueOf(): undefined {
    return undefined;
  }
}

/** `find` gives a key's row, or undefined. It is told whether the row is needed, or is only asked after. */
export class Lookup extends Drop {
  readonly #find: (key: string, isNeeded: boolean) => Record<string, unknown> | undefined;

  constructor(find: (key: string, isNeeded: boolean) => Record<string, unknown> | undefined) {
    super();
    this.#find = find;
  }

  override liquidMethodMissing(key: unknown): unknown {
    return this.#find(String(key ?? ""), true) ?? new Absent();
  }

  static has(table: Lookup, key: unknown): boolean {
    return table.#find(String(key instanceof Cell ? key.text : (key ?? "")), false) !== undefined;
  }
}

export function exactLiquid(): Liquid {
  const engine = new Liquid({
    strictFilters: true,
    groupedExpressions: true,
    locale: "en-US",
    operators: operators(),
  });
  const exact = (name: string, work: (value: Big, by: Big) => Big | undefined): void =>
    engine.registerFilter(
      name,
      (value: unknown, by: unknown) => work(decimalOf(value), decimalOf(by))?.toNumber() ?? new Absent(),
    );
  exact("plus", (value, by) => value.plus(by));
  exact("minus", (value, by) => value.minus(by));
  exact("times", (value, by) => value.times(by));
  exact("divided_by", (value, by) => (by.eq(0) ? undefined : value.div(by)));
  exact("round", (value, places) => value.round(places.toNumber(), Big.roundHalfUp));
  engine.registerFilter("sum", (list: unknown, field?: string) =>
    [list ?? []]
      .flat()
      .map((element) => (field === undefined ? element : (element as Record<string, unknown>)?.[field]))
      .reduce((sum: Big, value) => sum.plus(decimalOf(value)), new Big(0))
      .toNumber(),
  );
  for (const [name, filter] of Object.entries(engine.filters)) {
    if (typeof filter !== "function" || name === "default") continue;
    engine.registerFilter(name, function (value: unknown, ...others: unknown[]) {
      return [value, ...others].some(isMissing) ? new Absent() : filter.call(this, value, ...others);
    });
  }
  return engine;
}

function isMissing(value: unknown): boolean {
  return value instanceof Absent;
}

/** As in Liquid, nil counts as 0. Unlike there, a text that is no number is an error, and not 0. */
function decimalOf(value: unknown): Big {
  const own = toValue(value) ?? 0;
  if (typeof own !== "number" && !isPlainNumber(String(own)))
    throw new Error(`It calculates with ${JSON.stringify(own)}, which is not a plain number`);
  return new Big(own);
}

function operators(): Operators {
  type Operator = (left: unknown, right: unknown, context: never) => unknown;
  const usual = defaultOperators as Record<string, Operator>;
  const comparing =
    (name: string): Operator =>
    (left, right, context) => {
      const plain = (own: unknown, other: unknown): unknown =>
        own instanceof Cell ? (typeof other === "string" ? own.text : own.valueOf()) : own;
      const [a, b] = [plain(left, right), plain(right, left)];
      // nil, empty and blank are objects of Liquid's own, and are the only things that an absent row may equal.
      const isKeyword = [a, b].some((one) => one instanceof Drop && !isMissing(one));
      if (isKeyword) return usual[name]?.(isMissing(a) ? null : a, isMissing(b) ? null : b, context);
      if (
        [a, b].some(
          (one) =>
            isMissing(one) || one === null || one === undefined || (one === "" && typeof a !== typeof b),
        )
      )
        return new Absent();
      if (typeof a !== typeof b)
        throw new Error(
          `It compares the ${typeof a} ${JSON.stringify(a)} with the ${typeof b} ${JSON.stringify(b)}. If that is a table's cell, it is no number or has two meanings. Write it as a plain number such as 1234.50`,
        );
      return usual[name]?.(a, b, context);
    };
  const contains: Operator = (left, right, context) =>
    isMissing(left)
      ? left
      : left instanceof Lookup
        ? Lookup.has(left, right)
        : usual.contains?.(left instanceof Cell ? left.text : left, right, context);
  const comparisons = COMPARISONS.map((name) => [name, comparing(name)]);
  const joining =
    (decisive: boolean): Operator =>
    (left, right) => {
      const known = [left, right].filter((one) => !isMissing(one)).map(isTrue);
      return known.includes(decisive) ? decisive : known.length === 2 ? !decisive : new Absent();
    };
  const not = (value: unknown): unknown => (isMissing(value) ? value : !isTrue(value));
  return {
    ...usual,
    ...Object.fromEntries(comparisons),
    contains,
    not,
    and: joining(false),
    or: joining(true),
  };
}

/** As in Liquid, all is true but false and nil. */
function isTrue(value: unknown): boolean {
  return (toValue(value) ?? false) !== false;
}

/** Returns undefined for a value that is unknown. */
export function truthOf(value: unknown): boolean | undefined {
  return isMissing(value) || value === undefined ? undefined : isTrue(value);
}
