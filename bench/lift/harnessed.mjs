// Pitwall's side: two small harnesses, run through the library's public interface.
import { rmSync } from "node:fs";
import { BRIEFING, bugPrompt, MAX_OUTPUT, TEST_COMMAND, TOOLS, TURNS } from "./task.mjs";
import { scratch, write } from "./workspace.mjs";

const FIX = `---
writes: solution.py
attempts: ${TURNS}
checks:
  - command: ulimit -v 2000000; timeout 10 ${TEST_COMMAND}
---
`;

export async function openHarnessed(model, workspace, openHarness) {
  const folder = scratch();
  const briefing = (kind, tools) => `---
model: tested
models: { tested: { model: ${JSON.stringify(model)}, max-output: ${MAX_OUTPUT} } }
tools: [${tools}]
permissions: { allow: [${tools.length > 0 ? "Edit(solution.py), Bash" : ""}] }
budget: { turns: ${TURNS} }
---
${BRIEFING[kind]}
`;
  write(folder, { "HARNESS.md": briefing("scoring", []) });
  const harness = await openHarness(folder, { workspace: workspace.folder });

  async function spentOn({ run, status, error }) {
    if (status === "failed") throw new Error(error);
    const { steps } = await harness.show(run);
    const calls = steps.filter(({ kind }) => kind === "model");
    // A run's own total counts a repeated opening once, and the plain loop's does not.
    const sum = (key) => calls.reduce((total, { usage }) => total + (usage?.[key] ?? 0), 0);
    return { replies: calls.map(({ text }) => text), input: sum("input"), output: sum("output"), status };
  }

  return {
    async scoring({ task, rubric, document, truth }) {
      write(folder, {
        "HARNESS.md": briefing("scoring", []),
        "context/rubric.md": rubric,
        "jobs/work.md": `---\nfor-each: document.txt\nrubric: context/rubric.md\n---\n${task}\n`,
      });
      workspace.reset({ "document.txt": document });
      const [item] = (await harness.run("work", { again: true })).items;
      const scores = truth.map(({ title }) => {
        const given = item.output?.scores[title.toLowerCase()];
        return { level: given?.score ?? null, quotes: given?.quotes.map(({ text }) => text) };
      });
      return { ...(await spentOn(item)), scores };
    },
    async bugs(given) {
      write(folder, {
        "HARNESS.md": briefing("bugs", TOOLS),
        "jobs/work.md": FIX + bugPrompt(given),
      });
      return spentOn(await harness.run("work"));
    },
    async close() {
      await harness.close();
      rmSync(folder, { recursive: true });
    },
  };
}
