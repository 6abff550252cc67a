// Pitwall's side, in this checkout or in an earlier release's: a harness with no setting but its rubric.
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { scratch, write } from "../lift/workspace.mjs";
import { rubricOf } from "./sets.mjs";

export async function openHarnessed(checkout, model, set) {
  const { openHarness } = await import(pathToFileURL(join(resolve(checkout), "dist/library/index.js")));
  const folder = scratch();
  write(folder, {
    "HARNESS.md": `---\nmodel: ${JSON.stringify(model)}\ntools: []\n---\n${set.briefing}\n`,
    "context/rubric.md": rubricOf(set),
    "jobs/score.md": "---\nfor-each: item\nrubric: context/rubric.md\n---\n",
  });
  const harness = await openHarness(folder);
  return {
    async answer({ text }) {
      write(folder, { item: text });
      const [{ run, status, error, output }] = (await harness.run("score", { again: true })).items;
      if (status === "failed") throw new Error(error);
      const { steps } = await harness.show(run);
      const scores = output ? Object.values(output.scores) : set.criteria.map(() => undefined);
      return {
        levels: scores.map((score) => score?.score ?? null),
        spans: scores.map((score) => (score?.quotes ?? []).map((quote) => spanOf(quote.text, text))),
        probabilities: steps.findLast(({ path }) => /\blevels$/.test(path))?.input ?? undefined,
        usages: steps.flatMap(({ usage }) => usage ?? []),
      };
    },
    async close() {
      await harness.close();
      rmSync(folder, { recursive: true });
    },
  };
}

/** Where a quote stands in the set's own text, so that the results hold none of that text. */
export function spanOf(quote, text) {
  const parts = quote.match(/[\p{L}\p{N}]+/gu) ?? [];
  const found = new RegExp(parts.join("[^\\p{L}\\p{N}]*"), "u").exec(text);
  return found ? [found.index, found.index + found[0].length] : [0, 0];
}
