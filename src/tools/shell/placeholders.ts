// A path that is not there cannot be mounted on, so an empty folder stands in while any command runs. Git does
// not show empty folders, and removing one cannot take a person's files with it.
//
// Removing one would open the path to a running command. So a command and a sweep each put up a note first and
// only then look for the other's: whichever is second sees the first. The sweep gives way; the command waits.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join, relative, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { newId } from "../../store/ids.ts";
import { isHeld, newOwner } from "../../store/owner.ts";
import { ancestors } from "./places.ts";

export interface Hold {
  /** Makes each path, and the folders above it. */
  make(paths: string[]): void;
  /** Does not throw. */
  release(): void;
}

type Kind = "command" | "sweep" | "made";

/** Git reads these as files and stops at a folder, so they get a text that changes nothing. */
const GIT_FILES: Record<string, string> = { commondir: "./\n", config: "" };
/** A note from another machine, whose process cannot be looked at, is believed this much past its time. */
const GRACE_MS = 3_600_000;
const SWEEP_MS = 30_000;

/** Keeps every placeholder of this harness in place until it is released. */
export async function holdPlaceholders(harness: string, timeoutMs: number): Promise<Hold> {
  mkdirSync(notesFolder(harness), { recursive: true });
  const ignore = join(harness, ".pitwall", ".gitignore");
  if (!existsSync(ignore)) writeFileSync(ignore, "*\n");
  const note = post(harness, "command", lease(timeoutMs + GRACE_MS));
  while (isAnyLive(harness, "sweep")) await sleep(5);
  return {
    make(paths) {
      const all = new Set(paths.flatMap((path) => [...ancestors(path).reverse(), path]));
      const missing = [...all].filter((path) => !existsSync(path));
      if (missing.length === 0) return;
      post(
        harness,
        "made",
        missing.map((path) => relative(harness, path)),
      );
      for (const path of missing) makeOne(path);
    },
    release() {
      attempt(() => rmSync(note));
      sweepPlaceholders(harness);
    },
  };
}

/** Removes the placeholders, unless some process has a command running. Does not throw. */
export function sweepPlaceholders(harness: string): void {
  if (notes(harness).length === 0) return;
  attempt(() => {
    const own = post(harness, "sweep", lease(SWEEP_MS));
    try {
      if (isAnyLive(harness, "command")) return;
      for (const path of recorded(harness)) attempt(() => removeOne(path));
      for (const note of notes(harness, "made")) rmSync(note, { force: true });
      const leases = [...notes(harness, "command"), ...notes(harness, "sweep")];
      for (const note of leases) if (!isLive(note)) rmSync(note, { force: true });
    } finally {
      rmSync(own, { force: true });
    }
  });
}

/** Absolute paths. One that someone has since put a file in is no longer a placeholder. */
export function placeholdersOf(harness: string): Set<string> {
  const found = new Set<string>();
  for (const path of recorded(harness)) {
    const isBare = () => readdirSync(path).every((name) => found.has(join(path, name)));
    if (attempt(gitText(path) === undefined ? isBare : () => isUntouched(path))) found.add(path);
  }
  return found;
}

/** Returns the paths of the placeholders that were made, the deepest first. */
function recorded(harness: string): string[] {
  const paths = notes(harness, "made").flatMap((note) => read<string[]>(note) ?? []);
  return [...new Set(paths.map((path) => resolve(harness, path)))].sort((a, b) => b.length - a.length);
}

function makeOne(path: string): void {
  const text = gitText(path);
  try {
    if (text === undefined) mkdirSync(path);
    else writeFileSync(path, text, { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

function removeOne(path: string): void {
  if (gitText(path) === undefined) rmdirSync(path);
  else if (isUntouched(path)) rmSync(path);
}

function gitText(path: string): string | undefined {
  return GIT_FILES[/\/\.git\/(commondir|config)$/.exec(path)?.[1] ?? ""];
}

function isUntouched(path: string): boolean {
  return readFileSync(path, "utf8") === gitText(path);
}

function notesFolder(harness: string): string {
  return join(harness, ".pitwall", "placeholders");
}

function notes(harness: string, kind?: Kind): string[] {
  const folder = notesFolder(harness);
  const names = existsSync(folder) ? (attempt(() => readdirSync(folder)) ?? []) : [];
  return names.filter((name) => name.startsWith(kind ?? "")).map((name) => join(folder, name));
}

/** A note appears whole or not at all. */
function post(harness: string, kind: Kind, content: unknown): string {
  const id = newId();
  const draft = join(notesFolder(harness), `draft-${id}`);
  const note = join(notesFolder(harness), `${kind}-${id}`);
  writeFileSync(draft, JSON.stringify(content));
  renameSync(draft, note);
  return note;
}

function lease(ms: number): { owner: string; expires: number } {
  return { owner: newOwner(), expires: Math.min(Date.now() + ms, Number.MAX_SAFE_INTEGER) };
}

function isAnyLive(harness: string, kind: Kind): boolean {
  return notes(harness, kind).some(isLive);
}

function isLive(note: string): boolean {
  const held = read<ReturnType<typeof lease>>(note);
  return held !== undefined && isHeld(held);
}

function read<T>(note: string): T | undefined {
  return attempt(() => JSON.parse(readFileSync(note, "utf8")));
}

/** Ignores a failure, since another process may have done the same thing first. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
