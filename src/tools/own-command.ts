// A command that the harness's author wrote, as a `run` stage or a check. It takes the same path as a model's.

import type { Template } from "../harness/templates.ts";
import type { Effect, Scope } from "../journal/scope.ts";
import { callTool } from "./call-tool.ts";
import { type Command, fillCommand, spellOut } from "./fill-command.ts";
import type { AnyTool } from "./scoped-tool.ts";
import { keepEnds } from "./shell/excerpt.ts";
import type { Caller } from "./vet-call.ts";

const DEFAULT_SECONDS = 600;
const LONGEST_SPELLED = 500;

export type Ran =
  /** `spelled` is the command with its values in place, for a message. */
  | { kind: "ran"; spelled?: string; code: number | null; stdout: string; output: string; timedOut: boolean }
  | { kind: "not-run"; cause: string };

export async function runOwnCommand(
  scope: Scope,
  caller: Caller,
  {
    template,
    variables,
    effect,
    seconds = DEFAULT_SECONDS,
    stdin,
  }: { template: Template; variables: object; effect: Effect; seconds?: number; stdin?: string },
): Promise<Ran> {
  // A stage's result is its stdout alone. All that a check prints is read as one text.
  const keepsStdout = effect === "once";
  const tool: AnyTool = {
    name: "Bash",
    description: "",
    input: { type: "object" },
    effect,
    plan: ({ command, variables: values }: Command) => ({
      acts: [{ kind: "command", command }],
      show: async () =>
        [command, ...Object.entries(values).map(([name, value]) => `${name}=${JSON.stringify(value)}`)].join(
          "\n",
        ),
    }),
    async run(command: Command, context) {
      const { runCommand } = await import("./shell/run-command.ts");
      const { code, stdout, output, timedOut, hint } = await runCommand(
        { ...command, stdin, joinsStreams: !keepsStdout, timeoutMs: seconds * 1000 },
        context,
      );
      if (hint) context.notice(hint);
      const ending = timedOut ? `It was stopped after ${seconds} seconds.` : `Exit code ${code}.`;
      const text = [keepEnds(output.trim(), context.room), ending, hint].filter(Boolean).join("\n");
      // The shell's codes for a program that is missing, or cannot be started.
      if (code === 126 || code === 127) return { text, failed: true };
      return { text, failed: false, value: { code, timedOut, stdout: keepsStdout ? stdout : "" } };
    },
  };
  const call = { tool: tool.name, args: JSON.stringify(await fillCommand(template, variables)) };
  const { text, failed, value } = await callTool(scope, call, { ...caller, tools: [tool] });
  return failed
    ? { kind: "not-run", cause: text }
    : {
        ...(value as Ran & { kind: "ran" }),
        kind: "ran",
        output: text,
        spelled: caller.redact(spellOut(call.args) ?? template.text).slice(0, LONGEST_SPELLED),
      };
}
