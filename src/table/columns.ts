// The columns of a job's table: one for each criterion, field and top-level value of a schema, and for a row's own cells.
import { isMap } from "../documents/json.ts";
import type { Field, Job, Stage } from "../harness/harness.ts";
import { print } from "../harness/templates.ts";
import { judgingStages } from "../stages/cascade.ts";
import { choicesOfJob } from "../stages/verdicts.ts";

export interface Column {
  /** Its key in a result's `values`. Where two columns would share a name, each starts with its stage, as in "score.total". */
  name: string;
  /** A criterion's title, or else the name. */
  title: string;
  /** A date is a text such as 2027-01-04. A `text` from a schema or a row may hold any JSON. */
  type: "text" | "number" | "date" | "boolean" | "records";
  source: "criterion" | "field" | "schema" | "scorecard" | "output" | "row";
  /** The stage that gives the value, or null for the job's output and a row's own cells. */
  stage: string | null;
  /** The name that the value has in its stage or its row. */
  key: string;
  /** The levels of a criterion, or the values that a choice may take. */
  choices?: (string | number | boolean)[];
  /** The columns of each of the `records`. */
  each?: Pick<Column, "name" | "type" | "choices">[];
  /** Whether a person has given their own value in this column, on any result. */
  isCorrected?: true;
}

type Unnamed = Omit<Column, "name" | "title"> & { title?: string };

/** `cells` are the names of the cells of the job's items, if those are rows. */
export function columnsOf(job: Job, cells: string[] = []): Column[] {
  // The answer of a cascade's later stage fills the first stage's columns.
  const later = judgingStages(job).slice(1);
  const answered = job.stages.flatMap((stage) => (later.includes(stage) ? [] : columnsOfStage(job, stage)));
  const last = job.stages.at(-1);
  const endsInProse = !job.output && last?.owes.kind === "text" && last.doer.kind === "agent";
  if (endsInProse || answered.length === 0)
    answered.push({ key: "output", type: "text", source: "output", stage: null });
  const own = cells.map((key): Unnamed => ({ key, type: "text", source: "row", stage: null }));
  const uses = new Map<string, number>();
  for (const { key } of answered) uses.set(key.toLowerCase(), (uses.get(key.toLowerCase()) ?? 0) + 1);
  const unique = uniqueNames();
  const named = (column: Unnamed): Column => {
    const others = (uses.get(column.key.toLowerCase()) ?? 0) - Number(column.source !== "row");
    const name = unique(others > 0 || column.source === "scorecard" ? fullNameOf(column) : column.key);
    return { ...column, name, title: column.title ?? name };
  };
  const fromStages = answered.map(named);
  return [...own.map(named), ...fromStages];
}

export function fullNameOf({ source, stage, key }: Unnamed): string {
  return `${stage ?? (source === "row" ? "row" : "job")}.${key}`;
}

/** Returns a function that gives the first of its names that is still free, in any case, or else numbers the last. */
export function uniqueNames(reserved: string[] = []): (...names: string[]) => string {
  const taken = new Set(reserved);
  return (...names) => {
    let name = names.find((each) => !taken.has(each.toLowerCase()));
    for (let count = 2; name === undefined || taken.has(name.toLowerCase()); count++)
      name = `${names.at(-1)} (${count})`;
    taken.add(name.toLowerCase());
    return name;
  };
}

/** Returns the path by which a result's `choices` has this column's value, if it has it. */
export function choicePathOf(job: Job, { stage, key, source }: Unnamed): string | undefined {
  if (stage === null || source === "criterion") return undefined;
  const paths = [`${stage}.${key}`, `stages.${stage}.${key}`];
  return choicesOfJob(job).find(([path]) => paths.includes(path))?.[0];
}

/** Returns the verdicts that a result of the job may have. The list is empty if the job has no fixed set of them. */
export function verdictChoices(job: Job): string[] {
  return choicesOfJob(job)[0]?.[1] ?? [];
}

export function hasRubric(columns: Column[]): boolean {
  return columns.some(({ source }) => source === "criterion");
}

/** Whether this column's value is also the result's `verdict`. */
export function isVerdict(job: Job, column: Unnamed): boolean {
  const path = choicePathOf(job, column);
  return path !== undefined && path === choicesOfJob(job)[0]?.[0];
}

