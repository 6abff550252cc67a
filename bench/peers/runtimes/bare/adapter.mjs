// The floor: a loop that sends the whole history each turn, and stores nothing.
// It sends as Pitwall does: over node:http, with a streamed reply, and with each message encoded only once.
// "bare:fetch" is the loop that most programs would write, with fetch and no stream.
const parameters = { type: "object", properties: { label: { type: "string" } }, required: ["label"] };
const tools = [{ type: "function", function: { name: "work", description: "work", parameters } }];
const headers = { "content-type": "application/json" };

function overHttp(url) {
  const { request } = process.getBuiltinModule("node:http");
  const pieces = [Buffer.from(`{"model":"mock","stream":true,"tools":${JSON.stringify(tools)},"messages":[`)];
  return (added) => {
    for (const message of added)
      pieces.push(Buffer.from(`${pieces.length > 1 ? "," : ""}${JSON.stringify(message)}`));
    return new Promise((resolve, reject) => {
      const outgoing = request(url, { method: "POST", headers }, (incoming) => {
        let stream = "";
        incoming.setEncoding("utf8").on("data", (text) => {
          stream += text;
        });
        incoming.on("end", () => {
          const deltas = [...stream.matchAll(/^data: (\{.*)$/gm)].map(
            ([, json]) => JSON.parse(json).choices[0].delta,
          );
          resolve(Object.assign(...deltas));
        });
      });
      outgoing.on("error", reject).end(Buffer.concat([...pieces, Buffer.from("]}")]));
    });
  };
}

function overFetch(url) {
  const messages = [];
  return async (added) => {
    messages.push(...added);
    const response = await fetch(url, {
      method: "POST",
      headers,
      body: JSON.stringify({ model: "mock", messages, tools }),
    });
    return (await response.json()).choices[0].message;
  };
}

export function create({ url, system, work, variant }) {
  async function run() {
    const ask = (variant === "fetch" ? overFetch : overHttp)(`${url}/chat/completions`);
    let added = [
      { role: "system", content: system },
      { role: "user", content: "go" },
    ];
    for (;;) {
      const message = await ask(added);
      if (!message.tool_calls) return message.content;
      added = [message];
      for (const call of message.tool_calls)
        added.push({
          role: "tool",
          tool_call_id: call.id,
          content: await work(JSON.parse(call.function.arguments)),
        });
    }
  }
  return { run };
}
