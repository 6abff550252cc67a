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

<<<<<<< HEAD
addStarting(program);
addWorking(program);
addImproving(program);
addDeciding(program);
addFollowing(program);
addOperating(program);
=======
const flags = (): Flags => program.opts();
/** For each verb that takes a run as far as it goes. */
const carry = (verb: (harness: Harness) => Promise<RunResult>): Promise<void> =>
  withHarness(flags(), async (session) => finish(flags(), session, await verb(session.harness)));
const list = async <T>(
  verb: (harness: Harness) => Promise<T>,
  describe: (result: T, command: string) => string,
) => void (await report(flags(), ({ harness }) => verb(harness), describe));
const upkeep = (): Promise<typeof import("./upkeep.ts")> => import("./upkeep.ts");

program
  .command("init [example] [dir]")
  .description(
    "start a harness, empty or from an example: resume-screener, invoices, ticket-triage, complaints, bug-fixer, delivery, research, assistant",
  )
  .option("--claude", "hold Claude Code to the harness's rules, and teach it to write a harness")
  .action(async (example, dir, { claude }) =>
    claude
      ? (await import("./claude-code.ts")).initClaude(flags(), example, dir)
      : (await import("./init.ts")).init(flags(), example, dir),
  );

program
  .command("new <description> [samples...]")
  .description("draft a job from your description, try it on sample files, and propose it")
  .action(async (description, samples) => (await import("./new.ts")).draftNew(flags(), description, samples));

program
  .command("check")
  .description("validate the harness and grade its rules, running nothing")
  .action(() => commands.check(flags()));

program
  .command("doctor")
  .description("try the store, the models, the servers and the sandbox")
  .action(() => commands.doctor(flags()));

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
    if (options.due) return (await upkeep()).runDue(flags(), job, options);
    if (options.new) throw new PitwallError("--new goes with --due.");
    return carry((harness) => harness.run(job, { ...options, items }));
  });

program
  .command("ask [prompt]")
  .description("ask an agent one thing; with no prompt, it is read from standard input")
  .option("--agent <name>", "who answers")
  .option("--prompt-file <file>", "read the prompt from a file")
  .option("--conversation <id>", "go on with this conversation, or begin it; any name will do")
  .action((prompt, options) => commands.ask(flags(), prompt, options));

program
  .command("chat")
  .description("talk to the harness")
  .option("--agent <name>", "who answers, whatever the signals")
  .option("--conversation <id>", "go on with this conversation, or begin it")
  .action(async (options) => (await import("./chat.ts")).chat(flags(), options));

program
  .command("harden")
  .description("propose rules and checks for advisory rules and repeated failures")
  .action(() => carry((harness) => harness.harden()));

