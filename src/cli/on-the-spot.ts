// At a terminal, what a run asks is put to the person there and then.
import { setTimeout as sleep } from "node:timers/promises";
import { isCancel, select, text } from "@clack/prompts";
import { PitwallError } from "../harness/pitwall-error.ts";
import type { Harness } from "../library/interface.ts";
import type { RunResult, Waiting } from "../records/shown.ts";
import { describeEnd, describeOutput } from "./describe-run.ts";
import { describeOne } from "./describe-waiting.ts";
import type { Session } from "./session.ts";
import { note } from "./terminal.ts";

type Decide = (harness: Harness) => Promise<RunResult>;

const output = process.stderr;

/** Asks about each thing that the run waits for. Returns the run once only what was left for later holds it up. */
export async function decideOnTheSpot(session: Session, reached: RunResult): Promise<RunResult> {
  const seen = new Set<string>();
  for (let result = reached; ; ) {
    const next = result.waiting.find(({ id, kind }) => kind !== "proposal" && !seen.has(id));
    if (!next) return result;
    seen.add(next.id);
    if ((await decideOne(session, next)) === "stop") return result;
    const { steps: _steps, decisions: _decisions, ...now } = await session.harness.show(reached.run);
    result = now;
  }
}

/** Asks about each thing that waits, says what came of it, and goes on to whatever that brings up. */
export async function decideEach(session: Session, waiting: Waiting[]): Promise<void> {
  const seen = new Set<string>();
  const queue = [...waiting];
  for (let next = queue.shift(); next; next = queue.shift()) {
    if (seen.has(next.id)) continue;
    seen.add(next.id);
    const result = await decideOne(session, next);
    if (result === "stop") return;
    if (!result) continue;
    session.progress.pause();
    if (result.status !== "done") note(describeEnd(result, session.command));
    else if (!session.progress.hasShownReply(result.run)) note(describeOutput(result));
    queue.unshift(...result.waiting);
  }
}

async function decideOne(
  { harness, progress }: Session,
  one: Waiting,
): Promise<RunResult | "stop" | undefined> {
  progress.pause();
  await dropTypeAhead();
  note(`\n${describeOne(one)}`);
  const decide = await askAbout(one);
  if (typeof decide !== "function") return decide;
  return decide(harness).catch((error) => {
    // Someone else may have decided first.
    if (!(error instanceof PitwallError)) throw error;
    return void note(error.message, "yellow");
  });
}

/** Keys that were pressed before the question was shown must not answer it. */
async function dropTypeAhead(): Promise<void> {
  process.stdin.setRawMode(true).resume();
  await sleep(50);
  process.stdin.pause().setRawMode(false);
}

function askAbout(one: Waiting): Promise<Decide | "stop" | undefined> {
  if (one.kind === "check") return askAnswer(one, "Your verdict");
  return one.kind === "question" ? askAnswer(one, "Your answer") : askDecision(one);
}

async function askAnswer(
  { id }: Pick<Waiting, "id">,
  question: string,
): Promise<Decide | "stop" | undefined> {
  const given = await text({ message: `${question} (or nothing, to leave it for later)`, output });
  if (isCancel(given)) return "stop";
  return given?.trim() ? (harness) => harness.answer(id, given.trim()) : undefined;
}

async function askDecision({ id, kind }: Waiting): Promise<Decide | "stop" | undefined> {
  // A stray Enter must not approve.
  const options = [
    { value: "later", label: "Leave it for later" },
    { value: "approve", label: kind === "proposal" ? "Accept" : "Approve" },
    { value: "reject", label: "Reject" },
    ...(kind === "proposal" ? [{ value: "revise", label: "Ask for a revision" }] : []),
  ];
  const picked = await select({ message: "Your decision", options, output });
  if (isCancel(picked)) return "stop";
  if (picked === "later") return undefined;
  if (picked === "approve") return (harness) => harness.approve(id);
  if (picked === "revise") return askAnswer({ id }, "What should be different?");
  const why = await text({ message: "A note on why (optional)", output });
  return isCancel(why) ? "stop" : (harness) => harness.reject(id, { note: why ?? "" });
}
