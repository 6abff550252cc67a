// Git runs outside the sandbox, with the person's credentials, so it must start nothing that an agent made.
import type { Environment } from "../../harness/variables.ts";
import { trustedPath } from "../shell/environment.ts";

export interface GitOptions {
  input?: string;
  env?: Environment;
  /** Exit codes that mean "none" or "no", and give an empty output. */
  no?: number[];
}

/** Gives git's output, without its last line end. Throws with git's own words. */
export type Git = (args: string[], call?: GitOptions) => Promise<string>;

export class GitMissing extends Error {}

const MINUTES = 5;

const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.quotePath=false",
  "safe.bareRepository=explicit",
  "protocol.ext.allow=never",
].flatMap((setting) => ["-c", setting]);

/** Set when Pitwall is itself started by a git hook or alias. They would point git somewhere else. */
const INHERITED =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX|NAMESPACE|\w+_PATHSPECS)$/;

const UNATTENDED = {
  LC_ALL: "C",
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
  // Without this, `status` rewrites the person's index.
  GIT_OPTIONAL_LOCKS: "0",
  // A replacement would show a person one commit and push another.
  GIT_NO_REPLACE_OBJECTS: "1",
};

export function gitIn(workspace: string, env: Environment, signal?: AbortSignal): Git {
  const own = Object.fromEntries(Object.entries(env).filter(([name]) => !INHERITED.test(name)));
  const PATH = trustedPath(env.PATH ?? env.Path ?? "/usr/bin:/bin", workspace);
  return (args, call = {}) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      // An empty PATH would mean the workspace.
      if (PATH === "") throw new GitMissing();
      const child = process.getBuiltinModule("node:child_process").spawn("git", [...SETTINGS, ...args], {
        cwd: workspace,
        env: { ...own, PATH, ...UNATTENDED, ...call.env },
        // With no terminal, ssh cannot ask for a passphrase; and the group can be ended as one.
        detached: process.platform !== "win32",
      });
      const output: Buffer[] = [];
      const errors: Buffer[] = [];
      const stop = (): void => {
        try {
          if (child.pid) process.kill(-child.pid);
        } catch {
          child.kill();
        }
      };
      const timer = setTimeout(() => {
        errors.push(Buffer.from(`\nIt was stopped after ${MINUTES} minutes.`));
        stop();
      }, MINUTES * 60_000);
      signal?.addEventListener("abort", stop);
      child.stdout.on("data", (chunk) => output.push(chunk));
      child.stderr.on("data", (chunk) => errors.push(chunk));
      child.on("error", (error: NodeJS.ErrnoException) =>
        reject(error.code === "ENOENT" ? new GitMissing() : error),
      );
      child.on("close", (code) => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", stop);
        if (code === 0) return resolve(Buffer.concat(output).toString().replace(/\n$/, ""));
        if (code !== null && call.no?.includes(code)) return resolve("");
        reject(
          new Error(
            `git failed: ${withoutCredentials(Buffer.concat(errors).toString().trim()).slice(-2000)}`,
          ),
        );
      });
      // Git may fail before it reads, and its exit code says why.
      child.stdin.on("error", () => {});
      child.stdin.end(call.input);
    });
}

/** A token can stand in an address as the user, the password or the query. */
export function withoutCredentials(text: string): string {
  return text.replace(/(:\/\/)\S*@/g, "$1").replace(/(:\/\/[^\s?]*)\?[^\s']*/g, "$1");
}

/** The entries of an output made with `-z`. */
export function entriesOf(output: string): string[] {
  return output.split("\0").filter((entry) => entry !== "");
}
