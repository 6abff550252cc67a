// A result that was drawn for a blind check waits in the inbox until a person has given their own verdict.
import type { LoadedHarness } from "../harness/harness.ts";
import { PitwallError, tooLate } from "../harness/pitwall-error.ts";
import type { RunResult } from "../records/shown.ts";
import { checkOf } from "../records/withheld.ts";
import { resultOf } from "../runs/result-of.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Database } from "../store/database.ts";
import type { Answer } from "../store/questions.ts";
import type { Listed } from "../store/results.ts";
import { withheldRows } from "../store/withheld.ts";
import { releaseUnchecked } from "../trust/learned.ts";

export async function blindChecks(
  database: Database,
  { jobs }: LoadedHarness,
): Promise<ReturnType<typeof checkOf>[]> {
  const checks = [];
  for (const job of jobs.values()) {
    await releaseUnchecked(database, job);
    for (const { origin, run, doneIn } of await withheldRows(database, job.name))
      if (doneIn > 0) checks.push(checkOf({ origin, id: run }));
  }
  return checks;
}

export async function answerCheck(
  runtime: Runtime,
  { job, run, withheld }: Listed,
  { decision, text, by }: Pick<Answer, "decision" | "text" | "by">,
): Promise<RunResult> {
  if (!withheld)
    throw tooLate(`No blind check waits for this result. To decide on it, use "pitwall decide ${job}".`);
  if (decision !== "answered")
    throw new PitwallError("A blind check is neither approved nor rejected. Answer it with your verdict.");
  await (await import("../results/decide.ts")).decideOne(runtime, job, run, text, { by, seen: 0 });
  return resultOf(runtime, run);
}
