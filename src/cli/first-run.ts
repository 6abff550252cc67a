import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { runJob } from "../control/start-job.ts";
import { EXAMPLES } from "../drafting/examples.ts";
import { FORMER_EMBEDDED_MODEL } from "../models/local/embedded.ts";
import type { RunResult } from "../records/shown.ts";
import { findJob } from "../runs/find-job.ts";
import { validSetup } from "../runtime/setup.ts";
import { chooseModel, saveSecret } from "./choose-model.ts";
import { finish } from "./finish.ts";
import { type Flags, type Session, withHarness } from "./session.ts";
import { note, shellWord } from "./terminal.ts";

/** A model on this machine may need minutes for a resume, and a newcomer should not wait for twelve. */
const FIRST_SECONDS = 300;

/** `npm start` in a clone: screens the example's inbox where it stands, with whichever model can be had. */
export async function firstRun(flags: Flags, options: { again?: boolean }): Promise<void> {
  const folder = relative(".", flags.C ?? join(EXAMPLES, "resume-screener")) || ".";
  const isNamed =
    flags.model ||
    process.env.PITWALL_MODEL ||
    /^model:/m.test(readFileSync(join(folder, "HARNESS.md"), "utf8"));
  const chosen = isNamed ? undefined : await chooseModel(folder, process.stdin.isTTY && !flags.json);
  if (chosen) saveSecret(folder, chosen);
  const own = { ...flags, C: folder, model: chosen?.model ?? flags.model };
  const isAttended = await withHarness(own, async (session) => {
    const result = await screen(session, options.again ?? false);
    // A clone has no pitwall command yet, and this is the same.
    await finish(flags, { ...session, command: `node dist/cli/pitwall.cjs -C ${shellWord(folder)}` }, result);
    if (flags.json) return false;
    const start = flags.model ? `npm start -- --model ${shellWord(flags.model)}` : "npm start";
    if (hasItemsLeft(result))
      note(`Or just run \`${start}\` again. The same report will then have them all.`);
    else note("To screen each resume anew: npm start -- --again", "dim");
    return session.isAttended && !session.runtime.signal.aborted;
  });
  if (isAttended && process.stdout.isTTY) await offerConsole(own);
}

/** Whether resuming the run would take new items, as it also does when one of the first items is blocked or waiting. */
function hasItemsLeft({ status, remaining }: RunResult): boolean {
  return remaining > 0 && status !== "cancelled" && status !== "running";
}

async function offerConsole(flags: Flags): Promise<void> {
  const { confirm } = await import("@clack/prompts");
  const message = "Open the console, to read the results in your browser?";
  if ((await confirm({ message, output: process.stderr })) !== true) return;
  note("The console runs until you press Ctrl-C.", "dim");
  await (await import("./serve.ts")).serve(flags, { port: 0, host: "127.0.0.1", opensBrowser: true });
}

async function screen({ harness, runtime }: Session, again: boolean): Promise<RunResult> {
  const setup = await validSetup(runtime);
  const order = setup.modelsFor(setup.today.plainAgent);
  const { name: job } = findJob(setup.today, undefined);
  const runs = (await harness.runs()).filter(({ name }) => name === job);
  const last = runs.find(({ models }) => models.length > 0);
  // Scores from a stand-in must not keep a real model from the resumes.
  const isStandIn = (name: string): boolean =>
    name !== order[0]?.model && (name === FORMER_EMBEDDED_MODEL || name.startsWith("script/"));
  const isAnew = again || !!last?.models.every(isStandIn);

  const newest = runs[0] && (await harness.show(runs[0].run));
  const isUnfinished = newest && (newest.interrupted || newest.status === "failed" || hasItemsLeft(newest));
  if (isUnfinished && !isAnew) return harness.resume(newest.run);
  const [{ isLocal }] = await setup.models.profiles(order);
  if (!isLocal) return harness.run(undefined, { again: isAnew });
  note("This run takes only the resumes that fit in about five minutes.", "dim");
  return runtime.call(() => runJob(runtime, undefined, { again: isAnew, seconds: FIRST_SECONDS }));
}
