import { mayRead } from "../../policy/decide.ts";
import type { Tool, ToolContext } from "../tool.ts";
import { applyEdit, nameLines, type Replacement } from "./apply-edit.ts";
import { replaceFile, sourceOf } from "./contents.ts";
import { describeFile, permit, place, ROOT_SETTING, type Rooted, type WorkspaceFile } from "./reach.ts";
import { unifiedDiff } from "./unified-diff.ts";

type Args = Rooted & Replacement & { file_path: string };

export const edit: Tool<Args> = {
  name: "Edit",
  description: "Replace text in a file. old_string must match one place, unless replace_all is set.",
  input: {
    type: "object",
    properties: {
      file_path: { type: "string" },
      old_string: { type: "string" },
      new_string: { type: "string" },
      replace_all: { type: "boolean" },
    },
    required: ["file_path", "old_string", "new_string"],
    additionalProperties: false,
  },
  settings: ROOT_SETTING,
  effect: "once",
  plan(args, context) {
    const file = place(context.policy, args.file_path, args.root);
    return {
      acts: [{ kind: "write", path: file.named }],
      async show() {
        const before = sourceOf(file);
        return unifiedDiff(
          describeFile(file, context.policy),
          before,
          applyEdit(before, args, mayQuote(file, context)).text,
        );
      },
    };
  },
  async run(args, context) {
    const file = place(context.policy, args.file_path, args.root);
    await permit("Edit", "write", file, context);
    const { text, lines, forgiven } = applyEdit(sourceOf(file), args, mayQuote(file, context));
    replaceFile(file, text);
    return `Edited ${file.relative} at ${nameLines(lines)}.${forgiven ? ` The match overlooked ${forgiven}.` : ""}`;
  },
};

/** An error's nearest passage would be a way to read a file that needs approval to be read. */
function mayQuote(file: WorkspaceFile, { policy }: ToolContext): boolean {
  return mayRead(policy, file.named);
}
