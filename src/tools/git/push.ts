import { fitLines } from "../fit-lines.ts";
import type { Tool, ToolContext } from "../tool.ts";
import type { Destination } from "./destination.ts";

/** The person's settings could otherwise make a push carry more than was shown. */
const ONLY_THIS = ["--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--quiet"];

export const push: Tool<object> = {
  name: "Push",
  description: "Push the current git branch.",
  input: { type: "object", properties: {}, additionalProperties: false },
  effect: "once",
  plan: (_, context) => ({
    acts: [],
    async show() {
      const to = await prepare(context);
      return typeof to === "string" ? to : [`Push ${to.route}, up to ${to.head}:`, ...to.commits].join("\n");
    },
  }),
  async run(_, context) {
    const to = await prepare(context);
    if (typeof to === "string") return to;
    // A mirror's push is a forced one.
    await to.git([
      "-c",
      `remote.${to.remote}.mirror=false`,
      "push",
      ...ONLY_THIS,
      "--",
      to.remote,
      `${to.head}:${to.ref}`,
    ]);
    const lines = [
      `Pushed ${to.route}.`,
      ...(to.commits.length > 0 ? to.commits : ["It had no new commit."]),
    ];
    return fitLines(lines, context.room, () => "The rest were pushed too.");
  },
};

/** If there is nothing to push or nowhere to push it, this returns the text that says so. */
async function prepare(context: ToolContext): Promise<Destination | string> {
  const to = await (await import("./destination.ts")).destinationOf(context);
  return "skipped" in to ? `Push was skipped: ${to.skipped}.` : to;
}
