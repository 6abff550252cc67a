// Made-up models, whose true agreement at each threshold is known. `rank` is an item's place by confidence, from 0 to 1.
import { seeded } from "../lift/seeded.mjs";

const calibrated = (matches) => ({ matches, confidence: matches });

export const MODELS = {
  excellent: calibrated((rank) => 1 - 0.12 * (1 - rank) ** 2),
  good: calibrated((rank) => 1 - 0.5 * (1 - rank) ** 2),
  "good, by five votes": {
    matches: (rank) => (rank < 0.15 ? 0.55 : rank < 0.35 ? 0.75 : 0.96),
    confidence: (rank) => (rank < 0.15 ? 0.6 : rank < 0.35 ? 0.8 : 1),
  },
  overconfident: { matches: (rank) => 1 - 0.6 * (1 - rank) ** 1.5, confidence: (rank) => 0.99 + rank / 100 },
  poor: calibrated((rank) => 0.55 + 0.35 * rank),
  "just short of the promise": { matches: () => 0.895, confidence: (rank) => rank },
  useless: { matches: () => 0.5, confidence: (rank) => 0.9 + rank / 10 },
};

const RANKS = Array.from({ length: 2000 }, (_, at) => (at + 0.5) / 2000);

/** The share of all items that reach a threshold, and how many of those truly match. */
export function truthAt({ matches, confidence }, threshold) {
  const sure = RANKS.filter((rank) => confidence(rank) >= threshold);
  return {
    share: sure.length / RANKS.length,
    agreement: sure.reduce((sum, rank) => sum + matches(rank), 0) / sure.length,
  };
}

/** Returns a function that gives one more blind decision on an item of a model. */
export function decider(seed) {
  const { below } = seeded(seed);
  const random = () => below(1e9) / 1e9;
  // The first draws after neighbouring seeds are alike.
  for (let draw = 0; draw < 5; draw++) random();
  let count = 0;
  return ({ matches, confidence }) => {
    const rank = random();
    return {
      confidence: confidence(rank),
      matches: random() < matches(rank),
      at: String(++count).padStart(8, "0"),
    };
  };
}
