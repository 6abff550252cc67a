// What a person says of results that they have before them: a decision on one or on several, or a correction.

import { PitwallError } from "../harness/pitwall-error.ts";
import { suggest } from "../harness/problems.ts";
import { requireRun } from "../records/results.ts";
import { findJob } from "../runs/find-job.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { OwnValue } from "../store/decisions.ts";
import { type Column, choiceAmong, verdictChoices } from "../table/columns.ts";
import { spotAt, valueAtSpot } from "../table/corrections.ts";
import { afterDeciding } from "./after-deciding.ts";
import { type Decided, record, type Said, type Target } from "./decide.ts";
import { requireListed } from "./listed.ts";
import { type Sheet, sheetOf } from "./sheet.ts";

/** A result as a person saw it. `seen` is how many decisions it had then. */
interface Shown {
  run: string;
  seen?: number;
}

type Verdict = Pick<Said, "verdict" | "note" | "by">;

export async function recordDecision(
  runtime: Runtime,
  run: string,
  { seen, ...said }: Verdict & { seen: number },
): Promise<Sheet> {
  const { job, verdicts } = await sheetOf(runtime, run);
  requireVerdict(said, verdicts);
  await recordShown(runtime, job, [{ run, seen }], said);
  return sheetOf(runtime, run);
}

/** Records the decision on all of them or, if one has changed since it was shown, on none. */
export async function decideSeveral(
  runtime: Runtime,
  name: string,
  shown: Required<Shown>[],
  said: Verdict,
): Promise<Decided> {
  const job = findJob((await runtime.harnesses.today()).harness, name);
  requireVerdict(said, verdictChoices(job));
  return recordShown(runtime, job.name, shown, said);
}

/** Keeps a person's own value beside the model's. Without a `value`, it takes the correction back. */
export async function correct(
  runtime: Runtime,
  run: string,
  { path, value, by }: { path: string; value?: OwnValue; by: string },
): Promise<Sheet> {
  const { job, status, columns, values } = await sheetOf(runtime, run);
  if (status !== "done")
    throw new PitwallError(`This result is ${status}, so it has nothing to correct yet.`);
  const answers = columns.filter(({ source }) => source !== "row");
  const spot = spotAt(answers, path);
  if (!spot || valueAtSpot(values, spot) === undefined) {
    const names = answers.map(({ name }) => name);
    throw new PitwallError(`This result has no value "${path}". ${suggest(path, names)}`);
  }
  const { column, within } = spot;
  const inner = column.each?.find(({ name }) => name === within?.name);
  const change =
    value === undefined
      ? { withdrawn: [path] }
      : {
          values: { [path]: typed(inner ? { ...inner, title: path, source: column.source } : column, value) },
        };
  await recordShown(runtime, job, [{ run }], { verdict: "", note: "", by, ...change });
  return sheetOf(runtime, run);
}

function requireVerdict({ verdict }: Verdict, verdicts: string[]): void {
  if (verdicts.length > 0 && !verdicts.includes(verdict))
    throw new PitwallError(`"${verdict}" is no verdict of this job. ${suggest(verdict, verdicts)}`);
}

async function recordShown(runtime: Runtime, job: string, all: Shown[], said: Said): Promise<Decided> {
  const { database } = await runtime.store.open();
  const decided = await database.transaction(
    async (sql) => {
      const wanted: [Target, Said][] = [];
      for (const { run, seen } of all) {
        const { origin } = await requireListed(sql, run, job);
        const key = (await requireRun(sql, run)).summary.subject?.key ?? null;
        wanted.push([{ key, origin, seen }, said]);
      }
      return record(sql, wanted);
    },
    { durable: true },
  );
  return afterDeciding(runtime, job, decided);
}

/** Checks that a value is one that the model could have given. */
function typed(
  { title, type, source, choices }: Pick<Column, "title" | "type" | "source" | "choices">,
  value: OwnValue,
): OwnValue {
  const wrong = (kind: string): PitwallError =>
    new PitwallError(`"${title}" must be ${kind}, and not ${JSON.stringify(value)}.`);
  if (type === "records")
    throw new PitwallError(`"${title}" is a list. Correct one of its values, as in "${title}.0.name".`);
  if (value === null && source !== "criterion") return null;
  if (choices) {
    const choice = choiceAmong(choices, String(value));
    if (choice === undefined) throw wrong(`one of ${choices.join(", ")}`);
    return choice;
  }
  if (type === "number" && typeof value !== "number") throw wrong("a number");
  if (type === "date" && !isDate(value)) throw wrong("a date such as 2027-01-04");
  if (type === "text" && typeof value !== "string") throw wrong("a text");
  return typeof value === "string" ? value.trim() || null : value;
}

function isDate(value: OwnValue): boolean {
  return typeof value === "string" && new Date(value).toJSON()?.slice(0, 10) === value;
}
