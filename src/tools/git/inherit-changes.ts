// A baseline from which the changes of earlier runs count as a new run's own.
import { type Baseline, snapshot, type TrackedFolders, uncommittedAt, withPrivateGit } from "./changes.ts";
import { entriesOf } from "./run-git.ts";

export interface EarlierChanges {
  baseline: Baseline;
  changed: string[];
}

/** The workspace as it is now, but with each of their files as it was before. What a person changed between them is not taken. */
export async function inheritChanges(place: TrackedFolders, earlier: EarlierChanges[]): Promise<Baseline> {
  const now = await snapshot(place);
  if (now.tree === null) return now;
  const { tree, repository } = now;
  return withPrivateGit(place, async (own, index) => {
    const env = { GIT_INDEX_FILE: index };
    await own(["read-tree", tree], { env });
    const uncommitted = new Set(await uncommittedAt(place, now));
    const seen = new Set<string>();
    for (const { baseline, changed } of earlier) {
      if (baseline.tree === null) continue;
      const listed = entriesOf(await own(["ls-tree", "-r", "-z", baseline.tree]));
      const then = new Map(listed.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry]));
      const wasUncommitted = new Set(await uncommittedAt(place, baseline));
      const paths = changed.filter((path) => !seen.has(path));
      const entries = paths.map((path) => `${then.get(path) ?? `0 ${"0".repeat(tree.length)}\t${path}`}\0`);
      await own(["update-index", "--replace", "-z", "--index-info"], { input: entries.join(""), env });
      for (const path of paths) {
        seen.add(path);
        if (!wasUncommitted.has(path)) uncommitted.delete(path);
      }
    }
    const input = [...uncommitted].join("\0");
    return {
      tree: await own(["write-tree"], { env }),
      repository: repository && {
        ...repository,
        uncommitted: await own(["hash-object", "-w", "--stdin"], { input }),
      },
    };
  });
}
