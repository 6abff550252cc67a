import type { RootContent } from "mdast";
import * as z from "zod";
import type { ContextFile, Criterion, Rubric } from "./harness.ts";
import { type Keys, readKeys, text } from "./keys.ts";
import {
  idOf,
  placeOf,
  plainText,
  type Section,
  type Stretch,
  sectionsOf,
  splitFrontMatter,
} from "./markdown.ts";
import { type Problems, suggest } from "./problems.ts";
import { checkCorrections, correctionsKey } from "./trust.ts";

const KEYS = {
  verdicts: z.record(text, z.number()),
  weights: z.record(text, z.number().min(0)),
  must: z.record(text, z.number()),
  notes: z.record(text, text),
  corrections: correctionsKey,
};

const LEVEL = /^\s*(-?\d+(?:\.\d+)?)\s*(?::|[-–—=]\s)\s*\S/;

export function readRubric(file: ContextFile, problems: Problems): Rubric {
  const { yaml, body } = splitFrontMatter(file.path, file.text, problems);
  const keys = readKeys(yaml, KEYS, problems);
  const sections = sectionsOf(body);
  if (sections.length === 0) {
    problems.error(
      body,
      'A rubric needs a criterion: a "## Heading" with levels below it, such as "- 1: no outcomes".',
    );
  }
  const criteria: Criterion[] = [];
  for (const section of sections) {
    const criterion = readCriterion(section, body, problems);
    if (!criterion.id || criteria.some(({ id }) => id === criterion.id)) {
      problems.error(section.at, `The criterion "${section.title}" needs a name of its own. Rename it.`);
    }
    criteria.push(criterion);
  }
  applySettings(criteria, keys, problems);
  const { corrections } = keys.values;
  if (corrections)
    checkCorrections(corrections, criteria, (...path) => keys.at("corrections", ...path), problems);
  return {
    introduction: body.text.slice(0, sections[0]?.start).trim(),
    criteria,
    verdicts: readVerdicts(criteria, keys, problems),
    notes: keys.values.notes ?? {},
    ...(corrections && { corrections }),
  };
}

function readCriterion(section: Section, body: Stretch, problems: Problems): Criterion {
  const levels: number[] = [];
  const items = new Map<number, RootContent>();
  let heading: RootContent | undefined;
  for (const item of section.nodes.flatMap<RootContent>((node) =>
    node.type === "list" ? node.children : node.type === "heading" ? node : [],
  )) {
    const words = plainText(item);
    const level = LEVEL.exec(words)?.[1];
    if (item.type === "heading") {
      heading = levels.length > 0 ? item : undefined;
      continue;
    }
    if (heading && level !== undefined) {
      problems.error(
        placeOf(body, heading),
        `These levels would join "${section.title}". For a criterion of its own, write "## ${plainText(heading)}".`,
      );
      break;
    }
    if (level === undefined) {
      // Other list items are guidance, but one that opens with a number was meant as a level.
      if (/^\s*\d/.test(words)) problems.error(placeOf(body, item), 'Write a level as "- 3: what earns it".');
    } else if (levels.includes(Number(level))) {
      problems.error(placeOf(body, item), `The level ${level} stands twice in "${section.title}". Keep one.`);
    } else {
      levels.push(Number(level));
      items.set(Number(level), item);
    }
  }
  if (levels.length < 2) {
    const remedy =
      'List them as "- 1: what earns it". Text that is no criterion goes above the first ## heading.';
    problems.error(section.at, `The criterion "${section.title}" needs at least two levels. ${remedy}`);
  }
  levels.sort((a, b) => a - b);
  const start = section.nodes[0]?.position?.start.offset ?? section.end;
  const source = ({ position }: RootContent): string =>
    body.text.slice(position?.start.offset, position?.end.offset);
  const whole = body.text.slice(start, section.end).trim();
  const about = [...items.values()].reduce((rest, item) => rest.replace(source(item), ""), whole);
  return {
    id: idOf(section.title),
    title: section.title,
    text: whole,
    levels,
    wording: {
      about: about.replace(/\n\s*\n/g, "\n").trim(),
      levels: levels.map((level) => wordingOf(source(items.get(level) as RootContent))),
    },
    weight: 1,
    must: undefined,
  };
}

/** What a level says, on one line and without its bullet and number. */
function wordingOf(item: string): string {
  return item
    .replace(/^(?:\d+[.)]\s)?\D*[\d.]+[*_`\s]*[-:–—=][*_`]*/, "")
    .replace(/\s+/g, " ")
    .trim();
}

function applySettings(criteria: Criterion[], keys: Keys<typeof KEYS>, problems: Problems): void {
  const ids = criteria.map(({ id }) => id);
  for (const key of ["weights", "must"] as const) {
    for (const [name, value] of Object.entries(keys.values[key] ?? {})) {
      const criterion = criteria.find(({ id }) => id === idOf(name));
      const highest = criterion?.levels.at(-1) ?? Number.POSITIVE_INFINITY;
      if (!criterion) {
        problems.error(keys.at(key, name), `Unknown criterion "${name}". ${suggest(name, ids)}`);
      } else if (key === "weights") {
        criterion.weight = value;
      } else if (value > highest) {
        problems.error(
          keys.at(key, name),
          `No item can reach ${value} in "${name}". Its highest level is ${highest}.`,
        );
      } else {
        criterion.must = value;
      }
    }
  }
  if (keys.has("must") && !keys.has("verdicts")) {
    problems.error(keys.at("must"), '"must" gives the lowest verdict, and there are none. Add "verdicts".');
  }
}

function readVerdicts(
  criteria: Criterion[],
  keys: Keys<typeof KEYS>,
  problems: Problems,
): Rubric["verdicts"] {
  const verdicts = Object.entries(keys.values.verdicts ?? {})
    .map(([name, from]) => ({ name, from }))
    .sort((a, b) => b.from - a.from);
  const total = (level: 0 | -1): number =>
    criteria.reduce((sum, { levels, weight }) => sum + weight * (levels.at(level) ?? Number.NaN), 0);
  for (const [index, { name, from }] of verdicts.entries()) {
    const at = keys.at("verdicts", name);
    const next = verdicts[index + 1];
    if (next?.from === from)
      problems.error(at, `"${name}" and "${next.name}" both start at ${from}. Change one.`);
    if (from > total(-1))
      problems.warning(at, `No item can get "${name}": the highest total is ${total(-1)}.`);
    if (!next && from > total(0)) {
      problems.error(
        at,
        `A total below ${from} would have no verdict. Let the lowest verdict start at ${total(0)} or less.`,
      );
    }
  }
  return verdicts;
}
