import type { Llama, LlamaGrammar } from "node-llama-cpp";
import type { GrammarShape } from "./grammar-schema.ts";

const STRING = /"\\"" \( string-char-rule \)\{(\d+)(?:,(\d+))?\} "\\""/g;
/** A digit, a letter, or the first of anything beyond ASCII. */
const WORD_START = String.raw`[^\x00-\x2F\x3A-\x40\x5B-\x60\x7B-\x7F]`;

/** The library's grammar for a schema, narrowed. Should its text change form, nothing is narrowed. */
export async function jsonGrammar(llama: Llama, shape: GrammarShape, tiny: boolean): Promise<LlamaGrammar> {
  // The library's types infer a result from a literal schema, which ours is not.
  const { grammar } = await llama.createGrammarForJsonSchema(shape.grammar as never);
  // Indentation only adds tokens to write.
  const oneLine = grammar
    .replace(/^(whitespace-\S+ ::=) .*$/gm, "$1 [ ]?")
    .replace(/^(comma-whitespace-\S+ ::=) .*$/gm, '$1 ", "')
    .replaceAll('":" [ ]?', '": "')
    .replace(String.raw` "\n\n\n\n" [\n]*`, "");
  return llama.createGrammar({ grammar: tiny ? oneLine.replace(STRING, startWithWord) : oneLine });
}

/** A tiny model takes an opening quote for a closing one, and fills the string with brackets and commas. */
function startWithWord(_rule: string, shortest: string, longest = shortest): string {
  const rest = `string-char-rule{${Math.max(0, Number(shortest) - 1)},${Number(longest) - 1}}`;
  return String.raw`"\"" ( ${WORD_START} ${rest} )${shortest === "0" ? "?" : ""} "\""`;
}
