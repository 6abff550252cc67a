import { isDeepStrictEqual } from "node:util";
import { StoreFault } from "../store/database.ts";
import { type Answer, addQuestion, type Question } from "../store/questions.ts";
import type { Journal } from "./journal.ts";
import {
  entriesUnder,
  type JournalEntry,
  type JournalNode,
  placeAt,
  type StepData,
  segmentOf,
} from "./record.ts";
import { Blocked, Diverged, messageOf, stopsRun, UnknownOutcome } from "./stops.ts";

/** After a crash in the middle of a step, `none` and `repeatable` run again, and `once` does not. */
export type Effect = "none" | "repeatable" | "once";

export interface StepOptions<T> {
  effect: Effect;
  /** Compared with the record on replay. Never a prompt: its wording may change between releases. */
  input?: unknown;
  tag?: string;
  /** Its outcome is synced to disk, since a `once` effect is about to rest on it. */
  durable?: boolean;
  /**
   * A last look before the intent is recorded. If it gives a value, that is the step's, and nothing is done.
   * Like the act, it is not called on replay.
   */
  unless?(signal: AbortSignal): Promise<T | undefined>;
  /** Applied to each text in the step's value, and to its error's message, before they are recorded. */
  redact?(text: string): string;
  /** What to show in the step's place, if it may not be shown. A failed step has no value. */
  instead?(value?: T): string | undefined;
}

export interface StepContext {
  signal: AbortSignal;
  /** The same each time that this step runs. */
  idempotencyKey: string;
}

/** Where one operation stands. */
interface Slot {
  path: string;
  place: JournalNode;
  /** The run is known to have gone on past it. */
  passed: boolean;
}

/** A sequence of operations, each replayed from the journal if it is there, and else done and recorded. */
export class Scope {
  readonly #journal: Journal;
  readonly #slot: Slot;
  readonly #recorded: string[];
  readonly #occurrences = new Map<string, number>();
  #next = 0;
  #busy = false;

  constructor(journal: Journal, slot: Slot) {
    this.#journal = journal;
    this.#slot = slot;
    this.#recorded = [...slot.place.children.keys()];
  }

  get signal(): AbortSignal {
    return this.#journal.lease.signal;
  }

  /** The same in each process, and for no other scope. */
  get key(): string {
    const { run, revision } = this.#journal.lease;
    return `${run}/${revision}/${this.#slot.path}`;
  }

  /** Whether operations that an earlier process recorded here are still to be replayed. */
  get hasRecord(): boolean {
    return this.#next < this.#recorded.length;
  }

  /** Whether the next operation to be replayed here has this name. */
  isNext(name: string): boolean {
    return this.#recorded[this.#next] === segmentOf(name, (this.#occurrences.get(name) ?? 0) + 1);
  }

  /** What is recorded in this scope and below it, finished children included. */
  history(): Iterable<JournalEntry> {
    return entriesUnder(placeAt(this.#journal.root, this.#slot.path));
  }

  /** An effect, or a look at the world. Its value must be JSON, and comes back as JSON would. */
  step<T>(name: string, options: StepOptions<T>, act: (context: StepContext) => T | Promise<T>): Promise<T> {
    return this.#operation(name, async (slot) => {
      const { entry } = slot.place;
      const input = asJson(options.input);
      this.#expect(slot, ["intent", "result", "failure"], input);
      if (entry?.type === "result") return entry.data.value as T;
      if (entry?.type === "intent" && options.effect === "once") throw new UnknownOutcome(slot.path);
      // A failure that ended the run is tried again. One that the code caught is part of its history.
      if (entry?.type === "failure" && (slot.passed || (options.effect === "once" && entry.data.began))) {
        throw new (entry.data.blocked ? Blocked : Error)(entry.data.error);
      }
      return this.#act(slot.path, options, { tag: options.tag, input, started: Date.now() }, act);
    });
  }

