// This file reads a rubric into a form, and writes the form back. What the form does not show stays in the file.
import type { RootContent } from "mdast";
import { idOf, unmarked } from "../../src/harness/markdown.ts";
import { type Layout, layoutOf, type Span, type Splice, textOf, withSplices, yamlSplice } from "./layout.ts";
import {
  type Entry,
  entriesOf,
  mapOf,
  readTree,
  type Tree,
  valueIn,
  withKey,
  wordsOf,
  writeTree,
} from "./yaml-tree.ts";

/** `at` is a row's place in the file that was read, and a new row has none. Numbers are kept as they are typed. */
export interface Row {
  at?: number;
  name: string;
  text: string;
}

export interface CriterionForm {
  at?: number;
  title: string;
  /** The words between the heading and the first level. */
  about: string;
  /** The name of each is its score. */
  levels: Row[];
  weight: string;
  must: string;
}

export interface RubricForm {
  introduction: string;
  criteria: CriterionForm[];
  /** The text of each is the lowest total that earns it. */
  verdicts: Row[];
  notes: Row[];
}

/** The groups are what stands before the score, the score, what follows it, and the level's words. */
const LEVEL =
  /^((?:<!--.*?-->|\s)*(?:[-*+]|\d+[.)])\s(?:<!--.*?-->|[\s*_`])*)(-?\d+(?:\.\d+)?)([\s*_`]*[-:–—=][*_`]* *)([\s\S]*)$/;

interface WrittenLevel extends Span {
  parts: [lead: string, score: string, gap: string, words: string];
}

interface WrittenCriterion extends Span {
  id: string;
  heading: Span;
  title: string;
  about: Span;
  levels: WrittenLevel[];
}

/** Returns undefined for a file that a form cannot show. */
export function readRubricForm(text: string): RubricForm | undefined {
  const { layout, tree, criteria } = parse(text) ?? {};
  if (!layout || !criteria) return undefined;
  const rows = (key: string): Row[] =>
    entriesOf(valueIn(tree, key)).map(({ at, name, value }) => ({ at, name, text: wordsOf(value) }));
  const setting = (key: string, id: string): string =>
    rows(key).find(({ name }) => idOf(name) === id)?.text ?? "";
  return {
    introduction: textOf(layout, introductionOf(layout, criteria)).trimEnd(),
    criteria: criteria.map(({ id, title, about, levels }, at) => ({
      ...{ at, title, weight: setting("weights", id), must: setting("must", id) },
      about: textOf(layout, about).trimEnd(),
      levels: levels.map(({ parts }, place) => ({ at: place, name: parts[1], text: dedented(parts[3]) })),
    })),
    verdicts: rows("verdicts"),
    notes: rows("notes"),
  };
}

/** `text` is the file from which the form was read. */
export function writeRubricForm(text: string, form: RubricForm): string {
  const parsed = parse(text);
  if (!parsed) return text;
  const { layout, tree, criteria } = parsed;
  const end = layout.lines.length;
  return withSplices(text, layout, [
    yamlSplice(layout.front, writeTree(textOf(layout, layout.front), settingsOf(tree, criteria, form))),
    ...proseSplices(layout, introductionOf(layout, criteria), form.introduction),
    ...criteria.flatMap((written, at) => {
      const criterion = form.criteria.find((each) => each.at === at);
      return criterion ? criterionSplices(layout, written, criterion) : { ...written, lines: [] };
    }),
    ...form.criteria
      .filter(({ at }) => at === undefined)
      .map(({ title, about, levels }) => ({
        ...{ start: end, end },
        lines: ["", `## ${title}`, ...proseLines(about), ...levels.flatMap((level) => levelLines(level))],
      })),
  ]);
}

