// The commands that measure a harness, or propose changes to it.

import type { Command } from "commander";
import { runVerb } from "../finish.ts";
import { addLimit, addWord, share, wholeNumber } from "../option-values.ts";

export function addImproving(program: Command): void {
  program
    .command("harden")
    .description("propose rules and checks for advisory rules and repeated failures")
    .action(() => runVerb(program.opts(), (harness) => harness.harden()));

  program
    .command("calibrate <job> <item> <feedback...>")
    .description("turn feedback on one verdict into a proposed rule, and show what it would change")
    .option("--limit <count>", "how many other items to recheck, newest first (default: 50)", wholeNumber)
    .action((job, item, words, options) =>
      runVerb(program.opts(), (harness) => harness.calibrate(job, item, words.join(" "), options)),
    );

  program
    .command("eval [job]")
    .description("rehearse the cases in evals/, and say how often they pass")
    .option("--case <name>", "only this case; repeat it for more", addWord)
    .option("--repeats <count>", "how often each is rehearsed (default: 3)", wholeNumber)
    .option("--min <rate>", "exit with 1 below this pass rate, such as 0.9 or 90%", share)
    .option("--junit <file>", "also write the result as JUnit XML")
    .option("--against <run or version>", "compare with the harness as it was then")
    .option("--against-model <provider/name>", "compare with another model")
    .option("--ablate", "take out each reviewer, check, reflection, skill and context file in turn")
    .option("--add <run>", "write a real run as a case, and rehearse nothing")
    .action(async (job, options) => (await import("../eval.ts")).evaluate(program.opts(), job, options));

  program
    .command("monitor [job]")
    .description("judge a sample of recent real runs, and show the trend")
    .option("--sample <count>", "how many to judge (default: the job's own, or 20)", wholeNumber)
    .action((job, options) => runVerb(program.opts(), (harness) => harness.monitor(job, options)));

  program
    .command("blame [job]")
    .description("find where a job's results shifted, and why")
    .option("--limit <count>", "how many runs to look at, newest first (default: 500)", wholeNumber)
    .action((job, options) => runVerb(program.opts(), (harness) => harness.blame(job, options)));

  program
    .command("agreement [job]")
    .description("say how often a job's verdicts match people's blind decisions, and which are sure")
    .option(
      "--rehearse",
      "score the decided items with today's rubric, prompt and model, and change no result",
    )
    .option("--fit", "propose a correction for the model's lean, or new bands")
    .action((job, options) => runVerb(program.opts(), (harness) => harness.agreement(job, options)));

  program
    .command("audit [job]")
    .description("score earlier items again, with only a name, gender, age or school swapped")
    .option("--trait <name>", "only name, gender, age or school; repeat it for more", addWord)
    .option("--limit <count>", "how many items, newest first (default: 50)", wholeNumber)
    .option("--repeats <count>", "how often each is rehearsed (default: 3)", wholeNumber)
    .action((job, { trait, ...options }) =>
      runVerb(program.opts(), (harness) => harness.audit(job, { ...options, traits: trait })),
    );

  program
    .command("optimize <job>")
    .description("rewrite the text that is marked <!-- tune -->, and propose it if it gains")
    .option("--rounds <count>", "how many rewritings to try (default: 3)", wholeNumber)
    .option("--repeats <count>", "how often each case is rehearsed (default: 3)", wholeNumber)
    .option("--budget <unit=amount>", "such as usd=5 or tokens=500000", addLimit)
    .action((job, options) => runVerb(program.opts(), (harness) => harness.optimize(job, options)));
}
