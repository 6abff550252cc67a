import type { HarnessEvent } from "../runtime/events.ts";
import { note } from "./terminal.ts";

/** Prints the events that belong in the log of a server or a worker. */
export function logEvent(event: HarnessEvent): void {
  if (event.type === "notice") note(`${new Date().toISOString()} ${event.text}`);
  if (event.type === "download" && event.done === event.total) note(`${event.model} has been downloaded.`);
}
