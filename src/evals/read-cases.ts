// The files in evals/, read against the harness that they test. What they name on disk is found elsewhere.
import { posix } from "node:path";
import * as z from "zod";
import type { Mail, TakenResult } from "../documents/item.ts";
import { checksKey, readChecks } from "../harness/checks.ts";
import type { Job, LoadedHarness } from "../harness/harness.ts";
import { type Keys, readKeys, text } from "../harness/keys.ts";
import { splitFrontMatter } from "../harness/markdown.ts";
import { type At, type Problems, suggest } from "../harness/problems.ts";
import type { Examination, PersonsReply } from "../rehearsal/rehearsal.ts";
import { type Expectation, readExpectations } from "./expectations.ts";

/** The folder of the cases that put a prompt to an agent, unless a job has this name. */
export const ASK = "ask";

const map = z.record(z.string(), z.unknown());
const header = z.string().default("");
const textOrNull = z.string().nullable().default(null);
const word = z.union([text, z.number().transform(String)], "must be a text");

const reply = z.union(
  [
    z.union([z.string(), z.number(), z.boolean()]).transform((given): PersonsReply => {
      if (given === "approve" || given === "reject")
        return { decision: given === "approve" ? "approved" : "rejected", text: "" };
      return { decision: "answered", text: String(given) };
    }),
    z
      .strictObject({ approve: z.string(), reject: z.string(), answer: word, to: text })
      .partial()
      .refine(
        ({ to: _to, ...rest }) => Object.keys(rest).length === 1,
        "takes one of approve, reject and answer",
      )
      .transform(
        ({ approve, reject, answer, to }): PersonsReply => ({
          decision: approve !== undefined ? "approved" : reject !== undefined ? "rejected" : "answered",
          text: approve ?? reject ?? answer ?? "",
          to,
        }),
      ),
  ],
  "must be approve, reject, an answer's text, or a map such as { reject: Too long. }",
);

const CASE_KEYS = {
  item: word,
  text: z.string().min(1),
  fields: map,
  mail: z
    .strictObject({
      from: header,
      name: header,
      to: z.array(text).default([]),
      subject: header,
      date: header,
      id: header,
    })
    .transform((mail): Mail => ({ ...mail, references: [] })),
  result: z
    .strictObject({
      stages: map.default({}),
      verdict: textOrNull,
      total: z.number().nullable().default(null),
      decision: textOrNull,
      note: textOrNull,
      by: textOrNull,
      sure: z.boolean().nullable().default(null),
      duplicates: z.array(text).default([]),
    })
    .transform((result): TakenResult => ({ ...result, origin: "" })),
  input: map,
  prompt: text,
  agent: text,
  date: text.regex(/^\d{4}-\d\d-\d\d$/, "must be a date such as 2027-01-31"),
  files: text,
  expect: map,
  checks: checksKey,
  answers: z.array(reply),
  calls: z.array(
    z.strictObject({
      tool: text,
      args: map.optional(),
      result: z.unknown().optional(),
      failed: z.boolean().optional(),
    }),
  ),
};

export interface Case extends Examination {
  /** evals/screen/ada.md is screen/ada. */
  name: string;
  file: string;
  /** It is undefined for a case that asks an agent. */
  job: Job | undefined;
  given: Keys<typeof CASE_KEYS>["values"];
  expectations: Expectation[];
  at(...path: PropertyKey[]): At;
}

/** A case with an error is reported and left out. What is in a folder below a job's is material for its cases. */
export function readCases(harness: LoadedHarness, problems: Problems): Case[] {
  const folders = [...harness.jobs.keys(), ASK];
  const cases: Case[] = [];
  const strays: string[] = [];
  for (const [file, written] of Object.entries(harness.files)) {
    if (!/^evals\/.*\.(md|md\.txt|markdown)$/i.test(file) || /\/readme\.md$/i.test(file)) continue;
    const folder = posix.dirname(file).slice("evals/".length).normalize();
    if (!folders.includes(folder)) {
      if (!folders.some((other) => folder.startsWith(`${other}/`))) strays.push(file);
    } else if (!/\.md$/i.test(file)) {
      problems.error({ file, line: 1 }, "This file is not loaded. Rename it so that it ends in .md.");
    } else {
      const read = readCase(harness, file, written, harness.jobs.get(folder), problems);
      if (read) cases.push(read);
    }
  }
  const material = cases.flatMap(({ file, given }) =>
    [given.files, given.item].flatMap((path) =>
      path ? [posix.join(path, "/"), posix.join(file, "..", path, "/")] : [],
    ),
  );
  for (const file of strays.filter((stray) => !material.some((path) => `${stray}/`.startsWith(path)))) {
    const folder = posix.dirname(file).slice("evals/".length);
    const cause = folder ? `There is no job "${folder}".` : "A case stands in a folder named after its job.";
    problems.error({ file, line: 1 }, `${cause} Move it to evals/<job>/. ${suggest(folder, folders)}`);
  }
  return cases;
}

function readCase(
  harness: LoadedHarness,
  file: string,
  written: string,
  job: Job | undefined,
  problems: Problems,
): Case | undefined {
  const { yaml, sound, body } = splitFrontMatter(file, written, problems);
  if (!sound) return undefined;
  const { values: given, has, at } = readKeys(yaml, CASE_KEYS, problems);
  const allowed: (keyof typeof CASE_KEYS)[] = job
    ? ["input", ...(job.forEach ? (["item", "text", "fields"] as const) : [])]
    : ["prompt", "agent"];
  if (job?.forEach?.kind === "results") allowed.push("result");
  const whose = job ? `The job ${job.name}` : `A case in evals/${ASK}/`;
  for (const key of ["item", "text", "fields", "result", "input", "prompt", "agent"] as const)
    if (has(key) && !allowed.includes(key))
      problems.error(at(key), `${whose} takes no "${key}". It takes: ${allowed.join(", ")}.`);
  if (job?.forEach && !has("item") && !has("text") && !has("fields"))
    problems.error(
      at(),
      `${whose} works on an item. Name one, as in "item: inbox/ada.pdf", or give its "text".`,
    );
  if (!job && !has("prompt")) problems.error(at(), `${whose} needs a "prompt". Add what the agent is asked.`);
  if (given.agent !== undefined && !harness.agents.has(given.agent))
    problems.error(
      at("agent"),
      `Unknown agent "${given.agent}". ${suggest(given.agent, harness.agents.keys())}`,
    );

  const read = {
    name: file.slice("evals/".length, -".md".length).normalize(),
    file,
    job,
    given,
    expectations: readExpectations(given.expect ?? {}, job, at, problems),
    checks: readChecks(given.checks, at, problems),
    description: body.text.replace(/<!--.*?-->/gs, "").trim(),
    at,
  };
  if (!has("expect") && !has("checks") && !read.description)
    problems.warning(
      at(),
      'This case passes whenever its run ends. Add "expect", "checks", or a description.',
    );
  return problems.list().some((problem) => problem.file === file && problem.severity === "error")
    ? undefined
    : read;
}
