// What a job has learned is kept in the store, and is brought up to date by whoever next needs it.
import type { Job } from "../harness/harness.ts";
import { basisOf, judgingStages } from "../stages/cascade.ts";
import type { Database, Sql } from "../store/database.ts";
import { hashOf } from "../store/ids.ts";
import { stampOfEvidence, stampResults } from "../store/links.ts";
import { readNote, writeNote } from "../store/notes.ts";
import { reveal, withheldRows } from "../store/withheld.ts";
import { blindDecisions, casesOf, judgesIn, type Standings } from "./evidence.ts";
import { advance, type Standing } from "./standing.ts";
import { RISK, type Terms } from "./threshold.ts";

interface Learned {
  /** Says what it was learned from. */
  stamp: string;
  /** Older judges are kept, so that undoing a change to the harness neither loses a threshold nor forgets a withdrawal. */
  judges: Record<string, Standing & { promise: string }>;
  /** The ids of the judges of today's harness. */
  today: string[];
  /** When the job first earned a threshold. Each later judge is watched from then on, so a change cannot hide a turn. */
  earned?: string;
}

const noteOf = (job: Job): string => `trust ${job.name}`;

/** The stages of a cascade share the risk, so that the promise holds for all of them at once. */
export function termsOf(job: Job, agree: number): Terms {
  return { agree, risk: RISK / judgingStages(job).length };
}

/** Returns the standing of each of today's judges. `job` must come from today's harness. */
export async function standingsOf(database: Database, job: Job): Promise<Standings> {
  const { trust } = job;
  if (!trust) return {};
  const bases = judgingStages(job).map((stage) => basisOf(job, stage));
  async function current(sql: Sql): Promise<{ stamp: string; known: Learned | undefined }> {
    const stamp = hashOf(JSON.stringify([await stampOfEvidence(sql, job.name), bases, trust?.agree]));
    return { stamp, known: await readNote<Learned>(sql, noteOf(job)) };
  }
  const first = await current(database);
  const { judges, today } =
    first.known?.stamp === first.stamp
      ? first.known
      : await database.transaction(async (sql) => {
          const { stamp, known } = await current(sql);
          if (known?.stamp === stamp) return known;
          const learned = { stamp, ...(await learn(sql, job, trust.agree, known)) };
          await writeNote(sql, noteOf(job), learned);
          // A job that takes sure results must look again.
          await stampResults(sql, job.name);
          return learned;
        });
  return Object.fromEntries(today.map((id) => [id, judges[id]]));
}

async function learn(
  sql: Sql,
  job: Job,
  agree: number,
  known: Learned | undefined,
): Promise<Omit<Learned, "stamp">> {
  const checked = await blindDecisions(sql, job.name);
  const all = judgesIn(
    job,
    checked.map(({ row }) => row),
  );
  const terms = termsOf(job, agree);
  const judges = { ...known?.judges };
  for (const judge of all) {
    const earlier = all.filter(({ place }) => place < judge.place);
    // A threshold holds only for the rate that it promised, and for the items that then reached its stage.
    const promise = JSON.stringify([terms, earlier.map(({ id }) => judges[id]?.threshold)]);
    const before = judges[judge.id] ?? { threshold: null, promise, earned: known?.earned };
    const kept = before.promise === promise ? before : { ...before, threshold: null, earned: known?.earned };
    judges[judge.id] = { ...advance(kept, casesOf(judge, checked, earlier, judges), terms), promise };
  }
  const earned = known?.earned ?? Object.values(judges).find((standing) => standing.earned)?.earned;
  return { judges, today: all.map(({ id }) => id), earned };
}

/** A job that has lost its `trust`, or checks no share any more, withholds nothing. */
export async function releaseUnchecked(database: Database, job: Job): Promise<void> {
  for (const { origin } of job.trust?.check ? [] : await withheldRows(database, job.name))
    await database.transaction((sql) => reveal(sql, origin));
}
