// The commands that stay up, serve other programs, or look after the store.
import { type Command, Option } from "commander";
import type { Harness } from "../../library/interface.ts";
import { ROLES } from "../../store/tokens.ts";
import { days, port, wholeNumber } from "../option-values.ts";
import { printVerb } from "../session.ts";

export function addOperating(program: Command): void {
  program
    .command("serve")
    .description("run the schedules, the API and the console")
    .option("--port <number>", "0 takes a free one", port, 4747)
    .option("--host <address>", "where to listen", "127.0.0.1")
    .option("--url <address>", "where people open it, behind a proxy")
    .action(async (options) => (await import("../serve.ts")).serve(program.opts(), options));

  program
    .command("worker")
    .description("take items from the queue of a store in Postgres")
    .option("--concurrency <count>", "how many at once", wholeNumber, 8)
    .option(
      "--lease <seconds>",
      "after how long a silence another worker takes over its items",
      wholeNumber,
      60,
    )
    .option("--drain <seconds>", "how long it may finish its items after SIGTERM", wholeNumber, 25)
    .option("--port <number>", "answer probes of its health there", port)
    .option("--host <address>", "where to listen for them", "127.0.0.1")
    .action(async (options) => (await import("../worker.ts")).worker(program.opts(), options));

  program
    .command("migrate")
    .description("copy the store to another database, and verify the copy")
    .option(
      "--from <address>",
      'a postgres:// address, or "sqlite" (default: the one that the harness does not name)',
    )
    .option("--to <address>", "the same (default: the harness's database)")
    .action(async (options) =>
      printVerb(
        program.opts(),
        (harness) => harness.migrate(options),
        (await import("../upkeep.ts")).describeMigrated,
      ),
    );

  const token = program
    .command("token")
    .description("add, list and revoke the tokens of the API and the console");
  token
    .command("add <name>")
    .description("make one; the name is kept with each decision")
    .addOption(new Option("--role <role>", "what it may do").choices(ROLES).default("read"))
    .action(async (name, options) => (await import("../upkeep.ts")).addToken(program.opts(), name, options));
  token.command("list").action(async () => (await import("../upkeep.ts")).listTokens(program.opts()));
  token
    .command("revoke <name>")
    .action(async (name) => (await import("../upkeep.ts")).revokeToken(program.opts(), name));

  program
    .command("mcp")
    .description("offer the jobs and their results to another agent, over standard input and output")
    .action(async () => (await import("../serve.ts")).mcp(program.opts()));

  program
    .command("hook")
    .description("judge one of Claude Code's calls, from standard input, by the harness's rules")
    .action(async () => (await import("../claude-code.ts")).hook(program.opts()));

  program
    .command("forget <job> <item>")
    .description("erase one item from the store, for good")
    .option("--dry-run", "only say what it would erase")
    .action(async (job, item, options) => {
      const { describeForgotten } = await import("../upkeep.ts");
      const verb = (harness: Harness) => harness.forget(job, item, options);
      await printVerb(program.opts(), verb, (result) => describeForgotten(result, options.dryRun));
    });

  program
    .command("prune")
    .description("erase old runs from the store, for good")
    .requiredOption("--older-than <days>", "those that ended longer ago", days)
    .option("--dry-run", "only count them")
    .action(async (options) => {
      const { describePruned } = await import("../upkeep.ts");
      const verb = (harness: Harness) => harness.prune(options);
      await printVerb(program.opts(), verb, (result) => describePruned(result, options.dryRun));
    });
}
