import type { Tool } from "../tool.ts";
import { keepEnds } from "./excerpt.ts";
import { runCommand } from "./run-command.ts";

interface Args {
  command: string;
  timeout?: number;
  description?: string;
}

const USUAL_MS = 120_000;
const LONGEST_MS = 600_000;

export const bash: Tool<Args> = {
  name: "Bash",
  description:
    "Runs a bash command and gives its output and exit code. Each call starts afresh in the workspace: " +
    "cd, variables, background processes and files in /tmp or ~ do not carry over.",
  input: {
    type: "object",
    properties: {
      command: { type: "string", minLength: 1 },
      timeout: {
        type: "number",
        description: `In milliseconds; by default ${USUAL_MS}, at most ${LONGEST_MS}.`,
      },
      description: { type: "string", description: "What the command does, in a few words." },
    },
    required: ["command"],
  },
  effect: "once",

  plan: ({ command }, { policy }) => ({
    acts: [{ kind: "command", command }],
    // The model's description is left out: it need not be true.
    show: async () =>
      policy.sandbox === "off"
        ? `Run, with no sandbox:\n${command}`
        : `Run in the sandbox, free to write in the workspace but for protected and denied paths:\n${command}`,
  }),

  async run({ command, timeout }, context) {
    const timeoutMs = timeout !== undefined && timeout > 0 ? Math.min(timeout, LONGEST_MS) : USUAL_MS;
    const { code, output, timedOut, hint } = await runCommand(
      { command, timeoutMs, joinsStreams: true },
      context,
    );
    if (hint) context.notice(hint);
    const ending = timedOut
      ? `Stopped after ${timeoutMs} ms, its timeout.`
      : `Exit code ${code ?? "unknown"}`;
    const footer = `[${ending}]${hint ? `\n${keepEnds(hint, context.room / 2)}` : ""}`;
    const shown = keepEnds(output.trimEnd(), context.room - footer.length - 1);
    return shown ? `${shown}\n${footer}` : footer;
  },
};
