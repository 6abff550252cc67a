// What a model and the loader are told of Draft and Send. The work of both is loaded on first use.

import type { Tool } from "../tools/tool.ts";
import type { Desk, LetterArgs } from "./desk.ts";

const textOrList = (description: string): object => ({
  anyOf: [{ type: "array", items: { type: "string" } }, { type: "string" }],
  description,
});

export const LETTER_INPUT = {
  type: "object",
  properties: {
    to: textOrList("One address, or a list. If the item is a message, its sender by default"),
    subject: { type: "string", description: "If the item is a message, Re: and its subject by default" },
    body: { type: "string", description: "Plain text" },
    attach: textOrList("Paths of files"),
  },
  required: ["body"],
  additionalProperties: false,
};

/** An agent has these only if it names them, and a harness's own tool or agent of the same name takes their place. */
export const MAIL_TOOLS = ["Draft", "Send"];

export function mailTools(desk: Desk): Tool<LetterArgs>[] {
  const shared: Pick<Tool<LetterArgs>, "input" | "readsAnyFile" | "rehearse"> = {
    input: LETTER_INPUT,
    readsAnyFile: true,
    rehearse: async (args, context) => (await import("./prepare-letter.ts")).rehearse(desk, args, context),
  };
  return [
    {
      ...shared,
      name: "Draft",
      description: "Save an e-mail as a draft, for a person to send.",
      effect: "repeatable",
      isFree: true,
      plan: async (args, context) => (await import("./draft-tool.ts")).planDraft(desk, args, context),
      run: async (args, context) => (await import("./draft-tool.ts")).draft(desk, args, context),
    },
    {
      ...shared,
      name: "Send",
      description: "Send an e-mail. It cannot be taken back.",
      effect: "once",
      asksInStages: true,
      plan: async (args, context) => (await import("./send-tool.ts")).planSend(desk, args, context),
      run: async (args, context) => (await import("./send-tool.ts")).send(desk, args, context),
    },
  ];
}
