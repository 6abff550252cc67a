// The library has no format for the tool calls of Granite 3. Told to use the library's general one, it calls no tool.
import type { ChatWrapper, ChatWrapperGenerateContextStateOptions, LlamaText } from "node-llama-cpp";
import type { LlamaRuntime } from "./runtime.ts";

/** The words in which the model's own template tells it to call tools, if it is a template of this kind. */
export function graniteToolsPrompt(template = ""): string | undefined {
  const words = /You are[^"\n]*<\|tool_call\|>[^"\n]*/.exec(template)?.[0];
  return template.includes("<|start_of_role|>available_tools") ? words : undefined;
}

/**
 * The tools are a message of their own, the calls are a JSON list, and each result is a message. Granite calls tools
 * only if `toolsPrompt` is the whole of its system message, so the request's own opens the first message of the user.
 */
export function graniteToolsFormat(library: LlamaRuntime["library"], toolsPrompt: string): ChatWrapper {
  const { ChatWrapper, LlamaText, SpecialTokensText } = library;
  const special = (text: string): LlamaText => LlamaText(new SpecialTokensText(text));
  const opening = (role: string): LlamaText => special(`<|start_of_role|>${role}<|end_of_role|>`);
  const end = special("<|end_of_text|>\n");

  return new (class extends ChatWrapper {
    readonly wrapperName = "Granite";
    override readonly settings = {
      supportsSystemMessages: true,
      functions: {
        call: {
          optionalPrefixSpace: true,
          prefix: '{"name": "',
          // Granite often starts with the arguments. The library then takes it back to the name, where a grammar holds.
          prefixAlternateMatches: ["{"],
          paramsPrefix: '", "arguments": ',
          suffix: "}",
          emptyCallParamsPlaceholder: {},
        },
        result: { prefix: opening("tool"), suffix: end },
        parallelism: {
          call: {
            sectionPrefix: LlamaText(special("<|tool_call|>"), "["),
            betweenCalls: ", ",
            // The library forces another call unless the model writes all of this, so the end of the turn is left out.
            sectionSuffix: "]",
          },
          result: { sectionPrefix: end, sectionSuffix: opening("assistant") },
        },
      },
    };

    override generateContextState({
      chatHistory,
      availableFunctions = {},
    }: ChatWrapperGenerateContextStateOptions) {
      const tools = Object.entries(availableFunctions).map(([name, { description, params }]) => ({
        name,
        description,
        arguments: params,
      }));
      const turns = chatHistory.flatMap((item, index) => {
        if (item.type === "model")
          return [end, opening("assistant"), this.generateModelResponseText(item.response)];
        const start = chatHistory[index - 1]?.type === "system" ? "\n\n" : [end, opening("user")];
        return [start, LlamaText.fromJSON(item.text)];
      });
      return {
        contextText: LlamaText(
          opening("system"),
          special(toolsPrompt),
          end,
          opening("available_tools"),
          JSON.stringify(tools),
          turns,
        ),
        stopGenerationTriggers: [special("<|end_of_text|>")],
      };
    }
  })();
}
