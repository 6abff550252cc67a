// What has gone wrong in more than one run, found by counting. No model is asked.
import { CHECK_STEP, type Checked } from "../checks/contract.ts";
import type { Review } from "../checks/findings.ts";
import type { LoadedHarness } from "../harness/harness.ts";
import { firstNameIn, type JournalEntry } from "../journal/record.ts";
import type { Asked } from "../store/questions.ts";

const [MOST_TROUBLES, MOST_CASES, LONGEST_CASE] = [10, 10, 400];

export interface Past {
  run: string;
  owner: { agent: string } | { job: string };
  blockedBy: string | null;
  entries: JournalEntry[];
  asked: Asked[];
}

export interface Trouble {
  what: string;
  /** Where a rule or a check against it would stand. */
  file: string;
  runs: string[];
  cases: string[];
}

/** Returns the troubles, the most frequent first. */
export function troublesIn(past: Past[], harness: LoadedHarness): Trouble[] {
  const troubles = new Map<string, Trouble>();
  for (const run of past) {
    const { owner } = run;
    const file =
      "job" in owner
        ? harness.jobs.get(owner.job)?.introduction.file
        : (owner.agent ? harness.agents.get(owner.agent) : harness.plainAgent)?.at.file;
    if (!file) continue;
    for (const { what, text } of mishapsIn(run)) {
      const key = `${file} ${what}`;
      const trouble = troubles.get(key) ?? { what, file, runs: [], cases: [] };
      if (trouble.runs.at(-1) !== run.run) trouble.runs.push(run.run);
      if (trouble.cases.length < MOST_CASES)
        trouble.cases.push(text.replace(/\s+/g, " ").slice(0, LONGEST_CASE));
      troubles.set(key, trouble);
    }
  }
  return [...troubles.values()]
    .filter(({ runs }) => runs.length > 1)
    .sort((a, b) => b.runs.length - a.runs.length)
    .slice(0, MOST_TROUBLES);
}

function mishapsIn({ blockedBy, entries, asked }: Past): { what: string; text: string }[] {
  const findings = entries.flatMap((entry) => {
    if (entry.type !== "result" || entry.data.tag !== CHECK_STEP) return [];
    const checked = entry.data.value as Checked<Partial<Review> | null> | undefined;
    const found = checked?.ok && Array.isArray(checked.value?.findings) ? checked.value.findings : [];
    const what = `The stage ${firstNameIn(entry.path)} found a blocking fault`;
    return found.flatMap((finding) => (finding?.severity === "blocking" ? { what, text: finding.text } : []));
  });
  const rejections = asked.flatMap(({ kind, answer, path, text, stages }) => {
    if (kind !== "approval" || answer?.decision !== "rejected") return [];
    const what = `A person rejected ${stages ? `the stage ${firstNameIn(path)}` : `a call of ${text.split("\n")[0]}`}`;
    return { what, text: `${answer.text && `Their note: ${answer.text} `}They were shown: ${text}` };
  });
  const cause = blockedBy
    ?.split(/(?<=\.) /)[0]
    ?.replace(/\d+/g, "N")
    .replace(/\.$/, "");
  return [
    ...findings,
    ...rejections,
    ...(blockedBy ? [{ what: `The run was blocked (${cause})`, text: blockedBy }] : []),
  ];
}
