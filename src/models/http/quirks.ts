// The one table of what servers refuse, and of what their errors mean. Pitwall does not guess which server it has: it
// sends the usual request, and adapts when the server objects. Each entry names the report or the manual that it is from.
//
// Differences that need no objection to be seen are handled where the request is written or the reply is read:
//
// | Server    | Difference                                              | Source                              | Handled in      |
// | Mistral   | Takes no user's turn after results, nor two in a row    | SWE-agent/mini-swe-agent#759        | history.ts      |
// | LM Studio | Puts a schema's JSON in `reasoning_content`             | lmstudio-bug-tracker#1773           | read-stream.ts  |
// | llama.cpp | Sends a call's arguments as an object                   | ggml-org/llama.cpp#20198            | read-chunks.ts  |
// | llama.cpp | Sends an error in an event's field `error`              | coddy-project/coddy-agent#106       | exchange.ts     |
// | Azure     | Sends chunks with no choice or no delta                 | microsoft/autogen#6465              | read-chunks.ts  |
// | Gateways  | Give no reason why the reply ended                      | alfredapp/openai-workflow#52        | read-chunks.ts  |
// | Ollama    | Passes on a call that the model wrote as text           | ollama/ollama#11185                 | unmade-call.ts  |

import type { ModelChoice } from "../../harness/engines.ts";
import type { Failure, Fault } from "../backend.ts";
import { wantsProbabilities } from "../expected.ts";
import { picturesIn, type Request } from "../model.ts";

/** What was sent, as far as a quirk can depend on it. */
interface Sent {
  choice: ModelChoice;
  request: Request;
  /** Whether it went in the chat-completions format. */
  isChat: boolean;
  /** Whether the limit on its reply was Pitwall's own. */
  hasCeiling: boolean;
}

interface Refusal {
  /** The words in which servers object. */
  says: RegExp;
  applies(sent: Sent): boolean;
  /** Some servers report it as another fault than the request's, such as a 500 from a chat template. */
  alsoAs?: (failure: Failure) => boolean;
  /** The next request may have another schema or picture, which the server may take. */
  isForOneRequest?: boolean;
}

const hasThinking = ({ request }: Sent): boolean => request.messages.some((message) => "thinking" in message);
const hasPictures = ({ request }: Sent): boolean => request.messages.flatMap(picturesIn).length > 0;
const hasReplies = ({ request, isChat }: Sent): boolean =>
  isChat && request.messages.some(({ role }) => role === "assistant");
const fromTemplate = ({ error }: Failure): boolean => error.startsWith("HTTP 500");

