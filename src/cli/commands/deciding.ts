// The commands with which a person reads results and decides.

import type { Command } from "commander";
import { describeInbox } from "../describe-waiting.ts";
import { runVerb } from "../finish.ts";
import { addInput, wholeNumber } from "../option-values.ts";
import { printVerb } from "../session.ts";

export function addDeciding(program: Command): void {
  program
    .command("inbox")
    .description("list what waits for a person")
    .action(() => printVerb(program.opts(), (harness) => harness.inbox(), describeInbox));

  program
    .command("approve <id>")
    .description("approve what waits and carry its run on, or accept a proposal")
    .option("--note <text>", "kept with the decision")
    .action((id, options) => runVerb(program.opts(), (harness) => harness.approve(id, options)));

  program
    .command("reject <id>")
    .description("reject what waits, and carry its run on")
    .option("--note <text>", "why; the agent is given it")
    .option("--to <stage>", "send the run back to this stage")
    .action((id, options) => runVerb(program.opts(), (harness) => harness.reject(id, options)));

  program
    .command("answer <id> <text...>")
    .description("answer a question and carry its run on, or ask for a proposal's revision")
    .action((id, words) => runVerb(program.opts(), (harness) => harness.answer(id, words.join(" "))));

  program
    .command("results [job]")
    .description("print a job's results from all its runs as one table, or write them to a file")
    .option("--to <file>", "write a .xlsx, .csv, .jsonl, .html or .md file")
    .option("--verdict <verdict>", "only those to which the model gave this verdict")
    .option("--decision <verdict>", 'only those that a person decided so; "" for the undecided')
    .option("--status <status>", "only those that are running, waiting, done, blocked, failed or cancelled")
    .option("--sure", "only those that are sure")
    .option("--no-sure", "only those that are not sure")
    .option("--search <text>", "only those with all these words in their name or their text")
    .option("--where <column=value>", "only those with this value, or one in a range such as 3..5", addInput)
    .option("--sort <column>", "by date, item, total, verdict, decision or any column (default: date)")
    .option("--order <order>", "asc or desc")
    .option("--limit <count>", "only the first so many", wholeNumber)
    .option("--after <next>", "go on where a page with --limit ended")
    .action(async (job, options) => (await import("../results.ts")).results(program.opts(), job, options));

  program
    .command("decide <job> [item] [verdict]")
    .description("record your own decision on a result, or many from a table")
    .option("--note <text>", "kept with the decision")
    .option(
      "--value <name=value>",
      "your own value for a criterion or a choice; repeat it for more",
      addInput,
    )
    .option("--from <file>", 'a .csv or .xlsx file with the columns "item" and "decision"')
    .option("--blind", "you decided without the model's verdict, on items not picked for their outcome")
    .action(async (job, item, verdict, options) =>
      (await import("../results.ts")).decide(program.opts(), [job, item, verdict], options),
    );
}
