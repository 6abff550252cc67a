import type { Activity } from "../agent/setting.ts";
import type { ItemResult } from "../records/shown.ts";

/** Later releases may add types of event. */
export type HarnessEvent =
  | (Activity & { run: string; item: string | null })
  /** This process has begun a run, or has resumed it. */
  | { type: "run"; run: string }
  /** The whole reply to a message, once it has passed its checks. */
  | { type: "reply"; run: string; agent: string; text: string }
  | { type: "items"; run: string; total: number }
  | { type: "item"; run: string; item: ItemResult }
  /** `done` of the `total` scanned pages of an item's file have been recognised. */
  | { type: "recognition"; run: string; file: string; done: number; total: number }
  /** One rehearsal of a batch has ended. An empty label means that the batch has just begun. */
  | { type: "rehearsal"; run: string; done: number; total: number; label: string }
  /** The counts are in bytes. While `converting` is set, they count the file that is made from the download. */
  | { type: "download"; model: string; done: number; total: number; converting?: true };

/** A runtime reports what is going on through these functions. None of them throws. */
export interface Events {
  tell(event: HarnessEvent): void;
  /** Shows a person a message. `run` is the run that the message concerns, if there is one. */
  notice(text: string, run?: string): void;
  /** The runtime calls this when this process starts or resumes a run of any kind. */
  began?(run: string): void;
}

export function eventsTo(listener?: (event: HarnessEvent) => void): Events {
  function tell(event: HarnessEvent): void {
    try {
      listener?.(event);
    } catch (error) {
      // The caller should see an error in its own listener, but that error must not fail a run.
      process.emitWarning(error instanceof Error ? error : String(error));
    }
  }
  return { tell, notice: (text, run = "") => tell({ type: "notice", run, item: null, text }) };
}
