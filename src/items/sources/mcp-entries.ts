// The listing of a folder behind MCP. One that is not understood throws: it must not pass for an empty inbox.
import { isPassedOver } from "../../documents/passed-over.ts";
import { isMap } from "../../harness/keys.ts";
import type { McpListing } from "../../harness/mcp-listing.ts";
import { suggest } from "../../harness/problems.ts";
import { type McpResult, textOf, wordsOf } from "../../tools/mcp/result.ts";

const MOST_PAGES = 1000;
const MOST_ENTRIES = 100_000;

type Fields = Record<string, unknown>;

export interface ListingEntry {
  key: string;
  name: string;
  version: string | undefined;
  fields: Fields;
}

/** `list` is given the arguments that ask for a page. */
export async function listEntries(
  listing: McpListing,
  list: (paging: Fields) => Promise<McpResult>,
): Promise<ListingEntry[]> {
  const { next } = listing;
  // By all its fields, since an entry comes twice when the folder changes between pages.
  const found = new Map<string, Fields>();
  const tokens = new Set<string>();
  for (let paging: Fields = {}; ; ) {
    const { answer, entries } = pageOf(listing, await list(paging));
    for (const fields of entries) found.set(JSON.stringify(fields), fields);
    const token = next && fieldOf(answer, next.from);
    if (!next || !token) {
      refuseUnfollowed(listing, answer);
      return distinct(
        listing,
        [...found.values()].flatMap((fields) => entryOf(listing, fields) ?? []),
      );
    }
    if (tokens.has(JSON.stringify(token)))
      throw unclear(listing, `gave the same page twice. Check that it takes the page as "${next.to}".`);
    tokens.add(JSON.stringify(token));
    if (tokens.size >= MOST_PAGES || found.size > MOST_ENTRIES)
      throw unclear(listing, `did not end after ${tokens.size} pages and ${found.size} entries. List less.`);
    paging = { [next.to]: token };
  }
}

/** The JSON in a result. Some servers put only a wrapped copy of their text in `structuredContent`. */
export function answersOf({ structuredContent, content }: McpResult): unknown[] {
  const parsed = content.flatMap((block) => {
    try {
      return [JSON.parse(textOf(block) ?? "")];
    } catch {
      return [];
    }
  });
  return structuredContent === undefined ? parsed : [structuredContent, ...parsed];
}

/** `a.b` is a field of that name, or else the field `b` of `a`. */
export function fieldOf(value: unknown, path: string): unknown {
  if (!isMap(value)) return undefined;
  if (Object.hasOwn(value, path)) return value[path];
  const [first = "", ...rest] = path.split(".");
  return rest.length > 0 ? fieldOf(value[first], rest.join(".")) : undefined;
}

function pageOf(listing: McpListing, result: McpResult): { answer: unknown; entries: Fields[] } {
  const { items } = listing.list;
  const words = wordsOf(result).slice(0, 300);
  if (result.isError) throw unclear(listing, `failed: ${words}`);
  const answers = answersOf(result);
  for (const answer of answers) {
    const entries = items === undefined ? answer : fieldOf(answer, items);
    if (!Array.isArray(entries)) continue;
    if (entries.every(isMap)) return { answer, entries };
    throw unclear(listing, `gave entries that have no fields: ${JSON.stringify(entries).slice(0, 300)}`);
  }
  if (answers.some(Array.isArray)) throw unclear(listing, 'gave a bare list. Remove "items".');
  const lists = answers
    .filter(isMap)
    .flatMap((answer) => Object.keys(answer).filter((key) => Array.isArray(answer[key])));
  if (lists[0]) throw unclear(listing, `has its list under "${lists[0]}". Set "items" to that.`);
  throw unclear(
    listing,
    `gave no list in JSON${items ? ` under "${items}"` : ""}. Name a tool that does. It answered: ${words}`,
  );
}

/** A missing or misspelt `next` would silently leave out every page but the first. */
function refuseUnfollowed(listing: McpListing, answer: unknown): void {
  const [more] =
    Object.entries(isMap(answer) ? answer : {}).find(
      ([key, value]) => /next.?(page|cursor|token|link)/i.test(key) && value,
    ) ?? [];
  if (more)
    throw unclear(
      listing,
      `has more pages. Set "next" to { from: ${more}, to: <the argument that takes it> }.`,
    );
}

function entryOf(listing: McpListing, fields: Fields): ListingEntry | undefined {
  if (isFolder(fields)) return undefined;
  const need = (setting: string, path: string): string => {
    const value = fieldOf(fields, path);
    if (typeof value === "number" || (typeof value === "string" && value !== "")) return String(value);
    throw unclear(
      listing,
      `gave an entry with no text or number in "${path}". Correct "${setting}". ${suggest(path, Object.keys(fields))}`,
    );
  };
  const isNamed = listing.name !== undefined || typeof fields.name === "string";
  const path = (
    isNamed || !listing.key ? need("name", listing.name ?? "name") : need("key", listing.key)
  ).normalize();
  if (isPassedOver(path)) return undefined;
  return {
    key: listing.key ? need("key", listing.key) : path,
    name: path,
    version: listing.version && need("version", listing.version),
    fields,
  };
}

/** MCP has no word for a folder, so these are those of file systems and of the common drives. */
function isFolder(fields: Fields): boolean {
  const kinds = [fields.type, fields.kind, fields[".tag"], fields.mimeType];
  const marks = [
    fields.isDirectory,
    fields.isFolder,
    fields.is_dir,
    fields.is_folder,
    fieldOf(fields, "folder.childCount") !== undefined,
  ];
  return kinds.some((kind) => /(^|[./])(dir|directory|folder)$/i.test(String(kind))) || marks.includes(true);
}

function distinct(listing: McpListing, entries: ListingEntry[]): ListingEntry[] {
  if (!listing.key) return entries;
  const keys = new Set<string>();
  for (const { key } of entries) {
    if (keys.has(key))
      throw unclear(
        listing,
        `gave two entries whose ${listing.key} is "${key}". Set "key" to a field that differs.`,
      );
    keys.add(key);
  }
  return entries;
}

function unclear({ list }: McpListing, what: string): Error {
  return new Error(`"for-each" lists with ${list.tool}, which ${what}`);
}
