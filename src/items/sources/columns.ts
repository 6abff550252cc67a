// Matches the columns that a job names to those that a table has.
import { isSameName, type Table } from "../../documents/tables/table.ts";
import type { Job } from "../../harness/harness.ts";
import { templatesOf } from "../../harness/job-variables.ts";
import { suggest } from "../../harness/problems.ts";

export interface UsedColumn {
  name: string;
  /** Whether a template prints it with no default, so that the job cannot do without it. */
  isNeeded: boolean;
}

/** The names that the job has for a column, for each column that it spells in another way than the table. */
export type Spellings = Map<string, string[]>;

export function columnsIn({ introduction, stages, output, same, report }: Job): UsedColumn[] {
  const conditions = stages.map(({ when }) => when);
  const templates = [
    introduction,
    output,
    same,
    report?.template,
    ...conditions,
    ...stages.flatMap(templatesOf),
  ];
  const texts = templates.map((template) => template?.text ?? "");
  const printed = texts
    .flatMap((text) => text.match(/\{\{.*?\}\}/gs) ?? [])
    .filter((tag) => !/\|\s*default\b/.test(tag) && !/^\{\{-?\s*(stages|calls|input)\./.test(tag));
  const needed = namesIn(printed);
  return [...namesIn(texts)].map((name) => ({ name, isNeeded: needed.has(name) }));
}

function namesIn(texts: string[]): Set<string> {
  const uses = texts.join().matchAll(/\.fields(?:\.([\p{L}\p{N}_-]+)|\[["'](.+?)["']\])/gu);
  return new Set([...uses].map(([, word, quoted]) => word ?? quoted ?? ""));
}

/** Throws if a column that is needed is missing, or if a name that is used could mean several. */
export function spellingsFor({ columns, repeated = [] }: Table, file: string, used: UsedColumn[]): Spellings {
  const spellings: Spellings = new Map();
  for (const { name, isNeeded } of used) {
    const [column, other] = columns.includes(name)
      ? [name]
      : columns.filter((each) => isSameName(each, name));
    if (column === undefined) {
      if (!isNeeded) continue;
      throw new Error(`A template uses the column "${name}", which ${file} lacks. ${suggest(name, columns)}`);
    }
    if (other !== undefined || repeated.includes(column))
      throw new Error(
        `A template uses the column "${name}", and ${file} has two columns of that name. Rename one.`,
      );
    spellings.set(column, [...new Set([...(spellings.get(column) ?? []), name])]);
  }
  return new Map([...spellings].filter(([column, names]) => names.some((name) => name !== column)));
}
