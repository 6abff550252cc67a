// node bench/trust/simulate.mjs [trials]
// Decisions come one by one, and the threshold is learned again after each of the first 100, and then after every tenth.
// A trial has broken the promise if it ever had a threshold at which the model's true agreement is below 90%.
import { decider, MODELS, truthAt } from "./made-up.mjs";
import { mean, percent, source } from "./source.mjs";

const { advance } = await source("trust/standing");
const TRIALS = Number(process.argv[2] ?? 1000);
const TERMS = { agree: 0.9, risk: 0.1 };
const SHOWN = [20, 50, 100, 200, 500, 1000];

function trial(model, seed) {
  const [next, cases, shares] = [decider(seed), [], []];
  let [standing, truth, isBroken, wasSure, wasWithdrawn] = [
    { threshold: null },
    undefined,
    false,
    false,
    false,
  ];
  while (cases.push(next(model)) <= 1000) {
    if (cases.length > 100 && cases.length % 10 > 0) continue;
    const before = standing.threshold;
    standing = advance(standing, cases, TERMS);
    if (standing.threshold !== before)
      truth = standing.threshold === null ? undefined : truthAt(model, standing.threshold);
    isBroken ||= truth?.agreement < TERMS.agree;
    wasSure ||= !!truth;
    wasWithdrawn ||= !!standing.withdrawn;
    if (SHOWN.includes(cases.length)) shares.push(truth?.share ?? 0);
  }
  return { isBroken, wasSure, wasWithdrawn, shares };
}

console.log(
  `Of ${TRIALS} trials | broken | ever sure | ever withdrawn | share that is sure after ${SHOWN.join(", ")} decisions | at best`,
);
for (const [name, model] of Object.entries(MODELS)) {
  const trials = Array.from({ length: TRIALS }, (_, at) => trial(model, 1 + at * 7919));
  const count = (key) => trials.filter((each) => each[key]).length;
  const shares = SHOWN.map((_, at) => percent(mean(trials.map(({ shares }) => shares[at]))));
  const truths = Array.from({ length: 100 }, (_, at) => truthAt(model, model.confidence(at / 100)));
  const best = truths.find(({ agreement }) => agreement >= TERMS.agree)?.share ?? 0;
  console.log(
    [name, count("isBroken"), count("wasSure"), count("wasWithdrawn"), shares.join(" "), percent(best)].join(
      " | ",
    ),
  );
}

/** After 300 decisions on the excellent model, each verdict matches at this rate, whatever its confidence. */
function drift(rate, seed) {
  const next = decider(seed);
  const cases = Array.from({ length: 300 }, () => next(MODELS.excellent));
  let standing = advance({ threshold: null }, cases, TERMS);
  for (let checks = 0; standing.threshold !== null && cases.length < 1300; ) {
    cases.push(next({ ...MODELS.excellent, matches: () => rate }));
    checks += Number(cases.at(-1).confidence >= standing.threshold);
    if (!cases.at(-1).matches) standing = advance(standing, cases, TERMS);
    if (standing.threshold === null) return checks;
  }
  return Number.POSITIVE_INFINITY;
}

console.log(
  "\nAgreement falls to | checks of sure results until the threshold is withdrawn: median | in nine trials of ten",
);
for (const rate of [0.5, 0.7, 0.8, 0.85]) {
  const checks = Array.from({ length: TRIALS }, (_, at) => drift(rate, 1 + at * 7919)).sort(
    (a, b) => a - b || 0,
  );
  console.log([percent(rate), checks[Math.floor(TRIALS / 2)], checks[Math.floor(TRIALS * 0.9)]].join(" | "));
}