/** Each is named for the change that Pitwall makes. The first that fits is tried first. */
const REFUSALS = {
  // Mistral's templates, in llama.cpp and vLLM: mini-swe-agent#759. A result's pictures can only go in a user's turn.
  "reply before pictures": {
    says: /roles must alternate|role '?user'? after role '?tool/i,
    applies: (sent) => hasReplies(sent) && hasPictures(sent),
    alsoAs: fromTemplate,
  },
  // Models that take only text. OpenRouter says so with a 404, and llama.cpp with a 500.
  "no pictures": {
    says: /\b(images?|image_url|input_image|vision|multi-?modal)\b|content.{0,20}must be a string/i,
    applies: hasPictures,
    alsoAs: ({ error }) => /support/i.test(error),
    isForOneRequest: true,
  },
  // Anthropic ties thinking to all that came before it, which masking and summaries change: its SDK's `blockBinding`.
  "unbound thinking": { says: /bound to a different conversation/i, applies: hasThinking },
  // OpenAI's and Azure's reasoning models: anomalyco/opencode#37964. Mistral refuses the new name: Gitlawb/openclaude#739.
  max_completion_tokens: {
    says: /^(?!.*too large).*(max_completion_tokens|(unsupported|unknown|unrecognized) \w+:? ['"`]?max_tokens)/i,
    applies: ({ isChat }) => isChat,
  },
  // Mistral: openai/openai-agents-python#442.
  "no stream_options": { says: /stream_options|include_usage/i, applies: ({ isChat }) => isChat },
  // Gemma's template, in vLLM and SGLang: huggingface/chat-ui#1386, sgl-project/sglang#892.
  "no system role": {
    says: /system (role|message|prompt)s? (is |are )?not (supported|allowed)|only user and assistant roles|(not|n't) support '?system|developer instruction is not enabled/i,
    applies: ({ request }) => request.system !== "" || request.schema !== undefined,
    alsoAs: fromTemplate,
  },
  // Reasoning models take only their own temperature: the SDK of OpenAI leaves it out for those that it knows.
  "no temperature": {
    says: /temperature/i,
    applies: ({ choice, request }) => (choice.temperature ?? request.temperature) !== undefined,
  },
  // Servers that give no probabilities, or none in a stream.
  "no probabilities": { says: /log.?probs/i, applies: ({ request }) => wantsProbabilities(request) },
  // A short answer is cut off soon, and a model that thinks first is asked not to. Some servers take neither.
  "no brevity": {
    says: /max_?\w*tokens|effort|think/i,
    applies: ({ request }) => request.expects !== undefined,
  },
  // Pitwall's own limit on a reply may be more than the server allows. vLLM adds it to the prompt: vllm-project/vllm#20409.
  "no ceiling": {
    says: /max.{0,12}tokens|in the (completion|output)|(output|completion) tokens|tokens per minute/i,
    applies: ({ hasCeiling }) => hasCeiling,
    alsoAs: ({ fault }) => fault === "too-long",
  },
  // xAI, for a model that does not reason: neavo/LinguaGacha#771.
  "no effort": {
    says: /effort|thinking.?(level|budget|config)|support thinking/i,
    applies: ({ choice }) => choice.effort !== undefined,
  },
  // DeepSeek wants the field on each earlier reply, even one that had no reasoning: NousResearch/hermes-agent#15228.
  "thinking on each reply": {
    says: /reasoning_content.{0,60}(passed back|missing|required)|missing.{0,20}reasoning_content/i,
    applies: hasReplies,
  },
  // Groq refuses the reasoning that it sent: karthink/gptel#774, janhq/jan#8136.
  "no thinking": { says: /reasoning_(content|details)|['"`.]reasoning\b/i, applies: hasThinking },
  // Servers with no schema mode, or with one that knows few keywords: abetlen/llama-cpp-python#1677.
  "schema in words": {
    says: /schema|response.?format|output.?format|structured output|grammar/i,
    applies: ({ request }) => request.schema !== undefined,
    isForOneRequest: true,
  },
} satisfies Record<string, Refusal>;

/** Errors that no change to the request mends, and whose status would give the wrong idea. */
const MEANINGS: { says: RegExp; fault: Fault; advice: string }[] = [
  // Groq answers 400 when its model writes a call badly, though another try may do: huggingface/smolagents#1119.
  {
    says: /tool_use_failed|json_validate_failed/,
    fault: "passing",
    advice: "The model's reply was malformed",
  },
  // llama.cpp answers 500 when a call is cut off at the output limit: nibor1896/Crow#203.
  {
    says: /failed to parse tool call arguments/i,
    fault: "passing",
    advice: "If the call was cut off, raise `max-output`",
  },
  // OpenRouter answers 404, as for a wrong name: mastra-ai/mastra#2839. Ollama, vLLM and llama.cpp have their own words.
  {
    says: /support tool use|does not support tools|enable-auto-tool-choice|requires --jinja/i,
    fault: "request",
    advice: "Use a model and a server that can call tools, or give the agent none with `tools: []`",
  },
  // OpenRouter sets aside the price of the longest reply: can1357/oh-my-pi#9569.
  {
    says: /more credits, or fewer max_tokens/i,
    fault: "lasting",
    advice: "Add credit, or set a lower `max-output`",
  },
  // Azure's filter would refuse each further try too, even if it says so in a stream: Oaklight/argo-proxy#91.
  {
    says: /ResponsibleAIPolicyViolation|content management policy/i,
    fault: "request",
    advice: "The provider's content filter refused this request. Try another model",
  },
];

export type Adaptation = keyof typeof REFUSALS;

const refusalOf = (adaptation: Adaptation): Refusal => REFUSALS[adaptation];

/** The change to the request that this failure asks for, if there is one that has not been made yet. */
export function adaptationTo(failure: Failure, sent: Sent, made: Adaptation[]): Adaptation | undefined {
  // Pitwall's own advice is no objection of the server's.
  if (MEANINGS.some(({ advice }) => failure.error.endsWith(advice))) return undefined;
  const named = (Object.keys(REFUSALS) as Adaptation[]).find((adaptation) => {
    const { says, applies, alsoAs } = refusalOf(adaptation);
    const isSuspect = failure.fault === "request" || alsoAs?.(failure);
    return isSuspect && !made.includes(adaptation) && says.test(failure.error) && applies(sent);
  });
  // A reply's JSON is as good without probabilities, so a refusal that gives no reason is tried once without them.
  const isWeighed = sent.isChat && sent.request.weighs && !made.includes("no probabilities");
  return named ?? (failure.fault === "request" && isWeighed ? "no probabilities" : undefined);
}

/** Whether the change is kept for all of the model's requests. */
export function isForAllRequests(adaptation: Adaptation): boolean {
  return !refusalOf(adaptation).isForOneRequest;
}

export function meaningOf(said: string): { fault: Fault; advice: string } | undefined {
  return MEANINGS.find(({ says }) => says.test(said));
}
