import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { junitOf } from "../evals/junit.ts";
import type { EvalOptions } from "../evals/start.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { finish } from "./finish.ts";
import { type Flags, print, withHarness } from "./session.ts";

interface Given extends Omit<EvalOptions, "cases"> {
  case?: string[];
  junit?: string;
  add?: string;
}

export function evaluate(flags: Flags, job: string | undefined, { add, ...given }: Given): Promise<void> {
  const { junit, case: cases, ...options } = given;
  return withHarness(flags, async (session) => {
    if (add !== undefined) {
      if (Object.keys(given).length > 0)
        throw new PitwallError("--add writes a case and runs none. Give it alone.");
      const files = await session.harness.addCases(add);
      const advice =
        "A case holds its item's text, and expects the verdicts that the run gave, if any. Read it, and add what else you expect.";
      const said =
        files.length > 0 ? [...files.map((file) => `Added ${file}`), advice] : ["It has its cases already."];
      return print(flags, files, () => said.join("\n"));
    }
    if (junit !== undefined) save(junit, junitOf(null));
    const result = await session.harness.eval(job, { ...options, cases });
    if (junit !== undefined) save(junit, junitOf(result.output));
    await finish(flags, session, result);
  });
}

function save(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (error) {
    throw new PitwallError(
      `${file} cannot be written (${(error as NodeJS.ErrnoException).code}). Name a file for --junit.`,
    );
  }
}
