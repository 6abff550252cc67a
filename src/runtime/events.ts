import type { Activity } from "../agent/setting.ts";
import type { ItemResult } from "../records/shown.ts";

/** Later releases may add types of event. */
export type HarnessEvent =
  | (Activity & { run: string; item: string | null })
  /** This process has begun a run, or taken it up again. */
  | { type: "run"; run: string }
  /** The whole reply to a message, once it has passed its checks. */
  | { type: "reply"; run: string; agent: string; text: string }
  | { type: "items"; run: string; total: number }
  | { type: "item"; run: string; item: ItemResult }
  /** One rehearsal of a batch has ended. Without a label, the batch has just begun. */
  | { type: "rehearsal"; run: string; done: number; total: number; label: string }
  /** The counts are bytes. While `converting`, they count the file that is made from the download. */
  | { type: "download"; model: string; done: number; total: number; converting?: true };

/** Where a runtime says what is going on. None of these throws. */
export interface Events {
  tell(event: HarnessEvent): void;
  /** Tells a person something in words. `run` is the run that it concerns, if there is one. */
  notice(text: string, run?: string): void;
  /** Called when this process starts work on a run of any kind, or takes it up again. */
  began?(run: string): void;
}

export function eventsTo(listener?: (event: HarnessEvent) => void): Events {
  function tell(event: HarnessEvent): void {
    try {
      listener?.(event);
    } catch (error) {
      // A fault in a listener is the caller's to see, and must not fail a run.
      process.emitWarning(error instanceof Error ? error : String(error));
    }
  }
  return { tell, notice: (text, run = "") => tell({ type: "notice", run, item: null, text }) };
}
