// Runs a command so that nothing it starts outlives it, or Pitwall.

import { spawn } from "node:child_process";
import type { Duplex } from "node:stream";
import { LONGEST_TIMER } from "../../journal/waiting.ts";
import type { CommandEnvironment } from "./environment.ts";
import { excerpt } from "./excerpt.ts";

export interface ProcessOutcome {
  code: number | null;
  /** Stdout and stderr together. They keep their order only if `joinsStreams` was set. */
  output: string;
  stdout: string;
  timedOut: boolean;
}

export interface Launch {
  /** A shell command that ends in running `SUPERVISOR`. */
  line: string;
  /** The PATH on which `line` finds its programs. */
  path: string;
  /** What `line` can read from descriptor 4. */
  input?: string;
  /** Given the lines that it wrote to descriptor 3 before the supervisor, says why the command must not start. */
  veto?(report: string): string | undefined;
}

export interface ProcessToRun {
  command: string;
  stdin?: string;
  /** Sends stderr into stdout, as `2>&1` does. From two pipes, an error may arrive before what was printed ahead of it. */
  joinsStreams?: boolean;
  cwd: string;
  env: CommandEnvironment;
  timeoutMs: number;
  signal: AbortSignal;
}

/**
 * Descriptor 3 is a line to Pitwall, which the kernel closes however Pitwall ends. The command starts on a word
 * from there, in a process group of its own, which is killed when that line closes or the command is over.
 */
export const SUPERVISOR = `
export -n PITWALL_COMMAND PITWALL_PATH
echo >&3 && read -r _ <&3 || exit
set -m
PATH=$PITWALL_PATH "$BASH" --norc -c -- "$PITWALL_COMMAND" bash 3>&- 4>&- &
job=$!
set +m
exec >/dev/null 2>&1
{ read -r _ <&3; kill -KILL -- -$job; } &
watcher=$!
wait $job
code=$?
kill -KILL -- -$job $watcher
exit $code`;

/** Node gives a child sockets, on which `> /dev/stderr` fails. */
const REAL_OUTPUT = " > >(exec cat 3>&- 4>&-)";
const REAL_ERRORS = " 2> >(exec cat >&2 3>&- 4>&-)";
const REAL_INPUT = " < <(exec cat 3>&- 4>&- 2>&-)";
const MOST_OUTPUT = 1_000_000;
const MOST_STDOUT = 8_000_000;
/** A command that prints more characters than this is taken to be in a loop. */
const FLOOD = 256_000_000;
/** How long to wait for output held open by a process that left the group, as only one with no sandbox can. */
const DRAIN_MS = 2000;
/** How long the launch may take. A command's own time begins when it starts. */
export const LAUNCH_MS = 30_000;

export async function supervise(launch: Launch, job: ProcessToRun): Promise<ProcessOutcome> {
  job.signal.throwIfAborted();
  const child = start(launch, job);
  const [stdin, out, err, lifeline, input] = child.stdio as unknown as [
    Duplex | null,
    Duplex,
    Duplex,
    Duplex,
    Duplex,
  ];
  const output = excerpt(MOST_OUTPUT);
  const stdout = excerpt(MOST_STDOUT);
  let hasStarted = false;
  let timedOut = false;
  out.setEncoding("utf8").on("data", output.add).on("data", stdout.add);
  err.setEncoding("utf8").on("data", output.add);
  // A write to a child that has gone is no news: its exit tells the rest.
  for (const stream of [lifeline, input, stdin]) stream?.on("error", () => {});
  stdin?.end(job.stdin);
  let report = "";
  let veto: string | undefined;
  lifeline.setEncoding("utf8").on("data", (piece: string) => {
    report += piece;
    if (report !== "\n" && !report.endsWith("\n\n")) return;
    veto = launch.veto?.(report);
    hasStarted = veto === undefined;
    if (!hasStarted) return void lifeline.end();
    clearTimeout(timer);
    timer = setTimeout(expire, Math.min(job.timeoutMs, LONGEST_TIMER));
    lifeline.write("\n");
  });
  input.resume().end(launch.input ?? "");

  const stop = () => {
    lifeline.destroy();
    child.kill("SIGKILL");
  };
  const expire = () => {
    timedOut = true;
    stop();
  };
  let printed = 0;
  for (const stream of [out, err])
    stream.on("data", (piece: string) => {
      printed += piece.length;
      if (printed > FLOOD) stop();
    });
  let timer = setTimeout(expire, LAUNCH_MS);
  job.signal.addEventListener("abort", stop);
  child.on("exit", () => {
    clearTimeout(timer);
    lifeline.end();
    timer = setTimeout(() => {
      for (const stream of child.stdio) stream?.destroy();
    }, DRAIN_MS);
  });
  try {
    const code = await new Promise<number | null>((resolve, reject) => {
      child.on("close", resolve).on("error", (error) => reject(notStarted(error)));
    });
    job.signal.throwIfAborted();
    if (!hasStarted && timedOut) throw new NotStarted(`it was not ready in ${LAUNCH_MS / 1000} seconds`);
    if (!hasStarted) throw new NotStarted(veto ?? (output.text().trim() || `exit code ${code}`));
    if (printed > FLOOD)
      throw new Error(
        `The command was stopped after it printed over ${FLOOD.toLocaleString("en-US")} characters. Send its output to a file, or narrow it.`,
      );
    return { code: timedOut ? null : code, output: output.text(), stdout: stdout.text(), timedOut };
  } finally {
    clearTimeout(timer);
    job.signal.removeEventListener("abort", stop);
  }
}

/** The launch failed before it reached the command. */
export class NotStarted extends Error {}

function start({ line, path }: Launch, { command, stdin, joinsStreams, cwd, env }: ProcessToRun) {
  const pipes =
    REAL_OUTPUT + (joinsStreams ? " 2>&1" : REAL_ERRORS) + (stdin === undefined ? "" : REAL_INPUT);
  try {
    return spawn("bash", ["--norc", "-c", `exec${pipes}\nexec ${line}`], {
      cwd,
      env: { ...env, PATH: path, PITWALL_PATH: env.PATH, PITWALL_COMMAND: command },
      stdio: [stdin === undefined ? "ignore" : "pipe", "pipe", "pipe", "pipe", "pipe"],
      detached: true,
    });
  } catch (error) {
    throw notStarted(error as Error);
  }
}

function notStarted({ code, message }: NodeJS.ErrnoException): Error {
  const reasons: Record<string, string> = {
    E2BIG: "it or one of its values is too long. Put long text in a file, and name the file.",
    ERR_INVALID_ARG_VALUE: "it or one of its values holds a NUL character.",
    ENOENT: "bash is not on PATH, or the workspace is gone.",
  };
  // The machine has no process or memory to spare at the moment.
  if (code === "EAGAIN" || code === "ENOMEM") return new NotStarted(message);
  return new Error(`The command could not be run: ${reasons[code ?? ""] ?? message}`);
}
