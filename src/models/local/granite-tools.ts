// The library has no format for the tool calls of Granite 3. Told to use the library's general one, it calls no tool.
import type { ChatWrapper, ChatWrapperGenerateContextStateOptions, LlamaText } from "node-llama-cpp";
import type { LlamaRuntime } from "./runtime.ts";

const HOW_TO_CALL =
  "To use a tool, respond only with <|tool_call|> followed by a JSON list of the calls. Use a tool whenever the task needs one.";

export function callsToolsAsGranite(template = ""): boolean {
  return template.includes("<|tool_call|>") && template.includes("<|start_of_role|>available_tools");
}

/** The tools are a message of their own, the calls are a JSON list, and each result is a message. */
export function graniteToolsFormat({
  ChatWrapper,
  LlamaText,
  SpecialTokensText,
}: LlamaRuntime["library"]): ChatWrapper {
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
          paramsPrefix: '", "arguments": ',
          suffix: "}",
          emptyCallParamsPlaceholder: {},
        },
        result: { prefix: opening("tool"), suffix: end },
        parallelism: {
          call: {
            sectionPrefix: LlamaText(special("<|tool_call|>"), "["),
            betweenCalls: ", ",
            sectionSuffix: LlamaText("]", end),
          },
          result: { sectionSuffix: opening("assistant") },
        },
      },
    };

    override generateContextState({
      chatHistory,
      availableFunctions = {},
    }: ChatWrapperGenerateContextStateOptions) {
      const system = chatHistory.flatMap((item) =>
        item.type === "system" ? [LlamaText.fromJSON(item.text), "\n\n"] : [],
      );
      const tools = Object.entries(availableFunctions).map(([name, { description, params }]) => ({
        name,
        description,
        arguments: params,
      }));
      const turns = chatHistory.flatMap((item) => {
        if (item.type === "system") return [];
        return item.type === "user"
          ? [end, opening("user"), item.text]
          : [end, opening("assistant"), this.generateModelResponseText(item.response)];
      });
      return {
        contextText: LlamaText(
          opening("system"),
          system,
          special(HOW_TO_CALL),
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
