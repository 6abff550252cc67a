import { existsSync, mkdirSync } from "node:fs";
import { startFromNearest } from "../drafting/examples.ts";
import { samplesAt } from "../drafting/samples.ts";
import { type NewJob, startNew } from "../drafting/start-new.ts";
import { chooseModel, saveSecret } from "./choose-model.ts";
import { finish } from "./finish.ts";
import { type Flags, type Session, withHarness } from "./session.ts";
import { note } from "./terminal.ts";

/** Drafts a job, and a harness around it if the folder has none. */
export async function draftNew(
  flags: Flags,
  description: string,
  paths: string[],
  { kind }: Pick<NewJob, "kind">,
): Promise<void> {
  if (flags.C && !existsSync(flags.C)) mkdirSync(flags.C, { recursive: true });
  await withHarness(flags, async (session) => {
    const { runtime } = session;
    const result = await runtime.call(() =>
      startNew(runtime, {
        description,
        kind,
        samples: (setup) => samplesAt(setup, paths),
        model: () => chosenModel(session),
      }),
    );
    await finish(flags, session, result);
    // The error of a blocked run already names the example.
    if (result.status === "failed" && !flags.json) note(startFromNearest(description));
  });
}

async function chosenModel({ runtime, isAttended }: Session): Promise<{ name: string } | undefined> {
  const chosen = await chooseModel(runtime.folder, isAttended);
  if (chosen) saveSecret(runtime.folder, chosen);
  return chosen && { name: chosen.model };
}
