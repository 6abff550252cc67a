// Live events: what this process is doing, and word of each change to the store or the harness by any process.

import { itemAsShown } from "../records/withheld.ts";
import type { HarnessEvent } from "../runtime/events.ts";
import { hashOf } from "../store/ids.ts";
import { bearerOf } from "../store/tokens.ts";
import { isWithheld } from "../store/withheld.ts";
import type { Serving } from "./serving.ts";

const POLL_MS = 400;
const QUIET_MS = 20_000;
/** Events that a reader has not taken. Past this it is cut off, and comes back to a fresh start. */
const BACKLOG = 10_000;

/** `harness` differs once its files have, for better or worse. */
export type LiveEvent = HarnessEvent | { type: "change"; harness: string };

/** It ends when its token is revoked. */
export function liveEvents(runtime: Serving, token: string): Response {
  const asShown = withholder(runtime);
  let stop = (): void => {};
  const stream = new ReadableStream<string>({
    start(controller) {
      let [seen, said, isOpen] = ["", Date.now(), true];
      function write(text: string): void {
        if (!isOpen) return;
        if ((controller.desiredSize ?? 0) < -BACKLOG) end();
        else controller.enqueue(text);
        said = Date.now();
      }
      let sent = Promise.resolve();
      function send(event: LiveEvent): void {
        sent = sent
          .then(() => asShown(event))
          .then((shown) => shown && write(`data: ${JSON.stringify(shown)}\n\n`))
          .catch(end);
      }
      function end(): void {
        if (isOpen) controller.close();
        stop();
      }
      async function look(): Promise<void> {
        const { database } = await runtime.store.open();
        if (!(await bearerOf(database, token))) return end();
        const harness = hashOf(
          JSON.stringify([(await runtime.harnesses.today()).harness.version, runtime.errors()]),
        );
        const now = harness + (await database.stamp());
        if (now !== seen) send({ type: "change", harness });
        // A proxy closes a connection that says nothing.
        else if (Date.now() - said > QUIET_MS) write(":\n\n");
        seen = now;
      }
      const timer = setInterval(() => look().catch(end), POLL_MS);
      runtime.listeners.add(send);
      runtime.signal.addEventListener("abort", end);
      stop = () => {
        isOpen = false;
        clearInterval(timer);
        runtime.listeners.delete(send);
        runtime.signal.removeEventListener("abort", end);
      };
      look().catch(end);
    },
    cancel: () => stop(),
  });
  return new Response(stream.pipeThrough(new TextEncoderStream()), {
    headers: { "content-type": "text/event-stream", "x-accel-buffering": "no" },
  });
}

/** Returns a function that drops what a model says or does for an item that was drawn for a blind check. */
function withholder({ store }: Serving): (event: LiveEvent) => Promise<LiveEvent | undefined> {
  let shown = "";
  return async (event) => {
    if (event.type === "item") return { ...event, item: itemAsShown(event.item) };
    if (!("item" in event) || event.item === null || event.run === shown) return event;
    if (await isWithheld((await store.open()).database, event.run)) return undefined;
    // A run that may be shown stays so, and most events are of the same run as the one before.
    shown = event.run;
    return event;
  };
}
