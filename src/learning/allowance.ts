// What the optimiser may spend, and whether one more round fits.
import { addSpend, NO_SPEND, type Spend } from "../agent/meter.ts";
import type { Rehearsal } from "../rehearsal/rehearsal.ts";

export interface SpendingLimits {
  tokens?: number;
  usd?: number;
}

export class Allowance {
  readonly #limits: SpendingLimits;
  #spend = NO_SPEND;
  #rehearsals = 0;

  constructor(limits: SpendingLimits) {
    this.#limits = limits;
  }

  add(rehearsals: Rehearsal[]): void {
    this.#spend = rehearsals.flatMap(({ spend, judging }) => [spend, judging]).reduce(addSpend, this.#spend);
    this.#rehearsals += rehearsals.length;
  }

  /** Returns why `ahead` more rehearsals would exceed the limits, or null if they fit. `other` was spent outside rehearsals. */
  shortOf(ahead: number, other: Spend): string | null {
    if (this.#limits.usd !== undefined && this.#spend.unpriced.length > 0)
      return `A budget in usd cannot hold, since ${this.#spend.unpriced.join(", ")} has no known price. Give one in tokens.`;
    const amounts = { tokens: ({ input, output }: Spend) => input + output, usd: ({ usd }: Spend) => usd };
    for (const unit of ["tokens", "usd"] as const) {
      const needed = amounts[unit](this.#spend) * (1 + ahead / this.#rehearsals) + amounts[unit](other);
      if (needed > (this.#limits[unit] ?? Number.POSITIVE_INFINITY))
        return `The budget of ${this.#limits[unit]} ${unit} is too small: with one more round it would need about ${Number(needed.toPrecision(2))}.`;
    }
    return null;
  }
}
