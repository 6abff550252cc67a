// The examples are harnesses that come with Pitwall. One can be copied as a start, as when no model can draft a job.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { wordRanker } from "../documents/rank-by-words.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { ignoreKeys } from "../upkeep/keys.ts";
import { modelLines, type NamedModel } from "./named-model.ts";

/** This source file and the built files are all two folders below the package's top. */
export const EXAMPLES = fileURLToPath(new URL("../../examples", import.meta.url));

export interface Example {
  name: string;
  description: string;
  /** The job to try first. An example without one is used by chatting. */
  job: string | null;
  /** Whether that job has a folder of files, so that it can be tried on a person's own. */
  takesFiles: boolean;
}

/** These examples need no terminal. `about` has the words by which a job is found to be like the example. */
const STARTERS = [
  {
    name: "resume-screener",
    description: "Scores each resume against a rubric, with a quote for each score.",
    job: "screen",
    takesFiles: true,
    about:
      "score screen rank grade rate assess judge review shortlist criteria rubric resume candidate application essay proposal",
  },
  {
    name: "invoices",
    description: "Reads the supplier, date and amounts of each invoice, and checks them against its order.",
    job: "invoices",
    takesFiles: true,
    about: "extract read pull record field value date amount total number invoice receipt form statement",
  },
  {
    name: "ticket-triage",
    description: "Gives each row of a table of tickets a category and a priority.",
    job: "triage",
    takesFiles: false,
    about: "sort triage classify label route category priority urgent ticket request message mail complaint",
  },
  {
    name: "research",
    description: "Answers a question from a folder of reports, and checks each citation.",
    job: "research",
    takesFiles: false,
    about: "answer question research search cite citation source study literature",
  },
  {
    name: "assistant",
    description: "Talks with you about your files, drafts replies, and keeps notes.",
    job: null,
    takesFiles: false,
    about: "chat talk assistant conversation notes remember",
  },
] as const;

export const STARTING_EXAMPLES: Example[] = STARTERS.map(({ about: _about, ...example }) => example);

/** Returns the name of the example that shares most words with a job's description, or else the screener's. */
export function nearestExample(description: string): string {
  const [best] = wordRanker(STARTERS.map(({ about }) => about))(description);
  return (STARTERS.find(({ about }) => about === best) ?? STARTERS[0]).name;
}

export function startFromNearest(description: string): string {
  const name = nearestExample(description);
  return `You can start from the nearest example instead, and change it to fit: pitwall init ${name}`;
}

/** What running an example in place leaves behind. */
const isLeftover = (name: string): boolean => name.startsWith(".") || name === "reports" || name === "drafts";

export function exampleNames(): string[] {
  return readdirSync(EXAMPLES).filter((name) => !isLeftover(name));
}

function partsOf(example: string | undefined): string[] {
  return example ? readdirSync(join(EXAMPLES, example)).filter((name) => !isLeftover(name)) : ["HARNESS.md"];
}

/** Throws if the folder already has a file or folder that `copyExample` would write. */
export function requireRoom(folder: string, example: string | undefined): void {
  const taken = partsOf(example).filter((name) => existsSync(join(folder, name)));
  if (taken.length > 0)
    throw new PitwallError(`${folder} already has ${taken.join(", ")}. Name another folder.`);
}

const EMPTY = "---\n---\nYou answer questions about the files in this folder.\n";

/** Changes no file that exists. With no example, it starts an empty harness. */
export function copyExample(
  folder: string,
  example: string | undefined,
  model: NamedModel | undefined,
): void {
  requireRoom(folder, example);
  mkdirSync(folder, { recursive: true });
  const source = example && join(EXAMPLES, example);
  if (source)
    for (const name of partsOf(example)) cpSync(join(source, name), join(folder, name), { recursive: true });
  const briefing = source ? readFileSync(join(source, "HARNESS.md"), "utf8") : EMPTY;
  writeFileSync(
    join(folder, "HARNESS.md"),
    briefing.replace("---\n", () => `---\n${model ? modelLines(model) : ""}`),
  );
  if (!existsSync(join(folder, ".gitignore"))) ignoreKeys(folder);
}
