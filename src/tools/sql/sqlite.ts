// The driver cannot interrupt a query, nor can a thread be ended inside one. So each has a process of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { text } from "node:stream/consumers";
import { type Engine, ONE_SELECT, OWN_STORE, type QueryLimits, STORE_MARKS, tooSlow } from "./engine.ts";
import { childProgram, type SqliteTask } from "./sqlite-child.ts";
import type { TypedTable } from "./typed-table.ts";

const MOST_MEGABYTES = 512;

/** `source` is the path of a database, or the tables to make one of. */
export function sqliteEngine(source: string | TypedTable[]): Engine {
  return {
    dialect: "SQLite",
    relations: (limits, signal) => inChild(source, undefined, limits, signal),
    select: (query, limits, signal) => inChild(source, query, limits, signal),
  };
}

async function inChild<T>(
  source: string | TypedTable[],
  query: string | undefined,
  limits: QueryLimits,
  signal: AbortSignal,
): Promise<T> {
  signal.throwIfAborted();
  const task: SqliteTask = {
    driver: createRequire(import.meta.url).resolve("@photostructure/sqlite"),
    parent: process.pid,
    source:
      typeof source === "string"
        ? source
        : source.map(({ rows, ...table }) => ({ ...table, count: rows.length })),
    query,
    limits,
    bytes: MOST_MEGABYTES * 2 ** 20,
    storeMarks: STORE_MARKS,
    words: {
      oneSelect: ONE_SELECT,
      ownStore: OWN_STORE,
      tooSlow: tooSlow(limits.seconds),
      tooLarge: `The query was stopped at ${MOST_MEGABYTES} MB of memory. Narrow it, or sort and group fewer rows.`,
    },
  };
  const lines = [task, ...(typeof source === "string" ? [] : source.flatMap(({ rows }) => rows))];
  const child = spawn(process.execPath, ["-e", childProgram()], { env: {}, windowsHide: true });
  const kill = (): boolean => child.kill("SIGKILL");
  signal.addEventListener("abort", kill);
  try {
    // If the child ends before it has read this, its exit says why.
    child.stdin.on("error", () => {}).end(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    const [output, reason] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    signal.throwIfAborted();
    if (output.endsWith("\n")) return JSON.parse(output);
    throw new Error(
      reason.trim() || `The query's process ended early (${child.signalCode ?? child.exitCode}).`,
    );
  } finally {
    signal.removeEventListener("abort", kill);
  }
}
