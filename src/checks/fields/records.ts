// A record of a list is known by where it stands in the item. So rows that are alike stay apart, and none is given twice.
import { type Attempt, failure, success } from "../../documents/document.ts";
import type { Proof, Proven } from "./prove.ts";

/** A field that the item does not have is left out. */
export type ProvenRecord = Record<string, Proven>;

const TWICE =
  "An earlier record has these values, and the item has them only that often. List each record once.";
const MIXED = "Its values stand in different rows of the item. Give each record the values of one row.";

/** Returns a function that gives each record of one list its place, in turn. A problem is addressed to the model. */
export function recordPlacer(): (proofs: Record<string, Proof[]>) => Attempt<ProvenRecord> {
  const used = new Map<string, Set<number | undefined>>();
  const met = new Set<string>();
  /** Where the last record has each value that stands only once in the item. */
  let before = new Map<string, number>();
  let last = -1;
  return (proofs) => {
    const fields = Object.entries(proofs)
      .filter(([, own]) => own.length > 0)
      .map(([name, own]) => {
        const free = own.filter(({ at }) => at !== undefined && !used.get(name)?.has(at));
        // A value such as a currency may stand once for all records.
        return { name, free, choices: free.length > 0 ? free : own };
      });
    // A quantity such as "2" stands everywhere, so the record is looked for where its rarest value is.
    const [anchors] = fields
      .map(({ free }) => free)
      .filter(({ length }) => length > 0)
      .sort((a, b) => a.length - b.length);
    const placed = fields.filter(({ choices }) => choices[0]?.at !== undefined);
    const spent = placed.filter(({ free }) => free.length === 0).length;
    const values = JSON.stringify(fields.map(({ name, choices }) => [name, choices[0]?.proven().value]));
    if (spent * 2 > placed.length || (spent > 0 && spent * 2 === placed.length && met.has(values)))
      return failure(TWICE);
    const own = new Map(
      placed.flatMap(({ name, free: [only] }) =>
        only?.at !== undefined && proofs[name]?.length === 1 ? [[name, only.at]] : [],
      ),
    );
    const ways = new Set(
      [...own].flatMap(([name, at]) => (before.has(name) ? at > (before.get(name) ?? 0) : [])),
    );
    before = own;
    met.add(values);
    if (ways.size > 1) return failure(MIXED);
    let best = { at: last, lines: Number.POSITIVE_INFINITY, chosen: fields.map(({ choices }) => choices[0]) };
    // Of the places where its values stand closest together, it takes the first after the record before.
    for (const anchor of anchors?.toSorted(
      (a, b) => Number((a.at ?? 0) < last) - Number((b.at ?? 0) < last),
    ) ?? []) {
      const chosen = fields.map(({ choices }) => nearestTo(anchor, choices));
      const lines = chosen.reduce(
        (sum, { line = anchor.line ?? 0 }) => sum + Math.abs(line - (anchor.line ?? 0)),
        0,
      );
      if (lines < best.lines) best = { at: anchor.at ?? last, lines, chosen };
      if (lines === 0) break;
    }
    last = best.at;
    const record: ProvenRecord = {};
    for (const [index, { name }] of fields.entries()) {
      const proof = best.chosen[index] as Proof;
      used.set(name, (used.get(name) ?? new Set<number | undefined>()).add(proof.at));
      record[name] = proof.proven();
    }
    return success(record);
  };
}

/** The end of one row is nearer to the start of the next than to its own start, so lines count before characters. */
function nearestTo({ at = 0, line = 0 }: Proof, choices: Proof[]): Proof {
  const isNearer = (one: Proof, other: Proof): boolean =>
    (Math.abs((one.line ?? 0) - line) - Math.abs((other.line ?? 0) - line) ||
      Math.abs((one.at ?? 0) - at) - Math.abs((other.at ?? 0) - at)) < 0;
  return choices.reduce((best, proof) => (isNearer(proof, best) ? proof : best));
}

/** Joins the lists of overlapping parts. A record that both have, whole or cut by a part's edge, is kept once. */
export function joinLists(lists: ProvenRecord[][]): ProvenRecord[] {
  const joined: ProvenRecord[] = [];
  const byPlace = new Map<string, ProvenRecord[]>();
  const placesOf = (record: ProvenRecord): string[] =>
    Object.entries(record).map(([name, { at, evidence }]) => `${name} ${at ?? `line ${evidence.line}`}`);
  for (const list of lists) {
    const met = new Set<ProvenRecord>();
    for (const record of list) {
      const twin = placesOf(record)
        .flatMap((place) => byPlace.get(place) ?? [])
        .find((other) => !met.has(other) && isSame(other, record));
      const kept = twin ? Object.assign(twin, { ...record, ...twin }) : { ...record };
      if (!twin) joined.push(kept);
      met.add(kept);
      for (const place of placesOf(kept))
        byPlace.set(place, [...(byPlace.get(place) ?? []).slice(-50), kept]);
    }
  }
  return joined;
}

/** Two parts may word a text differently, so values may differ only where they start at the same place. */
function isSame(one: ProvenRecord, other: ProvenRecord): boolean {
  const shared = Object.entries(one).flatMap(([name, own]) =>
    other[name] ? [[own, other[name]] as const] : [],
  );
  const together = shared.filter(([a, b]) => (a.at ?? a.evidence.line) === (b.at ?? b.evidence.line)).length;
  return together * 2 > shared.length && shared.every(([a, b]) => a.value === b.value || a.at === b.at);
}
