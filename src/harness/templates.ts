// Liquid, set up in one way for checking and for rendering.

import type { Liquid, Template as Parsed } from "liquidjs";
import { conditionFault, strictOperators } from "./conditions.ts";
import { type At, type Problems, suggest } from "./problems.ts";

/** The variables that a template may use. `true` stands for a value whose parts are not known beforehand. */
export type Variables = { [name: string]: Variables | true };

/** In `Variables`, this key holds the shape of each element of a list. */
export const ELEMENT = "0";

/** Turns each printed value into text that is safe where it goes. */
export type Escape = (text: string) => string;

/** Liquid, with the place of its first line. */
export interface Template extends At {
  text: string;
}

export class TemplateError extends Error {}

const engines = new Map<Dialect, Promise<Liquid>>();
const parsed = new WeakMap<Template, Parsed[]>();
const ESCAPE = "pitwall:escape";

/** In a `condition`, unlike types do not compare. A `filter` is a condition in which any value may be missing. */
type Dialect = "text" | "condition" | "filter";

function liquid(dialect: Dialect = "text"): Promise<Liquid> {
  const engine = engines.get(dialect) ?? newEngine(dialect);
  engines.set(dialect, engine);
  return engine;
}

async function newEngine(dialect: Dialect): Promise<Liquid> {
  const { Liquid, toValue, defaultOperators } = await import("./liquid.ts");
  const engine = new Liquid({
    strictVariables: dialect !== "filter",
    strictFilters: true,
    // So that `if` and `default` can ask whether an optional field is there. `check` still finds a misspelt name.
    lenientIf: true,
    // Naming a locale saves loading Intl to ask for one.
    locale: "en-US",
    operators:
      dialect === "text"
        ? defaultOperators
        : strictOperators(defaultOperators, toValue, dialect === "filter"),
    outputEscape(this: { context: { globals: object } }, value: unknown) {
      return (this.context.globals as Record<string, Escape>)[ESCAPE]?.(print(toValue(value))) ?? "";
    },
  });
  // The first three read files, and the others print without escaping.
  for (const tag of ["include", "render", "layout", "echo", "cycle"]) delete engine.tags[tag];
  return engine;
}

export function print(value: unknown): string {
  if (value === null || value === undefined) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

function isLiquid(template: Template): boolean {
  return /\{[{%]/.test(template.text);
}

async function parse(template: Template): Promise<Parsed[]> {
  const parts = parsed.get(template) ?? (await liquid()).parse(template.text);
  parsed.set(template, parts);
  return parts;
}

/** Throws a `TemplateError`, with file and line, for an undefined variable. */
export async function render(
  template: Template,
  variables: object,
  escapeText: Escape = String,
): Promise<string> {
  if (!isLiquid(template)) return template.text;
  try {
    return await (await liquid()).render(await parse(template), variables, {
      globals: { [ESCAPE]: escapeText },
    });
  } catch (error) {
    const { at, message } = locate(template, error);
    throw new TemplateError(`${at.file}:${at.line}: ${message}. Correct the template.`);
  }
}

/** Like `render`, but a template that is only `{{ x }}` gives x with its type. */
export async function evaluate(template: Template, variables: object): Promise<unknown> {
  const expression = /^\s*\{\{-?((?:(?!\}\}).)*?)-?\}\}\s*$/s.exec(template.text)?.[1];
  if (expression === undefined) return render(template, variables);
  return JSON.parse((await render({ ...template, text: `{{ ${expression} | json }}` }, variables)) || "null");
}

/** `evaluate` for each text in a value. */
export async function evaluateAll(value: unknown, at: At, variables: object): Promise<unknown> {
  if (typeof value === "string") return evaluate({ ...at, text: value }, variables);
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(
    async ([key, part]) => [key, await evaluateAll(part, at, variables)] as const,
  );
  const filled = await Promise.all(entries);
  return Array.isArray(value) ? filled.map(([, part]) => part) : Object.fromEntries(filled);
}

export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** Says whether a bare expression holds. As in Liquid, everything is true except false and nil. */
export async function holds(
  condition: Template,
  variables: object,
  dialect: Exclude<Dialect, "text"> = "condition",
): Promise<boolean> {
  try {
    const value = await (await liquid(dialect)).evalValue(condition.text, variables);
    return value !== false && value !== null && value !== undefined;
  } catch (error) {
    throw new TemplateError(
      `${condition.file}:${condition.line}: ${locate(condition, error).message}. Correct "when".`,
    );
  }
}

export async function checkCondition(
  condition: Template,
  known: Variables,
  problems: Problems,
): Promise<void> {
  const fault = conditionFault(condition.text);
  if (fault) problems.error(condition, fault);
  else await checkTemplate({ ...condition, text: `{{ ${condition.text} }}` }, known, problems);
}

/**
 * Reports bad syntax and unknown variables, and gives the names of those that the template uses. `locals` are
 * those that the template sets itself, where their parts are known.
 */
export async function checkTemplate(
  template: Template,
  known: Variables,
  problems: Problems,
  locals: Variables = {},
): Promise<string[]> {
  if (!isLiquid(template)) return [];
  try {
    const { globals, variables } = (await liquid()).analyzeSync(await parse(template));
    const own = Object.keys(locals).flatMap((name) => (name in globals ? [] : (variables[name] ?? [])));
    const isOwn = new Set(own);
    for (const use of [...Object.values(globals).flat(), ...own]) {
      const { segments, location } = use;
      const fault = unknownPart(segments, isOwn.has(use) ? locals : known);
      if (fault) problems.error({ file: template.file, line: template.line + location.row - 1 }, fault);
    }
    return Object.keys(globals);
  } catch (error) {
    const { at, message } = locate(template, error);
    problems.error(
      at,
      `This is not a valid template: ${message}. To keep {{ as text, put it in {% raw %}…{% endraw %}.`,
    );
    return Object.keys(known);
  }
}

export function unknownPart(segments: unknown[], known: Variables): string | undefined {
  let level: Variables | true = known;
  for (const [index, written] of segments.entries()) {
    const segment: unknown =
      level !== true && ELEMENT in level && !/^\p{L}/u.test(typeof written === "string" ? written : "")
        ? ELEMENT
        : written;
    if (level === true || typeof segment !== "string" || (index > 0 && segment === "size")) return undefined;
    if (!Object.hasOwn(level, segment)) {
      return `Unknown variable "${segments.slice(0, index + 1).join(".")}". ${suggest(segment, Object.keys(level))}`;
    }
    level = level[segment] ?? true;
  }
  return undefined;
}

function locate(template: Template, error: unknown): { at: At; message: string } {
  const [, message = String(error), row = "1"] =
    /^(.*?)(?:, line:(\d+), col:\d+)?$/s.exec((error as Error).message) ?? [];
  return { at: { file: template.file, line: template.line + Number(row) - 1 }, message };
}
