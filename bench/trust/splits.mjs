// node bench/trust/splits.mjs <PubMedQA's folder>
// The recorded questions are split at random, 1,000 times, into some that were decided blind and the rest, which are new.
import { seeded } from "../lift/seeded.mjs";
import { recorded } from "./recorded.mjs";
import { mean, percent, source } from "./source.mjs";

const { advance } = await source("trust/standing");
const { confidenceIn } = await source("stages/scoring/confidence");
const SPLITS = 1000;
const AGREES = [0.6, 0.7, 0.8, 0.9];

const casesIn = (...files) =>
  recorded("pubmedqa", process.argv[2], "agreement", ...files).map(
    ({ id, cpu, answers: [{ given, shares, theirs }] }) => ({
      ...{ id, cpu, at: "1" },
      confidence: confidenceIn(shares, given) ?? 0,
      matches: given === theirs,
    }),
  );
const rate = (cases) => mean(cases.map(({ matches }) => Number(matches)));
const learn = (cases, agree, risk) =>
  advance({ threshold: null }, cases, { agree, risk }).threshold ?? Number.POSITIVE_INFINITY;
const reaching = (cases, threshold) => cases.filter(({ confidence }) => confidence >= threshold);

function splitsOf(cases, decided) {
  const { shuffle } = seeded(decided);
  return Array.from({ length: SPLITS }, () => shuffle(cases)).map((mixed) => [
    mixed.slice(0, decided),
    mixed.slice(decided),
  ]);
}

const large = casesIn("pubmedqa-report", "pubmedqa-agreement");
const falling = large.toSorted((a, b) => b.confidence - a.confidence);
const tops = [0.25, 0.5, 0.75, 1].map((share) => percent(rate(falling.slice(0, share * large.length))));
console.log(
  `${large.length} questions. Right in the most confident quarter, half, three quarters and all: ${tops.join(", ")}`,
);
for (const agree of AGREES) {
  const sets = falling.map(({ confidence }) => reaching(large, confidence));
  const most = sets.findLast((sure) => rate(sure) >= agree)?.length ?? 0;
  console.log(`With hindsight, ${percent(most / large.length)} could be sure at ${percent(agree)}.`);
}
console.log(
  "agree | decided | splits with a threshold | share of new that is sure | their agreement | holds on the new | holds on all",
);
for (const agree of AGREES)
  for (const decided of [100, 200, 300].filter((count) => count < large.length)) {
    const outcomes = splitsOf(large, decided).map(([old, fresh]) => {
      const threshold = learn(old, agree, 0.1);
      const sure = reaching(fresh, threshold);
      return { sure, share: sure.length / fresh.length, all: reaching(large, threshold) };
    });
    const holds = (key) => percent(mean(outcomes.map((each) => Number(!(rate(each[key]) < agree)))));
    const shares = outcomes.map(({ share }) => share);
    const figures = [
      mean(shares.map(Math.sign)),
      mean(shares),
      rate(outcomes.flatMap(({ sure }) => sure)),
    ].map(percent);
    console.log([percent(agree), decided, ...figures, holds("sure"), holds("all")].join(" | "));
  }

const small = casesIn("pubmedqa-small");
const both = small.flatMap((one) =>
  large.flatMap((other) => (other.id === one.id ? { ...one, second: other } : [])),
);
const seconds = (cases) => mean(cases.flatMap(({ cpu }) => cpu ?? []));
console.log(
  `\n${both.length} questions, half of them decided. Alone, the small model is right in ${percent(rate(both))}, in ${seconds(small).toFixed(1)} s of CPU,`,
);
console.log(
  `and the larger in ${percent(rate(both.map(({ second }) => second)))}, in ${seconds(large).toFixed(1)} s.`,
);
console.log(
  "agree | settled by the small model | by the larger | left to a person | agreement of the sure | of all verdicts | CPU a question",
);
for (const agree of [0.6, 0.7, 0.8]) {
  const outcomes = splitsOf(both, both.length >> 1).map(([old, fresh]) => {
    const first = learn(old, agree, 0.05);
    const passedOn = (cases) =>
      cases.filter(({ confidence }) => confidence < first).map(({ second }) => second);
    const [bySmall, byLarge] = [
      reaching(fresh, first),
      reaching(passedOn(fresh), learn(passedOn(old), agree, 0.05)),
    ];
    return {
      shares: [bySmall.length / fresh.length, byLarge.length / fresh.length],
      sure: [...bySmall, ...byLarge],
      all: [...bySmall, ...passedOn(fresh)],
    };
  });
  const [bySmall, byLarge] = [0, 1].map((at) => mean(outcomes.map(({ shares }) => shares[at])));
  const rates = ["sure", "all"].map((key) => rate(outcomes.flatMap((each) => each[key])));
  const cpu = seconds(small) + (1 - bySmall) * seconds(large);
  console.log(
    [...[agree, bySmall, byLarge, 1 - bySmall - byLarge, ...rates].map(percent), `${cpu.toFixed(1)} s`].join(
      " | ",
    ),
  );
}
