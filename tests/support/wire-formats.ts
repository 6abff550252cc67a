// Each wire format, written from the server's side: how to read a request, and the events of a reply.

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((block) => block.text ?? "").join("");

/** In two pieces, so that every test joins deltas. */
const halves = (text) => (text ? [text.slice(0, text.length >> 1), text.slice(text.length >> 1)] : []);

function logprobsOf(token, odds) {
  const top_logprobs = Object.entries(odds).map(([token, share]) => ({ token, logprob: Math.log(share) }));
  return { content: [{ token, logprob: 0, top_logprobs }] };
}

const chat = {
  base: "/v1",
  read: (body) => ({
    model: body.model,
    system: body.messages
      .filter(({ role }) => role === "system" || role === "developer")
      .map(({ content }) => textOf(content))
      .join("\n"),
    messages: body.messages
      .filter(({ role }) => role !== "system" && role !== "developer")
      .map(({ role, content }) => ({ role, text: textOf(content) })),
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    schema: body.response_format?.json_schema?.schema,
    temperature: body.temperature,
  }),
  error: (message) => ({ error: { message, type: "server_error" } }),
  events({ text, calls, thinking, finish, usage, model, odds, tokens }, body) {
    const chunk = (delta, finish_reason = null) => ({
      id: "r",
      model,
      choices: [{ index: 0, delta, finish_reason }],
    });
    const { input, output, cached = 0 } = usage ?? {};
    const counts = {
      prompt_tokens: input,
      completion_tokens: output,
      prompt_tokens_details: { cached_tokens: cached },
    };
    return [
      chunk({ role: "assistant" }),
      ...(odds && body.logprobs
        ? [{ id: "r", model, choices: [{ delta: {}, logprobs: logprobsOf(text, odds) }] }]
        : []),
      ...(body.logprobs ? (tokens ?? []) : []).map(([token, odds = { [token]: 1 }]) => ({
        ...{ id: "r", model },
        choices: [{ delta: {}, logprobs: logprobsOf(token, odds) }],
      })),
      ...halves(thinking).map((reasoning_content) => chunk({ reasoning_content })),
      ...halves(text).map((content) => chunk({ content })),
      ...calls.flatMap(({ id, tool, args }, index) => [
        chunk({ tool_calls: [{ index, id, type: "function", function: { name: tool, arguments: "" } }] }),
        ...halves(JSON.stringify(args)).map((part) =>
          chunk({ tool_calls: [{ index, function: { arguments: part } }] }),
        ),
      ]),
      chunk(
        {},
        { cut: "length", refused: "content_filter" }[finish] ?? (calls.length ? "tool_calls" : "stop"),
      ),
      ...(usage ? [{ id: "r", model, choices: [], usage: counts }] : []),
      "[DONE]",
    ];
  },
};

const isSystem = ({ role }) => role === "system" || role === "developer";

const openai = {
  base: "/v1",
  read: (body) => ({
    model: body.model,
    system: body.input
      .filter(isSystem)
      .map(({ content }) => textOf(content))
      .join("\n"),
    // One reply is several items.
    messages: body.input
      .filter((item) => !isSystem(item))
      .map(({ type, role = type === "function_call_output" ? "tool" : "assistant", content, output }) => ({
        role,
        text: textOf(content ?? output),
      }))
      .filter(({ role }, at, all) => role !== "assistant" || all[at - 1]?.role !== role),
    tools: (body.tools ?? []).map(({ name }) => name),
    schema: body.text?.format?.schema,
    temperature: body.temperature,
  }),
  error: (message) => ({
    type: "error",
    sequence_number: 0,
    error: { type: "server_error", code: "server_error", message },
  }),
  events({ text, calls, thinking, finish, usage, model }) {
    const deltas = (type, whole, more = {}) =>
      halves(whole).map((delta) => ({ type: `response.${type}.delta`, delta, ...more }));
    const items = [
      thinking && [
        { type: "reasoning", encrypted_content: "signed" },
        ...deltas("reasoning_summary_text", thinking, { summary_index: 0 }),
      ],
      text && [{ type: "message" }, ...deltas("output_text", text)],
      ...calls.map(({ id, tool, args }) => [
        {
          type: "function_call",
          call_id: id,
          name: tool,
          arguments: JSON.stringify(args),
          status: "completed",
        },
      ]),
    ].filter(Boolean);
    const { input = 0, output = 0, cached = 0 } = usage ?? {};
    const reason = { cut: "max_output_tokens", refused: "content_filter" }[finish];
    return [
      { type: "response.created", response: { id: "r", created_at: 1, model } },
      ...items.flatMap(([rest, ...between], output_index) => {
        const item = { id: `item_${output_index}`, ...rest };
        return [
          { type: "response.output_item.added", output_index, item },
          ...between.map((event) => ({ ...event, output_index, item_id: item.id })),
          { type: "response.output_item.done", output_index, item },
        ];
      }),
      {
        type: reason ? "response.incomplete" : "response.completed",
        response: {
          incomplete_details: reason && { reason },
          usage: {
            input_tokens: input,
            output_tokens: output,
            input_tokens_details: { cached_tokens: cached },
          },
        },
      },
    ];
  },
};