program
  .command("calibrate <job> <item> <feedback...>")
  .description("turn feedback on one verdict into a proposed rule, and show what it would change")
  .option("--limit <count>", "how many other items to recheck, newest first (default: 50)", wholeNumber)
  .action((job, item, words, options) =>
    carry((harness) => harness.calibrate(job, item, words.join(" "), options)),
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
  .action(async (job, options) => (await import("./eval.ts")).evaluate(flags(), job, options));

program
  .command("monitor [job]")
  .description("judge a sample of recent real runs, and show the trend")
  .option("--sample <count>", "how many to judge (default: the job's own, or 20)", wholeNumber)
  .action((job, options) => carry((harness) => harness.monitor(job, options)));

program
  .command("blame [job]")
  .description("find where a job's results shifted, and why")
  .option("--limit <count>", "how many runs to look at, newest first (default: 500)", wholeNumber)
  .action((job, options) => carry((harness) => harness.blame(job, options)));

program
  .command("agreement [job]")
  .description("say how often a job's verdicts match people's blind decisions, and which are sure")
  .option("--rehearse", "score the decided items with today's rubric, prompt and model, and change no result")
  .option("--fit", "propose a correction for the model's lean, or new bands")
  .action((job, options) => carry((harness) => harness.agreement(job, options)));

program
  .command("audit [job]")
  .description("score earlier items again, with only a name, gender, age or school swapped")
  .option("--trait <name>", "only name, gender, age or school; repeat it for more", addWord)
  .option("--limit <count>", "how many items, newest first (default: 50)", wholeNumber)
  .option("--repeats <count>", "how often each is rehearsed (default: 3)", wholeNumber)
  .action((job, { trait, ...options }) =>
    carry((harness) => harness.audit(job, { ...options, traits: trait })),
  );

program
  .command("optimize <job>")
  .description("rewrite the text that is marked <!-- tune -->, and propose it if it gains")
  .option("--rounds <count>", "how many rewritings to try (default: 3)", wholeNumber)
  .option("--repeats <count>", "how often each case is rehearsed (default: 3)", wholeNumber)
  .option("--budget <unit=amount>", "such as usd=5 or tokens=500000", addLimit)
  .action((job, options) => carry((harness) => harness.optimize(job, options)));

program
  .command("inbox")
  .description("list what waits for a person")
  .action(() => list((harness) => harness.inbox(), describeInbox));

program
  .command("approve <id>")
  .description("approve what waits and carry its run on, or accept a proposal")
  .option("--note <text>", "kept with the decision")
  .action((id, options) => carry((harness) => harness.approve(id, options)));

program
  .command("reject <id>")
  .description("reject what waits, and carry its run on")
  .option("--note <text>", "why; the agent is given it")
  .option("--to <stage>", "send the run back to this stage")
  .action((id, options) => carry((harness) => harness.reject(id, options)));

program
  .command("answer <id> <text...>")
  .description("answer a question and carry its run on, or ask for a proposal's revision")
  .action((id, words) => carry((harness) => harness.answer(id, words.join(" "))));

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
  .action(async (job, options) => (await import("./results.ts")).results(flags(), job, options));

program
  .command("decide <job> [item] [verdict]")
  .description("record your own decision on a result, or many from a table")
  .option("--note <text>", "kept with the decision")
  .option("--value <name=value>", "your own value for a criterion or a choice; repeat it for more", addInput)
  .option("--from <file>", 'a .csv or .xlsx file with the columns "item" and "decision"')
  .option("--blind", "you decided without the model's verdict, on items not picked for their outcome")
  .action(async (job, item, verdict, options) =>
    (await import("./results.ts")).decide(flags(), [job, item, verdict], options),
  );

program
  .command("runs")
  .description("list the runs, newest first")
  .option("--limit <count>", "how many (default: 50)", wholeNumber)
  .option("--status <status>", "only those that are running, waiting, done, blocked, failed or cancelled")
  .action((options) => list((harness) => harness.runs(options), describeRuns));

program
  .command("show <run>")
  .description("show a run: its items, or each step with its model, tokens, cost and time")
  .action((run) =>
    list(
      (harness) => harness.show(run),
      (shown, command) => describeShown(runAsShown(shown), command),
    ),
  );

program
  .command("resume <run>")
  .description("go on with a run that failed, was interrupted or is blocked")
  .option("--from <stage>", "do this stage and the later ones again, on today's harness")
  .action((run, options) => carry((harness) => harness.resume(run, options)));

program
  .command("cancel <run>")
  .description("stop a run for good")
  .action((run) => list((harness) => harness.cancel(run), describeCancelled));

program
  .command("serve")
  .description("run the schedules, the API and the console")
  .option("--port <number>", "0 takes a free one", port, 4747)
  .option("--host <address>", "where to listen", "127.0.0.1")
  .option("--url <address>", "where people open it, behind a proxy")
  .action(async (options) => (await import("./serve.ts")).serve(flags(), options));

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
  .action(async (options) => (await import("./worker.ts")).worker(flags(), options));

program
  .command("migrate")
  .description("copy the store to another database, and verify the copy")
  .option(
    "--from <address>",
    'a postgres:// address, or "sqlite" (default: the one that the harness does not name)',
  )
  .option("--to <address>", "the same (default: the harness's database)")
  .action(async (options) => list((harness) => harness.migrate(options), (await upkeep()).describeMigrated));

const token = program
  .command("token")
  .description("add, list and revoke the tokens of the API and the console");
token
  .command("add <name>")
  .description("make one; the name is kept with each decision")
  .addOption(new Option("--role <role>", "what it may do").choices(ROLES).default("read"))
  .action(async (name, options) => (await upkeep()).addToken(flags(), name, options));
token.command("list").action(async () => (await upkeep()).listTokens(flags()));
token.command("revoke <name>").action(async (name) => (await upkeep()).revokeToken(flags(), name));

program
  .command("mcp")
  .description("offer the jobs and their results to another agent, over standard input and output")
  .action(async () => (await import("./serve.ts")).mcp(flags()));

program
  .command("hook")
  .description("judge one of Claude Code's calls, from standard input, by the harness's rules")
  .action(async () => (await import("./claude-code.ts")).hook(flags()));

program
  .command("forget <job> <item>")
  .description("erase one item from the store, for good")
  .option("--dry-run", "only say what it would erase")
  .action(async (job, item, options) => {
    const { describeForgotten } = await upkeep();
    const verb = (harness: Harness) => harness.forget(job, item, options);
    await list(verb, (result) => describeForgotten(result, options.dryRun));
  });

program
  .command("prune")
  .description("erase old runs from the store, for good")
  .requiredOption("--older-than <days>", "those that ended longer ago", days)
  .option("--dry-run", "only count them")
  .action(async (options) => {
    const { describePruned } = await upkeep();
    const verb = (harness: Harness) => harness.prune(options);
    await list(verb, (result) => describePruned(result, options.dryRun));
  });
>>>>>>> main

program
  .command("first-run", { hidden: true })
  .option("--again")
  .action(async (options) => (await import("./first-run.ts")).firstRun(program.opts(), options));

program.parseAsync().catch((error) => exitWith(error, program.opts()));
