// The answers that bench/labelled has recorded, each beside its label.
import { readFileSync } from "node:fs";
import { SETS } from "../labelled/sets.mjs";

/** Returns, for each case that Pitwall's side has answered, each criterion's `given` level, `shares` and `theirs`. */
export function recorded(name, data, part, ...files) {
  const { cases } = SETS[name](data, part);
  const results = files
    .flatMap((file) =>
      readFileSync(new URL(`../labelled/recorded/${file}.jsonl`, import.meta.url), "utf8").split("\n"),
    )
    .filter(Boolean)
    .map(JSON.parse)
    .filter(({ side }) => side === "pitwall");
  const ids = [...new Set(results.flatMap(({ probabilities }) => Object.keys(probabilities ?? {})))];
  return cases.flatMap(({ id, truth }) => {
    const result = results.find((each) => each.id === id);
    const answerOf = ({ level }, at) => ({
      given: result.levels[at],
      shares: result.probabilities?.[ids[at]],
      theirs: level,
    });
    return result ? { id, cpu: result.cpu, answers: truth.map(answerOf) } : [];
  });
}
