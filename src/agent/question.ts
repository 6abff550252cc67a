// Questions that code puts to a model while an agent responds. Each is a request of its own, with no history.

import type { BlobPart } from "../documents/parts.ts";
import { blobsIn, type Part, partsOf, textOfParts } from "../documents/parts.ts";
import type { Scope } from "../journal/scope.ts";
import type { Answered, Reply, Request } from "../models/model.ts";
import { jsonIn } from "../tools/arguments.ts";
import { callModel, modelStep } from "./call-model.ts";
import { MODEL_STEP } from "./meter.ts";
import { type Dialogue, refusedBy } from "./respond.ts";
import { inJson } from "./words.ts";

/** What a question follows. Questions that have the same opening let a cache serve it. */
export interface Opening {
  system: string;
  text: string;
  pictures?: BlobPart[];
  /** Set on a short opening that stands between questions about a long one. */
  isAside?: boolean;
}

export interface Picked {
  word: string;
  /** By word, where the model gave them. */
  probabilities?: Record<string, number>;
}

/** Makes one turn out of the questions that `ask` puts, with the JSON that it returns as the reply. */
export async function answerByQuestions<T>(
  scope: Scope,
  dialogue: Dialogue,
  name: string,
  ask: (scope: Scope, asker: Asker) => Promise<T>,
): Promise<{ answer: T; reply: Reply }> {
  const { answer, model } = await scope.child(name, async (inner) => {
    const asker = new Asker(dialogue, inner);
    return { answer: await ask(inner, asker), model: asker.model };
  });
  return { answer, reply: { role: "assistant", model, text: JSON.stringify(answer ?? null), calls: [] } };
}

/** All of one asker's questions count as one turn against a budget. */
export class Asker {
  /** The agent's own system prompt and task. */
  readonly task: Opening;
  /** The model that answered last. */
  model = "";
  readonly #dialogue: Dialogue;

  constructor(dialogue: Dialogue, scope: Scope) {
    const { system, messages } = dialogue.transcript.request;
    const prompt = messages.find((message) => message.role === "user")?.content ?? [];
    this.task = { system, text: textOfParts(prompt), pictures: blobsIn(prompt) };
    this.#dialogue = dialogue;
    // After an interruption, the questions in finished scopes are not replayed.
    for (const { type, data } of scope.history())
      if (type === "result" && data.tag === MODEL_STEP) this.model = (data.value as Answered).reply.model;
  }

  /** Returns undefined if the model gives none of the words, even when a schema holds it to them. */
  async pick(scope: Scope, opening: Opening, question: string, words: string[]): Promise<Picked | undefined> {
    const { reply, probabilities } = await this.#ask(scope, opening, question, { expects: { words } });
    const word = wordIn(reply.text, words);
    if (word) return { word, probabilities };
    const held = wordIn(await this.#held(scope, opening, question, { enum: words }), words);
    return held === undefined ? undefined : { word: held };
  }

  /** The start of what the model quotes. It may have changed the words, or made them up. */
  async quote(scope: Scope, opening: Opening, question: string): Promise<string> {
    const { reply } = await this.#ask(scope, opening, question, { expects: "quote" });
    return reply.text.trim() || this.#held(scope, opening, question, {});
  }

  /** Returns undefined if the reply holds no JSON. */
  async json(
    scope: Scope,
    opening: Opening,
    question: string,
    schema: Request["schema"],
    weighs?: Request["weighs"],
  ): Promise<unknown> {
    return jsonIn((await this.#ask(scope, opening, question, { schema, weighs })).reply.text);
  }

  /** For a model that would not be brief: it may think and write as long as it likes, within a schema. */
  async #held(scope: Scope, opening: Opening, question: string, limits: object): Promise<string> {
    const properties = { answer: { type: "string", ...limits } };
    const schema = { type: "object", properties, required: ["answer"], additionalProperties: false };
    const given = await this.json(scope, opening, inJson(question), schema);
    return String((given as { answer?: unknown } | undefined)?.answer ?? "");
  }

  async #ask(scope: Scope, opening: Opening, question: string, form: Partial<Request>): Promise<Answered> {
    const { setting, speaker, profile, transcript } = this.#dialogue;
    const { temperature, draw } = transcript.request;
    const content: Part[] = [
      { type: "text", text: opening.text, isShared: true },
      ...(opening.pictures ?? []),
      ...partsOf(`\n\n${question}`),
    ];
    const request = {
      system: opening.system,
      isAside: opening.isAside,
      messages: [{ role: "user" as const, content }],
      tools: [],
      temperature,
      draw,
      ...form,
    };
    // Many servers on the user's machine keep the opening in their cache without saying so.
    const isKept = profile.isLocal && !opening.isAside;
    const repeated = isKept ? 1 - question.length / (opening.system.length + textOfParts(content).length) : 0;
    const followUp = this.model === "" ? undefined : { repeated };
    const answered = await scope.step<Answered>("question", modelStep(speaker), ({ signal }) =>
      callModel(setting, { ...speaker, isStreamed: false, followUp }, request, signal),
    );
    if (answered.finish === "refused") throw refusedBy(answered.reply);
    this.model = answered.reply.model;
    return answered;
  }
}

/** The word that a reply opens with, as in "Yes, it does", "**B**" or "Answer: C". The "A" of "A good fit" is none. */
function wordIn(reply: string, words: string[]): string | undefined {
  const [, first = "", after] = /^\W*(?:answer\W+)?(\p{L}+)( \p{L})?/iu.exec(reply) ?? [];
  return first.length === 1 && after
    ? undefined
    : words.find((word) => word.toLowerCase() === first.toLowerCase());
}
