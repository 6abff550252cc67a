// With `votes`, code takes the commonest value of each choice and boolean.
import { type Extraction, optionsOf } from "../../checks/fields/contract.ts";
import type { Field } from "../../harness/harness.ts";
import { type Levels, meanLevels } from "../scoring/levels.ts";
import { greatest } from "../voting.ts";

/** All other values come from the answer that is nearest to the outcome, so that they belong together. */
export function countVotes(
  answers: Extraction[],
  fields: Field[],
  weighed: Levels[],
): { answer: Extraction; shares: Levels } {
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
    return { name, voters: greatest(voters, (own) => own.length) };
  });
  const agreement = (answer: Extraction): number =>
    winners.filter(({ voters }) => voters.includes(answer)).length;
  const nearest = greatest(answers, agreement);
  const values = { ...nearest.values };
  for (const { name, voters } of winners) {
    const proven = (voters.includes(nearest) ? nearest : voters[0])?.values[name];
    if (proven) values[name] = proven;
    else delete values[name];
  }
  return { answer: { ...nearest, values }, shares };
}
