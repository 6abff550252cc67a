// What a journal holds, and the tree of scopes that its paths describe.
import type { StoredEntry } from "../store/entries.ts";

export interface StepData {
  /** Lets a reader find steps of one sort. The journal gives it no meaning. */
  tag?: string;
  input?: unknown;
  started: number;
  /** What a reader shows in place of the step's input and outcome. */
  instead?: string;
}

export type JournalEntry =
  | StoredEntry<"intent", StepData & { isRepeatable?: true }>
  | StoredEntry<"result", StepData & { value?: unknown }>
  | StoredEntry<"failure", StepData & { error: string; blocked: boolean; began: boolean }>
  | StoredEntry<"question", { input: unknown }>
  /** A child scope has finished. */
  | StoredEntry<"return", { value?: unknown }>
  /** A scope that recorded nothing else was here, so that replay finds its place taken. */
  | StoredEntry<"mark", Record<string, never>>;

export interface JournalNode {
  /** The newest entry at this path. */
  entry?: JournalEntry;
  /** The children are in the order of their first entries. */
  children: Map<string, JournalNode>;
}

export function placeAt(root: JournalNode, path: string): JournalNode {
  let place = root;
  for (const segment of path ? path.split("/") : []) {
    const child = place.children.get(segment) ?? { children: new Map() };
    place.children.set(segment, child);
    place = child;
  }
  return place;
}

/** The values of the finished steps with this tag. */
export function valuesOf<T>(entries: Iterable<JournalEntry>, tag: string): T[] {
  const values: T[] = [];
  for (const entry of entries)
    if (entry.type === "result" && entry.data.tag === tag) values.push(entry.data.value as T);
  return values;
}

export function* entriesUnder(place: JournalNode): Generator<JournalEntry> {
  if (place.entry) yield place.entry;
  for (const child of place.children.values()) yield* entriesUnder(child);
}

/** Returns the name of a path's outermost scope, such as `score` for `score:2/turn`. In a job's run that is the stage. */
export function firstNameIn(path: string): string {
  return decodeURIComponent(path.split(/[/:]/)[0] ?? "");
}

/** `turn`, then `turn:2`. The name is escaped, so no two places share a path. */
export function segmentOf(name: string, occurrence: number): string {
  const escaped = name.replace(/[%/:\0]/g, encodeURIComponent);
  return occurrence === 1 ? escaped : `${escaped}:${occurrence}`;
}
