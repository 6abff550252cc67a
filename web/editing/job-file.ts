// This file reads a job's fields, schedule and blind checks into a form, and writes the form back.
import { type Layout, layoutOf, type Span, textOf, withSplices, yamlSplice } from "./layout.ts";
import {
  type Entry,
  entriesOf,
  isTree,
  mapOf,
  readTree,
  type Tree,
  type Value,
  valueIn,
  withKey,
  wordsOf,
  writeTree,
} from "./yaml-tree.ts";

/** `at` is a field's or a choice's place in the file that was read, and a new one has none. */
export interface FieldForm {
  at?: number;
  name: string;
  /** A type as it is written, or "choice" for one of `choices`, or "each" for a list of records with the fields `each`. */
  type: string;
  description: string;
  required: boolean;
  choices: { at?: number; text: string }[];
  each: FieldForm[];
}

export interface Timing {
  schedule: string;
  timezone: string;
  watch: boolean;
}

export interface JobForm extends Timing {
  hasItems: boolean;
  /** The shares of `trust` as they are written, or null in a job without it. */
  trust: { agree: string; check: string } | null;
  /** The stages that read fields. A job that is a single stage has no name for it. */
  stages: { name: string; fields: FieldForm[] }[];
}

/** The front matter, or the YAML that opens a stage. */
interface Block {
  name: string;
  span: Span | undefined;
  tree: Tree;
}

/** Returns undefined for a file that a form cannot show. */
export function readJobForm(text: string): JobForm | undefined {
  const blocks = parse(text)?.blocks;
  if (!blocks) return undefined;
  const front = blocks[0]?.tree;
  const trust = valueIn(front, "trust");
  return {
    schedule: wordsOf(valueIn(front, "schedule")),
    timezone: wordsOf(valueIn(front, "timezone")),
    watch: valueIn(front, "watch") === true,
    hasItems: valueIn(front, "for-each") !== undefined,
    trust: isMapValue(trust)
      ? { agree: wordsOf(valueIn(trust, "agree")), check: wordsOf(valueIn(trust, "check")) }
      : null,
    stages: blocks
      .filter(hasFields)
      .map(({ name, tree }) => ({ name, fields: fieldsIn(valueIn(tree, "fields")) })),
  };
}

/** `text` is the file from which the form was read. */
export function writeJobForm(text: string, form: JobForm): string {
  const parsed = parse(text);
  if (!parsed) return text;
  const { layout, blocks } = parsed;
  const splices = blocks.map((block, index) => {
    const stage = form.stages[blocks.filter(hasFields).indexOf(block)];
    let { tree } = block;
    if (stage) tree = withKey(tree, "fields", fieldsTree(stage.fields, valueIn(tree, "fields")));
    if (index === 0)
      tree = withTrust(
        withOptions(tree, { schedule: form.schedule, timezone: form.timezone, watch: form.watch }),
        form.trust,
      );
    return yamlSplice(block.span, writeTree(textOf(layout, block.span), tree));
  });
  return withSplices(text, layout, splices);
}

function parse(text: string): { layout: Layout; blocks: Block[] } | undefined {
  const layout = layoutOf(text);
  if (!layout) return undefined;
  const stages = layout.sections.flatMap(({ title, nodes: [first] }) => {
    if (first?.type !== "code" || !/^ya?ml$/i.test(first.lang ?? "")) return [];
    const { start, end } = layout.spanOf(first);
    return { name: title, span: { start: start + 1, end: Math.max(start + 1, end - 1) } };
  });
  const blocks = [{ name: "", span: layout.front }, ...stages].map((block) => ({
    ...block,
    tree: readTree(textOf(layout, block.span)),
  }));
  return blocks.every((block): block is Block => !!block.tree) ? { layout, blocks } : undefined;
}

const hasFields = ({ tree }: Block): boolean => isMapValue(valueIn(tree, "fields"));
const isMapValue = (value: Value | undefined): value is Tree => isTree(value) && !value.isList;

/** An empty text or a false removes its key, unless the file already says just that. */
function withOptions(tree: Tree, options: Record<string, string | boolean>): Tree {
  return Object.entries(options).reduce((next, [key, value]) => {
    const old = valueIn(tree, key);
    const isSame = typeof value === "string" ? wordsOf(old) === value : (old === true) === value;
    return isSame ? next : withKey(next, key, value || undefined);
  }, tree);
}

function withTrust(tree: Tree, trust: JobForm["trust"]): Tree {
  const old = valueIn(tree, "trust");
  if (trust) return withKey(tree, "trust", withOptions(isMapValue(old) ? old : mapOf([]), trust));
  return isMapValue(old) ? withKey(tree, "trust", undefined) : tree;
}

function fieldsIn(written: Value | undefined): FieldForm[] {
  return entriesOf(written).map(({ at, name, value }) => {
    const [type, each] = [isMapValue(value) ? valueIn(value, "type") : value, valueIn(value, "each")];
    return {
      ...{ at, name },
      type: isTree(each) ? "each" : isTree(type) ? "choice" : wordsOf(type),
      description: wordsOf(valueIn(value, "description")),
      required: valueIn(value, "required") === true,
      choices: entriesOf(type).map((choice) => ({ at: choice.at, text: wordsOf(choice.value) })),
      each: fieldsIn(each),
    };
  });
}

function fieldsTree(fields: FieldForm[], written: Value | undefined): Tree {
  return mapOf(fields.map((field) => entryOf(field, entriesOf(written)[field.at ?? -1]?.value)));
}

/** A field that is written as just its type stays so until it has more to say. */
function entryOf(field: FieldForm, old: Value | undefined): Entry {
  const { at, name, description, required, choices } = field;
  const listed = {
    isList: true,
    entries: choices.map((choice) => ({ at: choice.at, name: "", value: choice.text })),
  };
  const type = field.type === "choice" ? listed : field.type;
  const isList = field.type === "each";
  if (!isMapValue(old) && !isList && !description && !required) return { at, name, value: type };
  const typed = withKey(isMapValue(old) ? old : mapOf([]), "type", isList || !type ? undefined : type);
  const each = isList ? fieldsTree(field.each, valueIn(old, "each")) : undefined;
  return { at, name, value: withKey(withOptions(typed, { description, required }), "each", each) };
}
