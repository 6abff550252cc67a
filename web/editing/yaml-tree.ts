// A form changes YAML by splicing its text, because printing a parsed document would lay out every line anew.
import {
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  Lexer,
  type Node,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { withPlainSpaces } from "../../src/harness/yaml.ts";

export type Value = string | number | boolean | null | Tree;

/** A map or a list. The entries of a list have empty names. */
export interface Tree {
  isList: boolean;
  entries: Entry[];
}

/** `at` is the entry's place in the collection that was read, so it is known after a renaming. A new entry has none. */
export interface Entry {
  at?: number;
  name: string;
  value: Value;
}

type Collection = YAMLMap | YAMLSeq;
type Item = { key?: Node; value: Node | null };

export const mapOf = (entries: Entry[]): Tree => ({ isList: false, entries });
export const isTree = (value: Value | undefined): value is Tree =>
  typeof value === "object" && value !== null;
export const entriesOf = (value: Value | undefined): Entry[] => (isTree(value) ? value.entries : []);
export const wordsOf = (value: Value | undefined): string => (isTree(value) ? "" : String(value ?? ""));
export const valueIn = (tree: Value | undefined, key: string): Value | undefined =>
  entriesOf(tree).find(({ name }) => name === key)?.value;

/** Returns the map with this key set, or without it if the value is undefined. */
export function withKey({ entries }: Tree, name: string, value: Value | undefined): Tree {
  if (value === undefined) return mapOf(entries.filter((entry) => entry.name !== name));
  if (!entries.some((entry) => entry.name === name)) return mapOf([...entries, { name, value }]);
  return mapOf(entries.map((entry) => (entry.name === name ? { ...entry, value } : entry)));
}

/** Returns undefined if the text is no valid map, or has anchors, by which one change would also make another. */
export function readTree(text: string): Tree | undefined {
  const document = parseDocument(withPlainSpaces(text));
  let isPlain = document.errors.length === 0;
  visit(document, {
    Node(_key, node) {
      if (node.anchor || node.tag || !(isScalar(node) || isCollection(node))) isPlain = false;
    },
  });
  const tree = isPlain ? (valueOfNode(document.contents) ?? mapOf([])) : undefined;
  return isTree(tree) && !tree.isList ? tree : undefined;
}

/** Returns the text with only those parts changed in which `wanted` differs from it. The text ends with a line end. */
export function writeTree(text: string, wanted: Tree): string {
  if (itemsAt(text, []).length > 0) return patched(text, [], wanted);
  if (wanted.entries.length === 0) return text;
  return (
    text.replace(/^\{\s*\}\n/m, "") +
    wanted.entries.map((entry) => `${printEntry(entry, false, false)}\n`).join("")
  );
}

function valueOfNode(node: unknown): Value {
  if (!isCollection(node)) return isScalar(node) ? (node.value as Value) : null;
  const entries = itemsOf(node).map(({ key, value }, at) => ({
    at,
    name: wordsOf(valueOfNode(key)),
    value: valueOfNode(value),
  }));
  return { isList: !isMap(node), entries };
}

function itemsOf(collection: Collection): Item[] {
  return collection.items.map((item) => (isPair(item) ? item : { value: item }) as Item);
}

let last = { text: "", root: null as unknown };

/** A path is a list of places and not of names, since two entries may have one name while a person types. */
function collectionAt(text: string, path: number[]): Collection {
  if (last.text !== text)
    last = { text, root: parseDocument(withPlainSpaces(text), { uniqueKeys: false }).contents };
  return path.reduce((node, at) => itemsOf(node as Collection)[at]?.value, last.root) as Collection;
}

function itemsAt(text: string, path: number[]): Item[] {
  const collection = collectionAt(text, path);
  return isCollection(collection) ? itemsOf(collection) : [];
}

/** The collection has at least one entry. New entries go last, and are added before any is removed, so it stays one. */
function patched(given: string, path: number[], { isList, entries }: Tree): string {
  let text = given;
  const count = itemsAt(text, path).length;
  const kept = entries.filter(({ at }) => at !== undefined && at < count);
  for (const entry of kept) text = changed(renamed(text, path, entry), path, entry);
  for (const entry of entries) if (!kept.includes(entry)) text = added(text, path, entry, isList);
  for (let at = count - 1; at >= 0; at--)
    if (!kept.some((entry) => entry.at === at)) text = removed(text, path, at);
  return text;
}

function renamed(text: string, path: number[], { at = 0, name }: Entry): string {
  const { key } = itemsAt(text, path)[at] as Item;
  if (!key || wordsOf(valueOfNode(key)) === name) return text;
  return spliced(text, startOf(key), endOf(text, key), print(name, true));
}

function changed(text: string, path: number[], { at = 0, value }: Entry): string {
  const item = itemsAt(text, path)[at] as Item;
  const old = valueOfNode(item.value);
  if (isTree(old) && isTree(value) && old.isList === value.isList) {
    if (old.entries.length > 0 && value.entries.length > 0) return patched(text, [...path, at], value);
    if (old.entries.length === value.entries.length) return text;
  } else if (!isTree(old) && !isTree(value) && wordsOf(old) === wordsOf(value)) return text;

  const end = endOfItem(text, item);
  const isQuoted = isScalar(item.value) && item.value.type === "QUOTE_DOUBLE" && typeof value === "string";
  const printed = isQuoted ? JSON.stringify(value) : print(value, !!collectionAt(text, path).flow);
  const start = item.key ? endOf(text, item.key) : startOf(item.value as Node);
  const lead = item.key ? (/^ *: +(?=[^\s#])/.exec(text.slice(start, end))?.[0] ?? ": ") : "";
  // A value of several lines may have comments among them. They move below the value that takes its place.
  const comments = [...new Lexer().lex(text.slice(lineStart(text, start), end))].filter((token) =>
    token.startsWith("#"),
  );
  const below = comments.map((comment) => `\n${indentAt(text, start)}${comment}`).join("");
  return spliced(spliced(text, lineEnd(text, end), lineEnd(text, end), below), start, end, lead + printed);
}

function added(text: string, path: number[], entry: Entry, isList: boolean): string {
  const item = itemsAt(text, path).at(-1) as Item;
  const [start, end] = [startOfItem(item), endOfItem(text, item)];
  const isFlow = !!collectionAt(text, path).flow;
  const printed = printEntry(entry, isList, isFlow);
  if (isFlow && !standsAlone(text, start, end)) return spliced(text, end, end, `, ${printed}`);
  const hasComma = /^ *,/.test(text.slice(end));
  const line = `\n${indentAt(text, start)}${isList && !isFlow ? "- " : ""}${printed}${hasComma ? "," : ""}`;
  return spliced(
    spliced(text, lineEnd(text, end), lineEnd(text, end), line),
    end,
    end,
    isFlow && !hasComma ? "," : "",
  );
}

function removed(text: string, path: number[], at: number): string {
  const items = itemsAt(text, path);
  const [before, item, next] = [items[at - 1], items[at] as Item, items[at + 1]];
  const [start, end] = [startOfItem(item), endOfItem(text, item)];
  if (!collectionAt(text, path).flow || standsAlone(text, start, end))
    return spliced(text, lineStart(text, start), lineEnd(text, end) + 1, "");
  if (next) return spliced(text, start, end + (/^\s*, */.exec(text.slice(end))?.[0].length ?? 0), "");
  const gap = before ? text.slice(endOfItem(text, before), start) : "";
  return spliced(text, gap.includes("#") ? start : start - gap.length, end, "");
}

function printEntry({ name, value }: Entry, isList: boolean, isFlow: boolean): string {
  return `${isList ? "" : `${print(name, true)}: `}${print(value, isFlow)}`;
}

function print(value: Value, isFlow: boolean): string {
  if (isTree(value)) {
    const inner = value.entries.map((entry) => printEntry(entry, value.isList, true)).join(", ");
    return value.isList ? `[${inner}]` : inner ? `{ ${inner} }` : "{}";
  }
  const isPlain =
    typeof value === "string" &&
    /^\p{L}([\p{L}\p{N} _.,'()/?-]*[\p{L}\p{N}.?)])?$/u.test(value) &&
    !/^(true|false|null)$/i.test(value) &&
    !(isFlow && value.includes(","));
  return isPlain ? value : JSON.stringify(value);
}

const spliced = (text: string, start: number, end: number, put: string): string =>
  text.slice(0, start) + put + text.slice(end);
const lineStart = (text: string, at: number): number => text.slice(0, at).lastIndexOf("\n") + 1;
const lineEnd = (text: string, at: number): number => text.indexOf("\n", at);
const indentAt = (text: string, at: number): string =>
  /^[^\S\n]*/.exec(text.slice(lineStart(text, at)))?.[0] ?? "";
const startOf = (node: Node): number => node.range?.[0] ?? 0;
const startOfItem = ({ key, value }: Item): number => startOf(key ?? (value as Node));
const endOfItem = (text: string, { key, value }: Item): number =>
  endOf(text, isNode(value) ? value : (key as Node));

/** Returns where a node's own text ends. The range of a block also takes in the comments and lines after it. */
function endOf(text: string, node: Node): number {
  if (isCollection(node) && !node.flow) return endOfItem(text, itemsOf(node).at(-1) as Item);
  return text.slice(0, node.range?.[1]).trimEnd().length;
}

function standsAlone(text: string, start: number, end: number): boolean {
  return text.slice(lineStart(text, start), start).trim() === "" && /^ *,? *(#.*)?\n/.test(text.slice(end));
}