function parse(text: string): { layout: Layout; tree: Tree; criteria: WrittenCriterion[] } | undefined {
  const layout = layoutOf(text);
  const tree = layout && readTree(textOf(layout, layout.front));
  if (!layout || !tree) return undefined;
  const { lines, sections, spanOf } = layout;
  const criteria = sections.map(({ title, at, nodes }, index): WrittenCriterion => {
    const start = at.line - 1;
    const next = (sections[index + 1]?.at.line ?? lines.length + 1) - 1;
    const isUnderlined = !/^\s*##/.test(unmarked(lines[start] ?? ""));
    const heading = { start, end: start + (isUnderlined ? title.split("\n").length + 1 : 1) };
    const levels = nodes
      .flatMap<RootContent>((node) => (node.type === "list" ? node.children : []))
      .flatMap((item) => {
        const span = trimmed(layout, spanOf(item));
        const parts = LEVEL.exec(lines.slice(span.start, span.end).join("\n"))?.slice(1);
        return parts ? { ...span, parts: parts as WrittenLevel["parts"] } : [];
      });
    // A comment at a section's end is about the next one, so it stays when this section is removed.
    const closing = nodes[nodes.findLastIndex(({ type }) => type !== "html") + 1];
    return {
      ...{ start, end: closing ? spanOf(closing).start : next, heading, levels },
      id: idOf(title),
      title: isUnderlined ? title : (lines[start] ?? "").replace(/##\s*/, "").trim(),
      about: trimmed(layout, { start: heading.end, end: levels[0]?.start ?? next }),
    };
  });
  return { layout, tree, criteria };
}

/** Leaves out the blank lines at both ends. A span with nothing else becomes empty, at its start. */
function trimmed({ lines }: Layout, { start, end }: Span): Span {
  const filled = lines.slice(start, end).map((line) => unmarked(line).trim() !== "");
  const first = Math.max(0, filled.indexOf(true));
  return { start: start + first, end: start + filled.lastIndexOf(true) + 1 };
}

function introductionOf(layout: Layout, [first]: WrittenCriterion[]): Span {
  return trimmed(layout, { start: layout.body, end: first?.start ?? layout.lines.length });
}

const proseLines = (words: string): string[] => (words.trim() ? [...words.trimEnd().split("\n"), ""] : []);

function proseSplices(layout: Layout, span: Span, words: string): Splice[] {
  if (textOf(layout, span).trimEnd() === words.trimEnd()) return [];
  const needsGap = span.start === span.end && layout.lines[span.end]?.trim() !== "";
  return [{ ...span, lines: proseLines(words).slice(0, needsGap ? undefined : -1) }];
}

function criterionSplices(layout: Layout, written: WrittenCriterion, form: CriterionForm): Splice[] {
  const { heading, about, levels } = written;
  const scoreOf = (level: WrittenLevel | undefined): number => Number(level?.parts[1]);
  const sign = Math.sign(scoreOf(levels.at(-1)) - scoreOf(levels[0])) || 1;
  const fresh = form.levels.filter(({ at }) => at === undefined);
  return [
    ...(form.title === written.title ? [] : [{ ...heading, lines: [`## ${form.title}`] }]),
    ...proseSplices(layout, about, form.about),
    ...levels.map((level, at) => {
      const row = form.levels.find((each) => each.at === at);
      return { ...level, lines: row ? levelLines(row, level.parts) : [] };
    }),
    // A new level goes where its score belongs, whether the file counts up or down.
    ...fresh.map((row) => {
      const later = levels.find((level) => sign * (scoreOf(level) - Number(row.name)) > 0);
      const start = later?.start ?? levels.at(-1)?.end ?? about.end;
      const bullet = /^ *[-*+] /.exec(unmarked(levels[0]?.parts[0] ?? ""))?.[0] ?? "- ";
      return { start, end: start, lines: levelLines(row, [bullet, "", ": ", ""]) };
    }),
  ];
}

const dedented = (words: string): string => words.replace(/\n {1,4}/g, "\n");

function levelLines({ name, text }: Row, [lead, , gap, words]: string[] = ["- ", "", ": ", ""]): string[] {
  const indent = " ".repeat(/^\s*\S+\s+/.exec(unmarked(lead ?? ""))?.[0].length ?? 2);
  const next = dedented(words ?? "") === text ? words : text.trim().replace(/\n(?!\n)/g, `\n${indent}`);
  return `${lead}${name}${gap}${next}`.split("\n");
}

/** Text that is no number is written as it is, so that `check` can say what is wrong with it. */
const numberIn = (typed: string): number | string =>
  /^\s*-?\d+(\.\d+)?\s*$/.test(typed) ? Number(typed) : typed;

function settingsOf(
  tree: Tree,
  written: WrittenCriterion[],
  { criteria, verdicts, notes }: RubricForm,
): Tree {
  const maps: Record<string, Entry[]> = {
    verdicts: verdicts.map(({ at, name, text }) => ({ at, name, value: numberIn(text) })),
    weights: byCriterion(entriesOf(valueIn(tree, "weights")), written, criteria, "weight"),
    must: byCriterion(entriesOf(valueIn(tree, "must")), written, criteria, "must"),
    notes: notes.map(({ at, name, text }) => ({ at, name, value: text })),
  };
  return Object.entries(maps).reduce((next, [key, entries]) => {
    if (entries.length > 0) return withKey(next, key, mapOf(entries));
    return entriesOf(valueIn(tree, key)).length > 0 ? withKey(next, key, undefined) : next;
  }, tree);
}

/** These settings name their criteria, so each follows its criterion when that is renamed or removed. */
function byCriterion(
  old: Entry[],
  written: WrittenCriterion[],
  criteria: CriterionForm[],
  key: "weight" | "must",
): Entry[] {
  const entryOf = (id: string | undefined): Entry | undefined => old.find(({ name }) => idOf(name) === id);
  const own = criteria.flatMap((criterion) => {
    const was = written[criterion.at ?? -1];
    const entry = entryOf(was?.id);
    const name = entry && was?.title === criterion.title ? entry.name : idOf(unmarked(criterion.title));
    return criterion[key].trim() === "" ? [] : { at: entry?.at, name, value: numberIn(criterion[key]) };
  });
  return [...own, ...old.filter((entry) => !written.some(({ id }) => entryOf(id) === entry))];
}
