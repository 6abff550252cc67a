import { fitLines } from "../fit-lines.ts";
import type { Tool, ToolContext } from "../tool.ts";
import type { Opened } from "./open-repository.ts";

interface Args {
  message: string;
  paths?: string[];
}

const NOTHING = "Nothing to commit: no file differs from the last commit.";

export const commit: Tool<Args> = {
  name: "Commit",
  description: "Commit paths to git: by default, all that this run changed.",
  input: {
    type: "object",
    properties: {
      message: { type: "string", pattern: "\\S" },
      paths: { type: "array", items: { type: "string" } },
    },
    required: ["message"],
    additionalProperties: false,
  },
  effect: "once",
  needsBaseline: true,
  plan: (args, context) => ({
    acts: [],
    async show() {
      const ready = await prepare(args, context);
      if (typeof ready === "string") return ready;
      const { previewCommit } = await import("./make-commit.ts");
      const diff = await previewCommit(ready.files, ready.opened, context);
      return diff
        ? `Commit to ${ready.branch}:${ready.note}\n\n${args.message.trim()}\n\n${diff}\n`
        : NOTHING + ready.note;
    },
  }),
  async run(args, context) {
    const ready = await prepare(args, context);
    if (typeof ready === "string") return ready;
    const { makeCommit } = await import("./make-commit.ts");
    const made = await makeCommit(args.message, ready.files, ready.opened, context);
    if (!made) return NOTHING + ready.note;
    const lines = [`Committed ${made.id.slice(0, 10)} to ${ready.branch}:`, ...made.files];
    return fitLines(lines, context.room, () => "The rest were committed too.") + ready.note;
  },
};

interface Ready {
  opened: Opened;
  files: string[];
  branch: string;
  note: string;
}

/** If there is no repository, this returns the text that says so. */
async function prepare({ paths }: Args, context: ToolContext): Promise<Ready | string> {
  const { openRepository } = await import("./open-repository.ts");
  const { chooseFiles } = await import("./choose-files.ts");
  const opened = await openRepository(context);
  if ("skipped" in opened) return `Commit was skipped: ${opened.skipped}.`;
  const { files, withheld } = await chooseFiles(paths ?? ["."], opened, context);
  const branch = (await opened.git(["branch", "--show-current"])) || "a detached HEAD";
  const note =
    withheld > 0 ? `\n[Changed files that are protected or denied, and left out: ${withheld}.]` : "";
  return { opened, files, branch, note };
}
