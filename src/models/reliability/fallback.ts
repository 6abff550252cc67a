import { setMaxListeners } from "node:events";
import type { ModelChoice, Retry } from "../../harness/engines.ts";
import { messageOf } from "../../journal/stops.ts";
import { type Backend, type Failure, failure } from "../backend.ts";
import type { Miss, Models, Unanswered } from "../model.ts";
import { checkNesting } from "./bounds.ts";
import { Breaker } from "./breaker.ts";
import { withRetries } from "./retry.ts";

/** Goes down the fallback order, with retries and a breaker for each model. */
export function withFallback(backend: Backend, retry: Retry): Pick<Models, "call" | "wake"> {
  const breakers = new Map<string, Breaker>();
  function breakerOf({ model }: ModelChoice): Breaker {
    const breaker = breakers.get(model) ?? new Breaker(retry.rest);
    breakers.set(model, breaker);
    return breaker;
  }
  // Whatever a library throws, the next model still gets its turn.
  const contained: Backend = (attempt) =>
    backend(attempt).then(
      (outcome) => (outcome.kind === "completion" && checkNesting(outcome)) || outcome,
      (error) => failure("lasting", messageOf(error)),
    );

  const call: Models["call"] = async (order, request, listener) => {
    const { signal, owner, blobs } = listener;
    // All the calls of a batch listen to one signal, which Node would report as a leak.
    setMaxListeners(0, signal);
    const onText = (text: string) => listener.onText?.(text);
    const misses: Miss[] = [];
    const ends: (Failure & Miss)[] = [];
    for (const [index, choice] of order.entries()) {
      const { model } = choice;
      const outcome = await withRetries(
        contained,
        { choice, request, owner, blobs, signal, onText },
        {
          attempts: retry.attempts,
          breaker: breakerOf(choice),
          lastResort: () => order.slice(index + 1).every((later) => breakerOf(later).turnsAway(false)),
          onMiss(error, wait) {
            misses.push({ model, error });
            listener.onMiss?.({ model, error }, wait);
          },
        },
      );
      if (outcome.kind === "completion") {
        const { text, calls, thinking, finish, servedBy, usage, probabilities, weighed } = outcome;
        const reply = {
          role: "assistant" as const,
          model,
          text,
          calls,
          ...(thinking?.length && { thinking }),
        };
        return {
          kind: "answered",
          reply,
          finish,
          servedBy,
          fallback: index > 0,
          usage,
          misses,
          ...(probabilities && { probabilities }),
          ...(weighed && { weighed }),
        };
      }
      ends.push({ ...outcome, model });
    }
    return unanswered(ends, misses);
  };
  return {
    call,
    wake() {
      for (const breaker of breakers.values()) breaker.wake();
    },
  };
}

function unanswered(ends: (Failure & Miss)[], misses: Miss[]): Unanswered {
  const causes = ends.map(({ model, error }) => `${model}: ${error.replace(/\.$/, "")}.`).join(" ");
  if (ends.length === 0) return { kind: "unavailable", error: "No model is named. Set `model:`.", misses };
  if (ends.every(({ fault }) => fault === "too-long")) {
    const remedy = "Shorten the item or its context, or use a model with a larger window.";
    return { kind: "too-long", error: `The request is too long. ${causes} ${remedy}`, misses };
  }
  const passing = ends.some(({ fault }) => fault === "passing" || fault === "throttled");
  const remedy = passing ? " Try again later, or add a fallback to `model:`." : "";
  return { kind: "unavailable", error: `No model answered. ${causes}${remedy}`, misses };
}
