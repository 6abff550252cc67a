// The buttons of each kind of card, and what each will do.
import type { Card } from "../api.ts";

export interface Choice {
  verb: "approve" | "reject" | "answer";
  label: string;
  /** Completes a sentence that starts with the label. */
  effect: string;
  /** What the person has done, once they have. */
  did: string;
  /** It cannot be undone, so the person is asked this first. */
  warning?: string;
}

/** Returns the label of the card's field, and its buttons, the main one first. `to` is the stage chosen to go back to. */
export function choicesOf({ asking, key }: Card, to: string): [field: string, choices: Choice[]] {
  const approve = (effect: string): Choice => ({
    verb: "approve",
    label: "Approve",
    effect,
    did: "approved",
  });
  const reject = (effect: string): Choice => ({ verb: "reject", label: "Reject", effect, did: "rejected" });
  const work = key === null ? "run" : "item";
  const cancel: Choice = {
    ...reject(`ends this ${work} for good.`),
    label: "Reject and cancel",
    did: "rejected and cancelled",
    warning: `This cancels the ${work} for good, and it cannot be resumed. Go on?`,
  };
  switch (asking.kind) {
    case "stage": {
      const { later } = asking;
      const goesOn = later.length > 0 ? `go on to ${later.join(", then ")}` : "finish";
      const back: Choice = {
        ...reject("has the work done again from that stage, with your note."),
        label: `Send back to ${to}`,
        did: `sent back to ${to}`,
      };
      return ["A note, if you wish", [approve(`lets the ${work} ${goesOn}.`), to ? back : cancel]];
    }
    case "listing":
      return ["A note, if you wish", [approve("lets this run make those calls."), cancel]];
    case "call": {
      const after = asking.isAgents
        ? "The agent is given your note, and goes on."
        : `The ${work} is then blocked.`;
      return [
        "A note, if you wish",
        [approve("does just this, once."), reject(`leaves it undone. ${after}`)],
      ];
    }
    case "check":
    case "question":
      return [
        "Your answer",
        [
          {
            verb: "answer",
            label: "Answer",
            effect: "sends your words, and the work goes on.",
            did: "answered",
          },
          {
            verb: "reject",
            label: "Decline",
            effect: "says that you have no answer to give.",
            did: "declined",
          },
        ],
      ];
    case "proposal":
      return [
        "A note, or what should be different",
        [
          {
            verb: "approve",
            label: "Accept",
            effect: "makes this change to the harness now.",
            did: "accepted",
          },
          reject("drops the proposal, and changes nothing."),
          {
            verb: "answer",
            label: "Ask for changes",
            effect: "has a model write a new proposal from your words.",
            did: "asked for changes to",
          },
        ],
      ];
  }
}
