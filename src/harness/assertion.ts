// An `assert` is a Liquid expression with brackets and exact decimals. This file checks one, and works one out.

import type { Liquid } from "liquidjs";
import { joined, NAME } from "./conditions.ts";
import { type Problems, suggest } from "./problems.ts";
import { ELEMENT, type Template, unknownPart, type Variables } from "./templates.ts";

const TEXTS = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
/** These filters take the name of a field of the list's records. */
const BY_FIELD = /([\p{L}\p{N}_.-]+)\s*\|\s*(?:sum|map|where|reject|sort|find|has)\s*:\s*["']([^"']+)["']/gu;

const SHAPE_ADVICE = `It is values joined by ==, !=, <, <=, >, >=, contains, and, or. Put a value with a filter in brackets, as in (answer.lines | sum: "amount") == answer.total.`;

let engine: Promise<Liquid> | undefined;

function assertingEngine(): Promise<Liquid> {
  engine ??= import("./exact-liquid.ts").then(({ exactLiquid }) => exactLiquid());
  return engine;
}

/** Returns whether the expression holds, or undefined if a value that it needs is empty. Throws if it cannot be worked out. */
export async function workOut({ text }: Template, variables: object): Promise<boolean | undefined> {
  const { truthOf } = await import("./exact-liquid.ts");
  try {
    return truthOf(await (await assertingEngine()).evalValue(text, variables));
  } catch (error) {
    throw new Error(`${withoutPlace(error)}.`);
  }
}

/** Liquid ends a message with a line and a column, which count within the expression and not within its file. */
function withoutPlace(error: unknown): string {
  return (error as Error).message.replace(/, line:.*/s, "");
}

export async function checkAssertion(
  expression: Template,
  known: Variables,
  problems: Problems,
  key = "assert",
): Promise<void> {
  try {
    for (const path of await pathsIn(expression)) {
      const fault = unknownPart(path, known);
      if (fault) problems.error(expression, fault);
    }
  } catch (error) {
    return problems.error(expression, `This "${key}" is not valid: ${withoutPlace(error)}. ${SHAPE_ADVICE}`);
  }
  for (const [, list = "", field = ""] of expression.text.matchAll(BY_FIELD)) {
    const shape = list
      .split(".")
      .reduce<Variables | true | undefined>((level, name) => (level === true ? level : level?.[name]), known);
    const fields = shape !== true && shape?.[ELEMENT];
    if (fields && fields !== true && !Object.hasOwn(fields, field))
      problems.error(
        expression,
        `The records of ${list} have no "${field}". ${suggest(field, Object.keys(fields))}`,
      );
  }
}

/** Returns the path of each variable in the expression. Throws if the expression is not well formed. */
export async function pathsIn({ text }: Template): Promise<unknown[][]> {
  refuseLoose(text);
  const liquid = await assertingEngine();
  // Liquid itself looks for a filter in brackets only when it comes to apply it.
  for (const [, name = ""] of text.replace(TEXTS, "x").matchAll(/\|\s*(\w+)/g))
    if (!liquid.filters[name]) throw new Error(`there is no filter "${name}"`);
  const { globals } = liquid.analyzeSync(liquid.parse(`{{ ${text} }}`));
  return Object.values(globals).flatMap((uses) => uses.map(({ segments }) => segments));
}

/** Liquid reads as far as it understands and drops the rest, so `a = 1` and `a + b == c` would both mean `a`. */
function refuseLoose(text: string): void {
  const filtered = String.raw`${NAME}(?:\s*\|\s*\w+(?:\s*:\s*${NAME}(?:\s*,\s*${NAME})*)?)+`;
  const inner = new RegExp(String.raw`\(\s*(?:${joined(NAME)}|${filtered})\s*\)|\[\s*${NAME}\s*\]`, "gu");
  // Each text, and each pair of brackets that is well formed, is replaced by a name, from the inside out.
  let rest = text.replace(TEXTS, "x").trim();
  for (let before = ""; before !== rest; ) [before, rest] = [rest, rest.replace(inner, "x")];
  if (!new RegExp(`^${joined(NAME)}$`, "u").test(rest)) throw new Error("a part of it would be ignored");
}
