// The `pitwall` command. Its subcommands are declared in commands/, in the order in which the help lists them.
import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { addDeciding } from "./commands/deciding.ts";
import { addFollowing } from "./commands/following.ts";
import { addImproving } from "./commands/improving.ts";
import { addOperating } from "./commands/operating.ts";
import { addStarting } from "./commands/starting.ts";
import { addWorking } from "./commands/working.ts";
import { exitWith } from "./session.ts";

const program = new Command("pitwall")
  .description(manifest.description)
  .version(manifest.version)
  .option("-C <folder>", "the harness folder (default: this one, or the only harness in it)")
  .option("--workspace <folder>", "where items, reports and the agents' files are")
  .option("--model <provider/name>", "replace every model in the harness (also PITWALL_MODEL)")
  .option("--json", "print the result as JSON")
  .configureHelp({ showGlobalOptions: true })
  .addHelpText(
    "after",
    "\nExit: 0 done, 1 failed or cancelled, 2 wrong call or invalid harness, 3 waiting, 4 blocked, 5 fail-if holds.",
  )
  .exitOverride();

addStarting(program);
addWorking(program);
addImproving(program);
addDeciding(program);
addFollowing(program);
addOperating(program);

program
  .command("first-run", { hidden: true })
  .option("--again")
  .action(async (options) => (await import("./first-run.ts")).firstRun(program.opts(), options));

program.parseAsync().catch((error) => exitWith(error, program.opts()));
