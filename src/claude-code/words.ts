// This is the skill that teaches a coding agent to write a harness. The details stay in the manual.
import { SKILL_MARK } from "../harness/claude/installed.ts";

const FENCE = "```";

/** `manual` and `harness` are folders, named from the project's top or in full. */
export function skillText(where: { command: string; manual: string; harness: string }): string {
  const { command, manual, harness } = where;
  const pitwall = harness === "." ? command : `${command} -C ${JSON.stringify(harness)}`;
  const alias = pitwall === "pitwall" ? "" : ` Below, \`pitwall\` stands for \`${pitwall}\`.`;
  return `---
name: pitwall
description: Write, check and measure a Pitwall harness, a folder of Markdown that has a model score, sort or extract from many documents with quoted evidence. Use it to screen, triage or review items again and again, and before editing HARNESS.md, jobs/, agents/, evals/ or a rubric.
metadata:
${SKILL_MARK}
---
# Write a Pitwall harness

The harness is in \`${harness}\`.${alias}
The manual is in \`${manual}\`. Read the page on a key before you use it, and do not guess keys.

## 1. Write
Look at two or three real items first, and ask the person what a good result is. Then write these files.
Or let \`pitwall new "<the job>" <samples…>\` draft them. It calls the model, and the person approves the draft.

\`HARNESS.md\` has the settings and the briefing. Keep the model that it names, or ask which to use.
${FENCE}markdown
---
model: ollama/qwen3:8b
tools: []
---
You assess applications for our small grants.
${FENCE}

\`jobs/assess.md\` has the work, as stages. Use \`fields\` to read values and \`rubric\` to judge. Code checks each quote.
${FENCE}\`markdown
---
for-each: inbox/*
report: reports/{{ date }}.xlsx
---
## extract
${FENCE}yaml
fields:
  amount: { type: number, description: The sum that is asked for }
  area: [health, education, other]
${FENCE}
Read this application.

## score
${FENCE}yaml
rubric: context/rubric.md
${FENCE}
Score this application.
${FENCE}\`

The report's name sets its format: xlsx, csv, html or md. For the rows of a table, write \`for-each: { rows: export.csv, key: id }\`.
A job has one source of items, so files and rows need two jobs, which can share a rubric. The rubric gives the job's verdict.

\`context/rubric.md\` has a heading for each criterion. Each level above the lowest must be something that a quote can show.
${FENCE}markdown
---
verdicts: { fund: 5, discuss: 3, decline: 0 }
---
## Plan
- 1: no steps are named
- 3: steps, without dates
- 5: steps with dates
${FENCE}

Code adds up the levels, and the numbers in \`verdicts\` are the lowest totals. With \`must\` or \`weights\`, one criterion can settle the verdict.

A rule is only advice unless its list item ends in a tag, such as \`deny: Edit(originals/**)\` or \`ask: Read(payroll/**)\`.
A hook holds you to these rules too, as far as \`pitwall check\` says. Never weaken a rule to get past it, and ask the person instead.

## 2. Check
Run \`pitwall check\` after each edit, and mend each error and warning. It calls no model.
Then try one item with \`pitwall run assess --item inbox/<file> --json\`, and read its reasons and quotes.
\`pitwall run assess\` takes all new items, \`--again\` takes all anew, and \`pitwall results assess\` prints the table.
Exit code 3 means that the run waits for a person. With 4 it is blocked, and \`pitwall show <run>\` says why.

## 3. Measure
\`pitwall eval --add <run>\` keeps a run's items as cases in \`evals/\`. Have the person correct what each expects.
\`pitwall eval\` gives the pass rate, and \`pitwall eval --against <run>\` says whether your change helped.
Each case runs three times, unless you give \`--repeats\`. A comparison shows nothing until at least six cases differ, so collect twenty or more.
\`pitwall agreement\` says how often verdicts match the person's blind decisions, which \`trust\` in a job collects.
Report the interval with the rate. Runs and evals call the model, so ask before a large one. Leave \`approve\` and \`decide\` to the person.

## Pages of the manual
| For | Read |
|---|---|
| Starting, settings and models | new.md, harness.md, models.md |
| Jobs, stages and their items | jobs.md, stages.md, items.md, tables.md |
| Scores, values and checks | rubrics.md, fields.md, checks.md |
| Rules and agents | rules.md, agents.md |
| Results and measuring | results.md, reports.md, evals.md, trust.md |
| A gate in CI, and all commands | ci.md, commands.md |
`;
}
