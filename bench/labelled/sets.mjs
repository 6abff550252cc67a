// Public sets that people labelled, each as a rubric and its cases. They are read from where the user has put them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { seeded } from "../lift/seeded.mjs";

const SEED = 20261227;
const json = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** Each takes the root of the set's repository, and the name of a part. A level is its place in `levels`. */
export const SETS = { contractnli, pubmedqa };

/** Koreeda and Manning, 2021. The 10 shortest contracts of dev.json, or the 20 shortest of test.json. */
function contractnli(folder, part) {
  const { labels, documents } = json(folder, "dataset", part === "tuning" ? "dev.json" : "test.json");
  const shortest = documents.toSorted((a, b) => a.text.length - b.text.length);
  return {
    briefing: "You review non-disclosure agreements.",
    levels: ["not mentioned", "contradicted", "entailed"],
    criteria: Object.values(labels).map((label) => ({
      title: label.short_description,
      about: label.hypothesis,
    })),
    cases: shortest
      .slice(0, part === "tuning" ? 10 : 20)
      .map(({ id, text, spans, annotation_sets: [set] }) => ({
        id: String(id),
        text,
        truth: Object.keys(labels).map((key) => ({
          level: ["NotMentioned", "Contradiction", "Entailment"].indexOf(set.annotations[key].choice),
          spans: set.annotations[key].spans.map((span) => spans[span]),
        })),
      })),
  };
}

/** Jin and others, 2019. Drawn with a seed: 80 questions outside its test part, or 150 inside, or those and 250 more. */
function pubmedqa(folder, part) {
  const [all, tested] = ["ori_pqal.json", "test_ground_truth.json"].map((file) => json(folder, "data", file));
  const ids = Object.keys(all).filter((id) => id in tested === (part !== "tuning"));
  const levels = ["maybe", "no", "yes"];
  return {
    briefing: "You answer research questions from the abstracts of medical papers.",
    levels,
    criteria: [
      { title: "Answer", about: "What is the answer to the question, going by the study's results?" },
    ],
    cases: seeded(SEED)
      .shuffle(ids)
      .slice(0, { tuning: 80, report: 150, agreement: 400 }[part])
      .map((id) => ({
        id,
        text: `${all[id].CONTEXTS.join("\n")}\n\nQuestion: ${all[id].QUESTION}`,
        truth: [{ level: levels.indexOf(all[id].final_decision), spans: [] }],
      })),
  };
}

export function rubricOf({ criteria, levels }) {
  const listed = levels.map((text, level) => `- ${level}: ${text}`).join("\n");
  return criteria.map(({ title, about }) => `## ${title}\n${about}\n${listed}\n`).join("\n");
}
