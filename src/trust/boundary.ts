// A binomial bound that may be looked at after every decision. An ordinary bound is wrong once in ten at each look, so
// whoever looks often enough sees it pass a model that is not good enough. This one shares its risk among all looks.

/** Half of the risk is spent by the time that a model at the promised rate would have this many mismatches. */
const HALFWAY = 10;

interface Boundary {
  /** The most mismatches that pass, by the number of decisions. It is -1 where there are too few for any to pass. */
  most: number[];
  /** For a model at exactly the promised rate: the chance of each number of mismatches, with no look passed so far. */
  chances: number[];
  spent: number;
}

const boundaries = new Map<string, Boundary>();

/**
 * Whether so few mismatches show that the true rate of agreement is above `agree`. If it is not, the chance that this
 * ever returns true, however long decisions go on coming, is at most `risk`.
 */
export function showsAgreement(decided: number, mismatches: number, agree: number, risk: number): boolean {
  const key = `${agree} ${risk.toFixed(6)}`;
  const boundary = boundaries.get(key) ?? { most: [-1], chances: [1], spent: 0 };
  boundaries.set(key, boundary);
  while (boundary.most.length <= decided) extend(boundary, agree, risk);
  return mismatches <= (boundary.most[decided] ?? -1);
}

function extend(boundary: Boundary, agree: number, risk: number): void {
  const { most, chances } = boundary;
  const expected = most.length * (1 - agree);
  const allowed = (risk * expected) / (expected + HALFWAY);
  let passing = most.at(-1) ?? -1;
  chances.push(0);
  for (let count = chances.length - 1; count > passing; count--)
    chances[count] = (chances[count] ?? 0) * agree + (chances[count - 1] ?? 0) * (1 - agree);
  while (passing + 1 < expected && boundary.spent + (chances[passing + 1] ?? 0) <= allowed) {
    boundary.spent += chances[++passing] ?? 0;
    chances[passing] = 0;
  }
  most.push(passing);
}
