// What the routes have in common: paging, and starting a run.
import * as z from "zod";
import type { RunResult } from "../../records/shown.ts";
import { LONGEST_PAGE } from "../../table/pages.ts";
import type { RouteCall } from "../route.ts";

export const XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

export const limit = z.coerce.number().int().min(1).max(LONGEST_PAGE).default(50);
export const after = z.string().optional().describe('The "next" of the page before.');
export const words = z.string().max(100_000);
export const wait = z
  .boolean()
  .default(false)
  .describe("Answer when the run has stopped, and not as soon as it has begun.");

/** For a verb that takes a run as far as it goes. */
export function carry(
  { runtime, body }: RouteCall<unknown, { wait: boolean }>,
  verb: () => Promise<RunResult>,
): Promise<RunResult> {
  return body.wait ? verb() : runtime.detach(verb);
}

export function pageOf<T>(rows: T[], most: number, idOf: (row: T) => string): [T[], string | null] {
  return [rows.slice(0, most), rows.length > most ? idOf(rows[most - 1] as T) : null];
}
