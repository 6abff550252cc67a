// From the probabilities of a JSON reply's tokens to those of the options for a value in it, such as a score.
import { isScalar, parseDocument } from "yaml";
import type { NextToken } from "./expected.ts";
import type { Answered, Request } from "./model.ts";

/**
 * `tokens` spell the whole reply. `candidatesAt` returns what the model might have written in the place of one of them.
 * A value is left out if it is missing, or if the model would rather have written none of its options.
 */
export async function weighValues(
  weighs: NonNullable<Request["weighs"]>,
  tokens: string[],
  candidatesAt: (index: number) => Promise<NextToken[]> | NextToken[],
): Promise<Answered["weighed"]> {
  const text = tokens.join("");
  const start = Math.max(text.indexOf("{", text.lastIndexOf("</think>")), 0);
  // JSON is YAML, and this parser says where each value stands.
  const document = parseDocument(text.slice(start, text.lastIndexOf("}") + 1));
  const weighed: NonNullable<Answered["weighed"]> = {};
  // A model that has to be asked again goes back most cheaply from its last value to its first.
  for (const [name, { path, options }] of Object.entries(weighs).toReversed()) {
    const node = document.getIn(path, true);
    if (!isScalar(node) || !node.range || !options.includes(String(node.value))) continue;
    const from = start + node.range[0] + Number(node.type === "QUOTE_DOUBLE");
    const shares = await weighOne({ from, given: String(node.value), options }, tokens, candidatesAt);
    if (shares) weighed[name] = shares;
  }
  return Object.keys(weighed).length > 0 ? weighed : undefined;
}

/** Follows the tokens of the value that was given. What the model gave to each other token goes to the options that start so. */
async function weighOne(
  { from, given, options }: { from: number; given: string; options: string[] },
  tokens: string[],
  candidatesAt: Parameters<typeof weighValues>[2],
): Promise<Record<string, number> | undefined> {
  const shares = new Map(options.map((option) => [option, 0]));
  const add = (own: string[], share: number): void => {
    for (const option of own) shares.set(option, (shares.get(option) ?? 0) + share / own.length);
  };
  let [open, left, before] = [options, 1, ""];
  for (const [index, token] of tokens.entries()) {
    const lead = before;
    before += token;
    if (before.length <= from) continue;
    const fitting = (next: string): string[] =>
      open.filter((option) => spells(lead + next, from, before, option));
    const candidates = await candidatesAt(index);
    for (const [other, probability] of candidates)
      if (other !== token) add(fitting(other), left * probability);
    left *= candidates.find(([other]) => other === token)?.[1] ?? 0;
    open = fitting(token);
    if (open.length <= 1) break;
  }
  add([given], left);
  const total = [...shares.values()].reduce((sum, share) => sum + share, 0);
  if (left === 0 || total < 0.5) return undefined;
  return Object.fromEntries(
    [...shares].map(([option, share]) => [option, Number((share / total).toPrecision(4))]),
  );
}

/** Whether `text` would go on to have this option as its value. It is `written` with another last token. */
function spells(text: string, from: number, written: string, option: string): boolean {
  if (!text.startsWith(written.slice(0, from)) || text.length === from) return false;
  const value = text.slice(from);
  return (
    option.startsWith(value) ||
    (value.startsWith(option) && /^("|\s*[,}]|\s*\n)/.test(value.slice(option.length)))
  );
}
