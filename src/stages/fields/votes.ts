// With `votes`, the agent answers several times, and code takes the commonest value of each choice and boolean.
import type { Extraction } from "../../checks/fields/contract.ts";
import { optionsOf } from "../../checks/fields/contract.ts";
import type { Field } from "../../harness/harness.ts";
import type { Levels } from "../scoring/levels.ts";
import { meanLevels } from "../scoring/levels.ts";

/** All other values come from the answer that is nearest to the outcome, so that they belong together. */
export function countVotes(
  answers: Extraction[],
  fields: Field[],
  weighed: Levels[],
): { extract: Extraction; shares: Levels } {
  const shares: Levels = {};
  const winners = fields.flatMap((field) => {
    const [{ name }, choices] = [field, optionsOf(field)];
    if (!choices) return [];
    // A tie goes to no value at all, and then to the choice that is written first.
    const options = [undefined, ...choices];
    const voters = options.map((option) => answers.filter(({ values }) => values[name]?.value === option));
    shares[name] = meanLevels(
      options.map((option) => String(option ?? null)),
      answers.map(({ values }, vote) => ({
        given: String(values[name]?.value ?? null),
        shares: weighed[vote]?.[name],
      })),
    );
    return { name, voters: voters.reduce((most, own) => (own.length > most.length ? own : most)) };
  });
  const agreement = (answer: Extraction): number =>
    winners.filter(({ voters }) => voters.includes(answer)).length;
  const nearest = answers.reduce((best, answer) => (agreement(answer) > agreement(best) ? answer : best));
  const values = { ...nearest.values };
  for (const { name, voters } of winners) {
    const proven = (voters.includes(nearest) ? nearest : voters[0])?.values[name];
    if (proven) values[name] = proven;
    else delete values[name];
  }
  return { extract: { ...nearest, values }, shares };
}
