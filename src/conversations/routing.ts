// Code chooses the agent for a message by matching whole words, and asks the person when several agents match.
import { UNSPACED } from "../documents/quotes/fold.ts";
import type { Agent, LoadedHarness } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";

/** Matches a character of a script that is written without spaces, and so has no word boundaries to look for. */
const IS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");

/** Returns the one agent that takes the message, or several among which a person must choose. */
function candidatesFor({ agents }: LoadedHarness, current: Agent, message: string): Agent[] {
  const signalled = [...agents.values()].filter(({ signals }) =>
    signals.some((signal) => holds(message, signal)),
  );
  return signalled.length === 0 || signalled.includes(current) ? [current] : signalled;
}

/** A person who rejects the question stays with the current agent. */
export async function route(
  scope: Scope,
  harness: LoadedHarness,
  current: Agent,
  message: string,
): Promise<Agent> {
  const candidates = candidatesFor(harness, current, message);
  if (candidates.length === 1) return candidates[0] as Agent;
  const list = candidates.map(
    ({ name, description }, index) => `${index + 1}. ${name}${description && `: ${description}`}`,
  );
  for (
    let lead = "This message has the signals of several agents.";
    ;
    lead = "That names none of them, or several."
  ) {
    const question = `${lead} Who should take it? Give a name or a number.\n${list.join("\n")}`;
    const { decision, text } = await scope.ask("routing", { kind: "question", text: question });
    const chosen = decision === "answered" ? chosenBy(text, candidates) : current;
    if (chosen) return chosen;
  }
}

function chosenBy(answer: string, candidates: Agent[]): Agent | undefined {
  const tests: ((agent: Agent, index: number) => boolean)[] = [
    ({ name }, index) => [folded(name), `${index + 1}`].includes(folded(answer).replace(/\.$/, "")),
    ({ name }) => holds(answer, name.split("/").at(-1) ?? name),
    ({ signals }) => signals.some((signal) => holds(answer, signal)),
  ];
  return tests.map((test) => candidates.filter(test)).find((found) => found.length === 1)?.[0];
}

function holds(message: string, signal: string): boolean {
  const [text, word] = [folded(message), folded(signal)];
  const isLetter = (character = ""): boolean =>
    /[\p{L}\p{N}\p{M}_]/u.test(character) && !IS_UNSPACED.test(character);
  for (let at = text.indexOf(word); at >= 0 && word !== ""; at = text.indexOf(word, at + 1)) {
    const end = at + word.length;
    if (!(isLetter(text[at - 1]) && isLetter(word[0])) && !(isLetter(text[end]) && isLetter(word.at(-1))))
      return true;
  }
  return false;
}

/** Only the whole message counts, and not as a question: "Thanks!" ends, while "done?" and "not done" do not. */
export function isEndPhrase({ conversation }: LoadedHarness, message: string): boolean {
  const bare = (text: string): string =>
    folded(text).replace(/^[^\p{L}\p{N}]{1,20}|[^\p{L}\p{N}\p{M}?]{1,20}$/gu, "");
  return conversation.endPhrases.some(
    (phrase) => folded(phrase) === folded(message) || (bare(phrase) || phrase) === bare(message),
  );
}

function folded(text: string): string {
  return text.normalize("NFKC").toLowerCase().replaceAll("’", "'").replace(/\s+/g, " ").trim();
}
