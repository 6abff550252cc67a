// Calls to the server. The token comes in a link, and is kept in this browser.

import type { Card } from "../src/inbox/cards.ts";
import type { RunRecord, RunResult } from "../src/records/shown.ts";
import type { Branch } from "../src/records/timeline.ts";
import { eraseKept, keep, kept } from "./kept.ts";

export type { Fate } from "../src/inbox/cards.ts";
export type { RunHeading, RunResult, Waiting } from "../src/records/shown.ts";
export type { StageTotal } from "../src/records/stage-totals.ts";
export type { Sheet } from "../src/results/sheet.ts";
export type { ResultPage } from "../src/results/table.ts";
export type { Day, Trend } from "../src/results/trend.ts";
export type { ListedConversation, ShownTurn } from "../src/server/conversations.ts";
export type { LiveEvent } from "../src/server/events.ts";
export type { JobOutline, Overview, StageOutline } from "../src/server/overview.ts";
export type { Bearer, Role } from "../src/store/tokens.ts";
export type { Neighbours } from "../src/table/pages.ts";
export type { ResultRow } from "../src/table/table.ts";
export type { Miss } from "../src/unattended/misses.ts";
export type { JobStanding } from "../src/unattended/standing.ts";
export type { Branch, Card };
export type ShownRun = Omit<RunResult, "waiting"> &
  Pick<RunRecord, "decisions"> & { timeline: Branch[]; waiting: Card[] };

export function signIn(token: string | null): void {
  keep("token", token);
  dispatchEvent(new Event("token"));
}

/** Leaves nothing for the next person, not even the page that was open. */
export function signOut(): void {
  eraseKept();
  signIn(null);
  location.replace("#/");
}

/** Returns a name that nothing else has. `crypto.randomUUID` would need HTTPS. */
export function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("");
}

/** For a path with names in it, each of which stays one part. */
export function path(fixed: TemplateStringsArray, ...names: string[]): string {
  return String.raw(fixed, ...names.map(encodeURIComponent));
}

/** Returns a query with its "?". A field that is undefined is left out. */
export function queryOf(fields: Record<string, string | undefined>): string {
  return `?${new URLSearchParams(Object.entries(fields).filter((pair): pair is [string, string] => pair[1] !== undefined))}`;
}

export async function request(route: string, init: RequestInit = {}): Promise<Response> {
  const token = kept("token");
  const response = await fetch(`/api${route}`, {
    ...init,
    headers: { authorization: `Bearer ${token}` },
  }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  if (response.status === 401 && token === kept("token")) signIn(null);
  const { error } = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw new Error(error);
}

export async function post<T>(route: string, body: object = {}): Promise<T> {
  return (await request(route, { method: "POST", body: JSON.stringify(body) })).json();
}

/** Sends a file as its bytes, and anything else as JSON. */
export async function put<T>(route: string, body: File | object): Promise<T> {
  return (
    await request(route, { method: "PUT", body: body instanceof File ? body : JSON.stringify(body) })
  ).json();
}

/** A plain link would carry no token. */
export async function download(route: string, name: string): Promise<void> {
  const bytes = await (await request(route)).arrayBuffer();
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
