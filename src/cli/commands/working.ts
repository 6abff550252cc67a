// The commands that set a model to work.

import type { Command } from "commander";
import { PitwallError } from "../../harness/pitwall-error.ts";
import { ask } from "../ask.ts";
import { runVerb } from "../finish.ts";
import { addInput, addItem } from "../option-values.ts";

export function addWorking(program: Command): void {
  program
    .command("run [job]")
    .description("run a job; one with items takes those that it has not taken yet")
    .option("--input <name=value>", "give one of the job's inputs; repeat it for more", addInput)
    .option("--item <path>", "take only this file or folder, wherever it is; repeat it for more", addItem)
    .option("--again", "take each item anew")
    .option("--due", "run what the schedules and watches owe, as from cron or CI")
    .option("--new", "let --due make the store")
    .action(async (job, { item: items, ...options }) => {
      if (options.due && items) throw new PitwallError("--item does not go with --due.");
      if (options.due) return (await import("../upkeep.ts")).runDue(program.opts(), job, options);
      if (options.new) throw new PitwallError("--new goes with --due.");
      return runVerb(program.opts(), (harness) => harness.run(job, { ...options, items }));
    });

  program
    .command("ask [prompt]")
    .description("ask an agent one thing; with no prompt, it is read from standard input")
    .option("--agent <name>", "who answers")
    .option("--prompt-file <file>", "read the prompt from a file")
    .option("--conversation <id>", "go on with this conversation, or begin it; any name will do")
    .action((prompt, options) => ask(program.opts(), prompt, options));

  program
    .command("chat")
    .description("talk to the harness")
    .option("--agent <name>", "who answers, whatever the signals")
    .option("--conversation <id>", "go on with this conversation, or begin it")
    .action(async (options) => (await import("../chat.ts")).chat(program.opts(), options));
}
