import type { ToolContext } from "../tool.ts";
import { commandEnvironment, RUN_BY, trustedPath } from "./environment.ts";
import type { ProcessOutcome, ProcessToRun } from "./supervise.ts";

export interface CommandRequest
  extends Pick<ProcessToRun, "command" | "stdin" | "joinsStreams" | "timeoutMs"> {
  variables?: Record<string, string>;
}

export interface CommandResult extends ProcessOutcome {
  /** Which setting would allow what the sandbox stopped. */
  hint?: string;
}

/**
 * Runs a command in the workspace. It does not ask whether the rules allow the command: the caller has.
 * Throws, with the remedy, if it could not be run at all, and throws the signal's reason when aborted.
 */
export async function runCommand(
  { variables, ...request }: CommandRequest,
  context: Pick<ToolContext, "policy" | "env" | "warrant" | "bound" | "signal">,
): Promise<CommandResult> {
  const { policy, signal } = context;
  signal.throwIfAborted();
  const env = commandEnvironment(context.env);
  env[RUN_BY] = policy.harness;
  const path = trustedPath(env.PATH, policy.workspace) || "/usr/bin:/bin";
  // The programs that set up the sandbox load their libraries before there is one.
  if (env.LD_LIBRARY_PATH) env.LD_LIBRARY_PATH = trustedPath(env.LD_LIBRARY_PATH, policy.workspace);
  const job = { ...request, cwd: policy.workspace, env: { ...env, ...variables }, signal };
  if (policy.sandbox !== "off") {
    const { runSandboxed } = await import("./sandboxed.ts");
    return runSandboxed(job, { standing: context, sandbox: policy.sandbox, path });
  }
  const { SUPERVISOR, supervise } = await import("./supervise.ts");
  const line = `bash --norc -c '${SUPERVISOR}'`;
  return supervise({ line, path }, job);
}
