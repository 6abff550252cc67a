// node bench/trust/contracts.mjs <ContractNLI's folder> [tuning]
// Fits a correction to the experts' scores of the 10 tuning contracts, and tries it on the 20 others. Then it compares
// signals for a verdict's confidence. With "tuning" it reads the tuning contracts alone.
import { seeded } from "../lift/seeded.mjs";
import { recorded } from "./recorded.mjs";
import { mean, percent, source } from "./source.mjs";

const { fitFavour, fitRegrade, gainOfScores } = await source("agreement/fit");
const { isGain } = await source("agreement/propose-correction");
const { corrected } = await source("stages/scoring/corrections");
const { withConfidence } = await source("stages/scoring/confidence");
const { totalled } = await source("checks/scorecard");

const itemsOf = (part) =>
  recorded("contractnli", process.argv[2], part, `contractnli-${part}`).map(({ answers }) =>
    answers.map((answer) => ({ ...answer, counted: answer.given, canRise: !!answer.shares })),
  );
const decided = itemsOf("tuning");
const others = process.argv[3] === "tuning" ? [] : itemsOf("report");
const criteria = decided[0].map((_, id) => ({ id, levels: [0, 1, 2], weight: 1 }));
const errors = (levelOf) =>
  others.flatMap((item) => item.filter((answer, id) => levelOf(answer, id) !== answer.theirs)).length;

console.log(
  `${decided.length} decided contracts, and ${others.length} others with ${errors(({ given }) => given)} errors`,
);
console.log(
  "fit | errors among the decided | with a fit to the other decided | it gains | errors among the others with the fit",
);
for (const [name, fitTo] of Object.entries({ favour: fitFavour, regrade: fitRegrade })) {
  const [gain, corrections] = [gainOfScores(decided, criteria, fitTo), fitTo(decided, criteria)];
  console.log(
    [
      name,
      gain.before,
      gain.after,
      isGain(gain) ? "yes" : "no",
      errors((answer, id) => corrected(criteria[id], answer, corrections[id]).given),
    ].join(" | "),
  );
}
const count = (id, level) => decided.filter((item) => item[id].theirs === level).length;
const commonest = (id) =>
  [0, 1, 2].reduce((most, level) => (count(id, level) > count(id, most) ? level : most));
console.log(`no model, each criterion's commonest level | | | | ${errors((_, id) => commonest(id))}`);

/** The chance that a right verdict has a higher signal than a wrong one. */
function ranking(cases, signal) {
  const [right, wrong] = [true, false].map((matches) =>
    cases.filter((each) => each.matches === matches).map((each) => each[signal]),
  );
  return mean(right.map((one) => mean(wrong.map((other) => (one > other ? 1 : one === other ? 0.5 : 0)))));
}

// The set has no verdicts, so rubrics are made up from it: five criteria at random, with three bands.
const { shuffle, below } = seeded(1);
const verdicts = [
  { name: "high", from: 7 },
  { name: "middle", from: 3 },
  { name: "low", from: 0 },
];
const drawn = (shares) => {
  const point = below(1e6) / 1e6;
  return point < shares[0] ? 0 : point < shares[0] + shares[1] ? 1 : 2;
};
const cases = Array.from({ length: 200 }, () => ({
  criteria: shuffle(criteria).slice(0, 5),
  verdicts,
})).flatMap((rubric) =>
  (others.length > 0 ? others : decided).map((item) => {
    const cardOf = (key) =>
      totalled(
        rubric,
        Object.fromEntries(rubric.criteria.map(({ id }) => [id, { score: item[id][key] }])),
        {},
      );
    const levels = item.map(({ shares, given }) => shares ?? { [given]: 1 });
    const card = withConfidence(cardOf("given"), rubric, levels);
    const votes = levels.map((shares) => {
      const five = Array.from({ length: 5 }, () => drawn({ 0: 0, 1: 0, ...shares }));
      return [0, 1, 2].map((level) => five.filter((vote) => vote === level).length / 5);
    });
    return {
      matches: card.verdict === cardOf("theirs").verdict,
      "the verdict's probability": card.confidence,
      "the same, from five draws of each level": withConfidence(card, rubric, votes).confidence,
      "the least confident criterion": Math.min(
        ...Object.values(card.scores).map(({ confidence }) => confidence),
      ),
      "the margin to a band": Math.min(
        ...verdicts.slice(0, 2).map(({ from }) => Math.abs(card.total - from + 0.5)),
      ),
    };
  }),
);
console.log("\nsignal | ranks a right verdict above a wrong one");
for (const signal of Object.keys(cases[0]).slice(1))
  console.log(`${signal} | ${percent(ranking(cases, signal))}`);