  /** A question for a person. Until it is answered this stays pending, so no `catch` can swallow the pause. */
  ask(name: string, question: Question): Promise<Answer> {
    return this.#operation(name, async (slot) => {
      const { path } = slot;
      const journal = this.#journal;
      // Its wording may change between releases, and the person answered what was recorded.
      this.#expect(slot, ["question"], question.kind);
      const answer = journal.asked.get(path)?.answer;
      if (answer) return answer;
      if (!slot.place.entry) {
        await journal.append(
          { path, type: "question", data: { input: question.kind }, at: Date.now() },
          { also: (sql) => addQuestion(sql, journal.lease, path, question) },
        );
      }
      journal.waitingOn.push(path);
      journal.changeWorking(-1);
      return new Promise<Answer>(() => {});
    });
  }

  /** A nested scope, which is never entered again once it has finished. */
  child<T>(name: string, body: (scope: Scope) => Promise<T>): Promise<T> {
    return this.#operation(name, (slot) => this.#enter(slot, body));
  }

  /** Children side by side. If one throws, the others still come to their end first. */
  all<T>(name: string, bodies: ((scope: Scope) => Promise<T>)[]): Promise<T[]> {
    // With no branch nothing is recorded, so it must not take a place either.
    if (bodies.length === 0) return Promise.resolve([]);
    return this.#operation(name, async ({ path, place, passed }) => {
      if (place.entry || place.children.size > bodies.length) {
        this.#journal.halt(new Diverged(path, "it had other branches"));
      }
      let open = bodies.length;
      this.#journal.changeWorking(open - 1);
      const branches = bodies.map((body, index) => {
        const branch = place.children.get(`${index}`) ?? { children: new Map() };
        return this.#enter({ path: `${path}/${index}`, place: branch, passed }, body).finally(() => {
          // The last branch to end hands its turn back to this scope.
          if (--open > 0) this.#journal.changeWorking(-1);
        });
      });
      await Promise.allSettled(branches);
      return Promise.all(branches);
    });
  }

  /** The place is taken before any `await`, so it depends on the order of the code alone. */
  async #operation<T>(name: string, run: (slot: Slot) => Promise<T>): Promise<T> {
    this.signal.throwIfAborted();
    const occurrence = (this.#occurrences.get(name) ?? 0) + 1;
    const segment = segmentOf(name, occurrence);
    const path = this.#slot.path ? `${this.#slot.path}/${segment}` : segment;
    if (this.#busy) this.#journal.halt(new Blocked(`${path} began before the step ahead of it had ended.`));
    const expected = this.#recorded[this.#next++] ?? segment;
    if (expected !== segment) this.#journal.halt(new Diverged(path, `the step there was ${expected}`));
    this.#occurrences.set(name, occurrence);
    this.#busy = true;
    try {
      const place = this.#slot.place.children.get(segment) ?? { children: new Map() };
      return await run({ path, place, passed: this.#slot.passed || this.hasRecord });
    } finally {
      this.#busy = false;
    }
  }

  #expect({ path, place }: Slot, types: JournalEntry["type"][], input?: unknown): void {
    const { entry } = place;
    if (entry ? !types.includes(entry.type) : place.children.size > 0 && !types.includes("return")) {
      this.#journal.halt(new Diverged(path, "it was another kind of operation"));
    }
    if (entry && !isDeepStrictEqual((entry.data as { input?: unknown }).input, input)) {
      this.#journal.halt(new Diverged(path, "its input has changed"));
    }
  }

  async #act<T>(
    path: string,
    { effect, unless, redact, instead, durable }: StepOptions<T>,
    data: StepData,
    act: (context: StepContext) => T | Promise<T>,
  ): Promise<T> {
    const journal = this.#journal;
    const { lease } = journal;
    const { signal } = this;
    let began = false;
    let value: T | undefined;
    try {
      value = await unless?.(signal);
      if (value === undefined) {
        signal.throwIfAborted();
        if (effect !== "none")
          await journal.append(
            {
              path,
              type: "intent",
              data: effect === "once" ? data : { ...data, isRepeatable: true },
              at: Date.now(),
            },
            { durable: effect === "once" },
          );
        await lease.confirm().catch((error) => journal.halt(error));
        signal.throwIfAborted();
        began = true;
        value = await act({ signal, idempotencyKey: `${lease.run}/${lease.revision}/${path}` });
      }
      value = asJson(value, redact);
    } catch (error) {
      // Being stopped is not the step's outcome.
      if (error instanceof StoreFault) journal.halt(error);
      signal.throwIfAborted();
      const message = redact?.(messageOf(error)) ?? messageOf(error);
      const failure = { ...data, error: message, blocked: error instanceof Blocked, began };
      await journal.append({
        path,
        type: "failure",
        data: { ...failure, instead: instead?.() },
        at: Date.now(),
      });
      throw error;
    }
    const result = { ...data, value, instead: instead?.(value) };
    await journal.append({ path, type: "result", data: result, at: Date.now() }, { durable });
    if (durable) await lease.confirm().catch((error) => journal.halt(error));
    return value as T;
  }

  async #enter<T>(slot: Slot, body: (scope: Scope) => Promise<T>): Promise<T> {
    const { path, place } = slot;
    this.#expect(slot, ["return", "mark"]);
    if (place.entry?.type === "return") return place.entry.data.value as T;
    const scope = new Scope(this.#journal, slot);
    let value: T;
    try {
      value = asJson(await body(scope));
    } catch (error) {
      if (stopsRun(error)) this.#journal.fault ??= error;
      if (scope.#next === 0 && !place.entry && !this.signal.aborted) {
        await this.#journal.append({ path, type: "mark", data: {}, at: Date.now() });
      }
      throw error;
    }
    // The body may have caught the stop and made a value of it.
    this.signal.throwIfAborted();
    await this.#journal.append({ path, type: "return", data: { value }, at: Date.now() });
    return value;
  }
}

/** Passes a value through JSON, so that the first run sees just what a replay will. */
export function asJson<T>(value: T, redact?: (text: string) => string): T {
  if (redact && value !== undefined)
    return JSON.parse(JSON.stringify(value), (_, part) => (typeof part === "string" ? redact(part) : part));
  return typeof value === "string" || value === undefined ? value : JSON.parse(JSON.stringify(value));
}
