// What has been spent, against each budget that applies.
import type { Budget } from "../harness/harness.ts";
import type { JournalEntry } from "../journal/record.ts";
import { Blocked } from "../journal/stops.ts";
import { LONGEST_TIMER } from "../journal/waiting.ts";
import type { Answered } from "../models/model.ts";

export const MODEL_STEP = "model";

/** Plain JSON: it is kept in a run's summary. */
export interface Spend {
  turns: number;
  input: number;
  output: number;
  /** The cost of the calls whose price is known. */
  usd: number;
  /** The models that answered, in the order of their first answers. */
  models: string[];
  unpriced: string[];
  fallback: boolean;
}

export const NO_SPEND: Spend = {
  turns: 0,
  input: 0,
  output: 0,
  usd: 0,
  models: [],
  unpriced: [],
  fallback: false,
};

export function addSpend(a: Spend, b: Spend): Spend {
  return {
    turns: a.turns + b.turns,
    input: a.input + b.input,
    output: a.output + b.output,
    usd: Number((a.usd + b.usd).toFixed(9)),
    models: [...new Set([...a.models, ...b.models])],
    unpriced: [...new Set([...a.unpriced, ...b.unpriced])],
    fallback: a.fallback || b.fallback,
  };
}

/** The questions of one turn repeat their opening, which counts once. */
function spendOf({ usage, reply, fallback, followUp }: Answered): Spend {
  const { output, usd } = usage;
  const counted = followUp ? Math.max(usage.cached, Math.round(usage.input * followUp.repeated)) : 0;
  const [turns, input] = [followUp ? 0 : 1, Math.max(0, usage.input - counted)];
  const models = [reply.model];
  return { turns, input, output, usd: usd ?? 0, models, unpriced: usd === null ? models : [], fallback };
}

/** Changes a count that processes share, and gives it. */
export type Pool = (change: (spend: Spend) => Spend) => Promise<Spend>;

export class Meter {
  spend: Spend = NO_SPEND;
  readonly #owner: string;
  readonly #budget: Budget;
  readonly #above: Meter | undefined;
  /** Moved back by the time that earlier processes worked. */
  #started = Date.now();
  #inFlight = 0;
  #pool: Pool | undefined;

  /** `owner` completes "The budget of …". Each call also counts against the meter `above`. */
  constructor(owner: string, budget: Budget, above?: Meter) {
    this.#owner = owner;
    this.#budget = budget;
    this.#above = above;
  }

  /** Takes in what the journal holds. Replayed steps are not run, so nothing is counted twice. */
  resume(history: Iterable<JournalEntry>): this {
    const spans: [number, number][] = [];
    for (const entry of history) {
      if (entry.type !== "result") continue;
      spans.push([entry.data.started, entry.at]);
      const answered = entry.data.tag === MODEL_STEP ? (entry.data.value as Answered) : undefined;
      if (answered?.kind === "answered") this.spend = addSpend(this.spend, spendOf(answered));
    }
    // Steps that ran side by side count once, and the waits between steps not at all.
    let reached = 0;
    for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
      this.#started -= Math.max(0, end - Math.max(start, reached));
      reached = Math.max(reached, end);
    }
    return this;
  }

  /** Makes this meter share one count with others, which may be in other processes. */
  pooled(pool: Pool, started: number): this {
    this.#pool = pool;
    this.#started = started;
    return this;
  }

  limits(key: keyof Budget): boolean {
    return this.#chain().some((meter) => meter.#budget[key] !== undefined);
  }

  /** Throws `Blocked` unless this budget has room for another call. */
  async requireRoom(): Promise<void> {
    if (this.#pool) this.spend = await this.#pool((spend) => spend);
    this.#admit(this.spend, 1);
  }

  /** Makes a call if each budget has room for it, and stops it if the time runs out. Throws `Blocked`. */
  async spendOn(
    outer: AbortSignal,
    turns: 0 | 1,
    call: (signal: AbortSignal) => Promise<Answered>,
  ): Promise<Answered> {
    const chain = this.#chain();
    const own = chain.filter((meter) => !meter.#pool);
    for (const meter of own) meter.#admit(meter.spend, turns);
    const first = chain.reduce((a, b) => (b.#timeLeft() < a.#timeLeft() ? b : a));
    const controller = new AbortController();
    const stop = (): void => controller.abort(outer.reason);
    const timer = setTimeout(
      () => controller.abort(first.#usedUp("minutes")),
      Math.min(first.#timeLeft(), LONGEST_TIMER),
    );
    outer.addEventListener("abort", stop);
    for (const meter of own) meter.#inFlight += turns;
    const booked: Pool[] = [];
    let spent = NO_SPEND;
    try {
      // A pool counts a turn before it is taken, so that no two processes take the last.
      for (const meter of chain) {
        if (!meter.#pool) continue;
        await meter.#pool((spend) => ({ ...meter.#admit(spend, turns), turns: spend.turns + turns }));
        booked.push(meter.#pool);
      }
      outer.throwIfAborted();
      const answered = await call(controller.signal);
      spent = spendOf(answered);
      for (const meter of own) meter.spend = addSpend(meter.spend, spent);
      return answered;
    } finally {
      for (const meter of own) meter.#inFlight -= turns;
      outer.removeEventListener("abort", stop);
      clearTimeout(timer);
      for (const pool of booked)
        await pool((spend) => addSpend(spend, { ...spent, turns: spent.turns - turns }));
    }
  }

  #chain(): Meter[] {
    return this.#above ? [this, ...this.#above.#chain()] : [this];
  }

  #timeLeft(): number {
    return this.#started + (this.#budget.minutes ?? Number.POSITIVE_INFINITY) * 60_000 - Date.now();
  }

  #admit(spend: Spend, wanted: 0 | 1): Spend {
    const { turns, input, output, usd } = spend;
    const used = { turns: wanted === 0 ? 0 : turns + this.#inFlight, tokens: input + output, usd };
    for (const key of ["turns", "tokens", "usd"] as const) {
      if (used[key] >= (this.#budget[key] ?? Number.POSITIVE_INFINITY)) throw this.#usedUp(key);
    }
    if (this.#timeLeft() <= 0) throw this.#usedUp("minutes");
    return spend;
  }

  #usedUp(key: keyof Budget): Blocked {
    return new Blocked(
      `The budget of ${this.#owner} is used up (${key}: ${this.#budget[key]}). Raise it, or resume the run for a fresh one.`,
    );
  }
}
