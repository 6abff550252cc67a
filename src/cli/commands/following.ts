// The commands that list, show, continue and stop runs.

import type { Command } from "commander";
import { runAsShown } from "../../records/withheld.ts";
import { describeCancelled, describeRuns, describeShown } from "../describe-run.ts";
import { runVerb } from "../finish.ts";
import { wholeNumber } from "../option-values.ts";
import { printVerb } from "../session.ts";

export function addFollowing(program: Command): void {
  program
    .command("runs")
    .description("list the runs, newest first")
    .option("--limit <count>", "how many (default: 50)", wholeNumber)
    .option("--status <status>", "only those that are running, waiting, done, blocked, failed or cancelled")
    .action((options) => printVerb(program.opts(), (harness) => harness.runs(options), describeRuns));

  program
    .command("show <run>")
    .description("show a run: its items, or each step with its model, tokens, cost and time")
    .action((run) =>
      printVerb(
        program.opts(),
        (harness) => harness.show(run),
        (shown, command) => describeShown(runAsShown(shown), command),
      ),
    );

  program
    .command("resume <run>")
    .description("go on with a run that failed, was interrupted or is blocked")
    .option("--from <stage>", "do this stage and the later ones again, on today's harness")
    .action((run, options) => runVerb(program.opts(), (harness) => harness.resume(run, options)));

  program
    .command("cancel <run>")
    .description("stop a run for good")
    .action((run) => printVerb(program.opts(), (harness) => harness.cancel(run), describeCancelled));
}
