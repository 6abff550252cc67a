// The commands that make a harness and check it.
import { type Command, Option } from "commander";
import { check, doctor } from "../check.ts";

export function addStarting(program: Command): void {
  program
    .command("init [example] [dir]")
    .description(
      "start a harness, empty or from an example: resume-screener, invoices, ticket-triage, complaints, bug-fixer, delivery, research, assistant",
    )
    .option("--claude", "hold Claude Code to the harness's rules, and teach it to write a harness")
    .action(async (example, dir, { claude }) =>
      claude
        ? (await import("../claude-code.ts")).initClaude(program.opts(), example, dir)
        : (await import("../init.ts")).init(program.opts(), example, dir),
    );

  program
    .command("new <description> [samples...]")
    .description("draft a job from your description, try it on sample files, and propose it")
    .addOption(
      new Option("--kind <kind>", "score with a rubric, or read fields (default: the model chooses)").choices(
        ["score", "read"],
      ),
    )
    .action(async (description, samples, options) =>
      (await import("../new.ts")).draftNew(program.opts(), description, samples, options),
    );

  program
    .command("check")
    .description("validate the harness and grade its rules, running nothing")
    .action(() => check(program.opts()));

  program
    .command("doctor")
    .description("try the store, the models, the servers and the sandbox")
    .action(() => doctor(program.opts()));
}