const anthropic = {
  base: "/v1",
  read: (body) => ({
    model: body.model,
    system: textOf(body.system),
    messages: body.messages.flatMap(({ role, content }) => [
      ...content
        .filter(({ type }) => type === "tool_result")
        .map((block) => ({ role: "tool", text: textOf(block.content) })),
      ...(content.some(({ type }) => type !== "tool_result") ? [{ role, text: textOf(content) }] : []),
    ]),
    tools: (body.tools ?? []).map(({ name }) => name).filter((name) => name !== "json"),
    schema:
      body.output_config?.format?.schema ?? body.tools?.find(({ name }) => name === "json")?.input_schema,
    temperature: body.temperature,
  }),
  error: (message) => ({ type: "error", error: { type: "api_error", message } }),
  events({ text, calls, thinking, finish, usage, model }, body) {
    // A model without a schema mode is made to call a tool named json.
    if (text && body.tools?.some(({ name }) => name === "json")) {
      [text, calls] = ["", [{ id: "toolu_json", tool: "json", raw: text }]];
    }
    const blocks = [
      thinking && [
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking },
        { type: "signature_delta", signature: "signed" },
      ],
      text && [
        { type: "text", text: "" },
        ...halves(text).map((part) => ({ type: "text_delta", text: part })),
      ],
      ...calls.map(({ id, tool, args, raw = JSON.stringify(args) }) => [
        { type: "tool_use", id, name: tool, input: {} },
        ...halves(raw).map((partial_json) => ({ type: "input_json_delta", partial_json })),
      ]),
    ].filter(Boolean);
    const { input = 0, output = 0, cached = 0, written = 0 } = usage ?? {};
    const counts = {
      input_tokens: input - cached - written,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: written,
    };
    const stop_reason =
      { cut: "max_tokens", refused: "refusal" }[finish] ?? (calls.length ? "tool_use" : "end_turn");
    return [
      { type: "message_start", message: { id: "r", model, role: "assistant", usage: counts } },
      ...blocks.flatMap(([content_block, ...deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: output } },
      { type: "message_stop" },
    ];
  },
};

const google = {
  base: "/v1beta",
  read: (body, path) => ({
    model: /models\/(.*):/.exec(path)?.[1],
    system: textOf(body.systemInstruction?.parts),
    messages: body.contents.flatMap(({ role, parts }) =>
      parts[0]?.functionResponse
        ? parts.flatMap(({ functionResponse }) =>
            functionResponse ? { role: "tool", text: functionResponse.response.content } : [],
          )
        : [
            {
              role: role === "model" ? "assistant" : role,
              text: textOf(parts.filter((part) => !part.thought)),
            },
          ],
    ),
    tools: (body.tools?.[0]?.functionDeclarations ?? []).map(({ name }) => name),
    schema: body.generationConfig?.responseSchema,
    temperature: body.generationConfig?.temperature,
  }),
  error: (message, code) => ({ error: { code, message, status: "UNKNOWN" } }),
  events({ text, calls, thinking, finish, usage, model }) {
    const chunk = (parts, finishReason?) => ({
      modelVersion: model,
      responseId: "r",
      candidates: [{ content: { role: "model", parts }, finishReason }],
    });
    const usageMetadata = usage && {
      promptTokenCount: usage.input,
      candidatesTokenCount: usage.output,
      cachedContentTokenCount: usage.cached,
    };
    const thoughtSignature = thinking && "signed";
    return [
      ...halves(thinking).map((part) => chunk([{ text: part, thought: true }])),
      ...halves(text).map((part) => chunk([{ text: part }])),
      ...calls.map(({ tool, args }) => chunk([{ functionCall: { name: tool, args }, thoughtSignature }])),
      { ...chunk([{ text: "" }], { cut: "MAX_TOKENS", refused: "SAFETY" }[finish] ?? "STOP"), usageMetadata },
    ];
  },
};

export const FORMATS = { "openai-compatible": chat, openai, anthropic, google };
