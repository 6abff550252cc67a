/** Works like `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, Key>(all: Iterable<T>, keyOf: (one: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const one of all) {
    const key = keyOf(one);
    const group = groups.get(key);
    if (group) group.push(one);
    else groups.set(key, [one]);
  }
  return groups;
}

/** Cuts a list into groups of neighbours. `last` and `first` are those of the group that `next` would join. */
export function splitBefore<T>(all: T[], startsAnew: (next: T, last: T, first: T) => boolean): [T, ...T[]][] {
  const groups: [T, ...T[]][] = [];
  for (const next of all) {
    const group = groups.at(-1);
    if (group && !startsAnew(next, group.at(-1) ?? group[0], group[0])) group.push(next);
    else groups.push([next]);
  }
  return groups;
}
