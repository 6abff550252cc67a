import type { Failure, Try } from "../backend.ts";
import { picturesIn } from "../model.ts";

const hasThinking = ({ request }: Try): boolean => request.messages.some((message) => "thinking" in message);

/** The parts of a request that it can do without, each with the words in which servers refuse it. */
const EXTRAS = {
  pictures: {
    refusal: /\b(images?|image_url|input_image|vision|multi-?modal)\b|content.{0,20}must be a string/i,
    sent: ({ request }: Try) => request.messages.some((message) => picturesIn(message).length > 0),
  },
  // Anthropic ties thinking to all that came before it, which masking and summaries change.
  binding: { refusal: /bound to a different conversation/i, sent: hasThinking },
  temperature: {
    refusal: /temperature/i,
    sent: ({ choice, request }: Try) => (choice.temperature ?? request.temperature) !== undefined,
  },
  probabilities: {
    refusal: /log.?probs/i,
    sent: ({ request }: Try) => typeof request.expects === "object",
  },
  // A short answer is cut off soon, and a model that thinks first is asked not to.
  brevity: {
    refusal: /max_?\w*tokens|effort|think/i,
    sent: ({ request }: Try) => request.expects !== undefined,
  },
  effort: {
    refusal: /effort|thinking.?(level|budget|config)|support thinking/i,
    sent: ({ choice }: Try) => choice.effort !== undefined,
  },
  thinking: { refusal: /reasoning_(content|details)|['"`.]reasoning\b/i, sent: hasThinking },
  schema: {
    refusal: /schema|response.?format|output.?format|structured output|grammar/i,
    sent: ({ request }: Try) => request.schema !== undefined,
  },
};

export type Extra = keyof typeof EXTRAS;

/** The extra that this failure complains of, if it was sent. */
export function refusedExtra({ fault, error }: Failure, attempt: Try, without: Extra[]): Extra | undefined {
  // Some servers say with a 404 or a 500 that they support no pictures, as if the fault were not the request's.
  const isSuspect = (extra: Extra): boolean =>
    fault === "request" || (extra === "pictures" && /support/i.test(error));
  return (Object.keys(EXTRAS) as Extra[]).find(
    (extra) =>
      isSuspect(extra) &&
      !without.includes(extra) &&
      EXTRAS[extra].sent(attempt) &&
      EXTRAS[extra].refusal.test(error),
  );
}
