// This file holds all that the tool Propose says to a model.

export const PROPOSE_DESCRIPTION =
  "Propose a change to your harness (rules, agents, jobs, skills, knowledge), for a person to accept. With no arguments it gives the files and their formats.";
export const NO_REASON = "Give a reason: a person decides on it.";

export function proposed(id: string): string {
  return `Proposal ${id} waits for a person. Nothing has changed yet, so do not say that it has.`;
}

export function notProposed(problem: string): string {
  return `Nothing was proposed. ${problem}\nFor the formats, call Propose with no arguments.`;
}

export const TAGS = `A rule is a list item that ends in a tag, in backticks:
- Never send mail. \`deny: mcp__mail__send\`
- Ask before a change to outbox/. \`ask: Edit(outbox/**)\`
- Never state a salary. \`avoid: /salary:? *\\d/i\`
- Mark what is confidential. \`flag: /revenue/i\`
- Give no verdict on a person. \`judge\``;

export const CHECKS = `checks: a list, each one of headings: [...], matches: /re/, avoid: /re/, command: "...", quotes: <folder>, unchanged: [globs]`;

const MOST_PATHS = 100;

export function formats(paths: string[]): string {
  return `The harness's files, from its folder:
${paths.slice(0, MOST_PATHS).join("\n")}${paths.length > MOST_PATHS ? "\n…" : ""}

Each is Markdown, with its settings in YAML front matter. Read a file before you edit it.

HARNESS.md: the briefing that every agent gets. Keys: model, tools, context, permissions: {allow, ask, deny}, budget: {turns, usd, minutes}, on-end, capture.
${TAGS}

agents/<name>.md: its instructions. Keys: description, tools: [Read, Write, Edit, Glob, Grep, Bash, WebFetch, AskUser], context: [files], signals: [words that send a message to it], permissions, checks.

skills/<name>/SKILL.md: instructions that are loaded on demand, or by /<name>. Keys: name, description.

knowledge/<topic>.md: facts, in plain text. knowledge/jobs/<job>.md goes to each stage of that job.

jobs/<name>.md: a repeatable process. Keys: description, for-each: <glob>, inputs: {<name>: {type: text}}. Each stage is a "## <name>" heading, a yaml code block, then its instructions, which may use {{ input.<name> }}, {{ stages.<name> }} and {{ date }}.
A stage's keys: one of agent, run (a command), approval (a question); and reads: [stages or files], writes: <path>, rubric: <file>, schema: <file>, review: <stage>, ${CHECKS}.

A rubric, in context/: front matter "verdicts: {yes: 8, no: 0}", and a "## <criterion>" heading for each, with lines such as "- 1: none" and "- 5: proven".`;
}