function columnsOfStage(job: Job, { name: stage, owes }: Stage): Unnamed[] {
  if (owes.kind === "fields")
    return owes.fields.map((field) => ({ stage, key: field.name, source: "field", ...typeOfField(field) }));
  if (owes.kind === "json")
    return propertiesOf(owes.schema).map(([key, schema]) => ({
      ...{ stage, key, source: "schema" as const },
      ...typeOfSchema(schema),
    }));
  if (owes.kind !== "scorecard") return [];
  const { criteria, verdicts } = owes.rubric;
  const columns = criteria.map(
    ({ id, title, levels }): Unnamed => ({
      stage,
      key: id,
      title,
      source: "criterion",
      type: "number",
      choices: levels,
    }),
  );
  // A result has the first total and the first verdict beside its values, so only later ones need a column.
  if (job.stages.find((each) => each.owes.kind === "scorecard")?.name !== stage)
    columns.push({ stage, key: "total", source: "scorecard", type: "number" });
  const choices = verdicts.map(({ name }) => name);
  const verdict: Unnamed = { stage, key: "verdict", source: "scorecard", type: "text", choices };
  return choices.length === 0 || isVerdict(job, verdict) ? columns : [...columns, verdict];
}

type Typed = Pick<Column, "type" | "choices" | "each">;

function typeOfField(field: Field): Typed {
  if (field.type === "each")
    return {
      type: "records",
      each: field.each.map((inner) => ({ name: inner.name, ...typeOfField(inner) })),
    };
  if (Array.isArray(field.type)) return { type: "text", choices: field.type };
  return field.type === "boolean" ? { type: "boolean", choices: [true, false] } : { type: field.type };
}

function propertiesOf(schema: unknown): [string, unknown][] {
  return isMap(schema) && isMap(schema.properties) ? Object.entries(schema.properties) : [];
}

function typeOfSchema(schema: unknown): Typed {
  if (!isMap(schema)) return { type: "text" };
  const [only, ...others] = [schema.type].flat().filter((type) => type !== "null");
  const written = others.length === 0 ? only : undefined;
  if (written === "boolean") return { type: "boolean", choices: [true, false] };
  const inner = written === "array" ? propertiesOf(schema.items) : [];
  if (inner.length > 0)
    return { type: "records", each: inner.map(([name, each]) => ({ name, ...typeOfSchema(each) })) };
  const type =
    written === "number" || written === "integer" ? "number" : schema.format === "date" ? "date" : "text";
  if (!Array.isArray(schema.enum)) return { type };
  return { type, choices: schema.enum.filter((value) => typeof value !== "object") };
}

/** Finds a choice as a person or a spreadsheet may have written it. */
export function choiceAmong<T>(choices: T[], text: string): T | undefined {
  const plain = (value: unknown): string => String(value).normalize().trim().toLowerCase();
  return (
    choices.find((choice) => String(choice) === text) ??
    choices.find(
      (choice) => plain(choice) === plain(text) || choice === Number(text.replace(",", ".") || undefined),
    )
  );
}

/** What an item's run has to fill a row with. A run that is not done has no `stages` and no `output` here. */
export interface Answers {
  stages: Record<string, unknown>;
  output: unknown;
  cells: Record<string, unknown>;
}

/** Returns a value for each column, by the column's name. It is null where the result has none. */
export function valuesOf(columns: Column[], answers: Answers): Record<string, unknown> {
  return Object.fromEntries(columns.map((column) => [column.name, valueIn(column, answers) ?? null]));
}

function valueIn({ source, stage, key }: Column, { stages, output, cells }: Answers): unknown {
  if (source === "output") return output;
  if (stage === null) return partOf(cells, key);
  return source === "criterion" ? partOf(stages, stage, "scores", key, "score") : partOf(stages, stage, key);
}

/** A stored result may have been made under another rubric or schema, so no part of it is taken for granted. */
export function partOf(value: unknown, ...path: string[]): unknown {
  return path.reduce((part, key) => (isMap(part) && Object.hasOwn(part, key) ? part[key] : undefined), value);
}

/** Returns any value as a person would write it in one cell. Each entry of a list is on a line of its own. */
export function asText(value: unknown): string {
  if (Array.isArray(value)) return value.map(asText).join("\n");
  if (!isMap(value)) return print(value);
  const filled = Object.entries(value).filter(([, part]) => part !== null);
  return filled.map(([name, part]) => `${name}: ${print(part)}`).join(", ");
}

/** Whether a column's numbers read best with two decimals. That must hide no digit of any of them. */
export function areAmounts(numbers: number[]): boolean {
  return !numbers.every(Number.isInteger) && numbers.every((number) => Number(number.toFixed(2)) === number);
}
