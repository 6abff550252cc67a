import { type Backend, failure, type ModelSettings } from "../backend.ts";
import { callId } from "../history.ts";
import type { Reply, Request } from "../model.ts";
import { plainText, replyText } from "../plain-text.ts";
import { priceOf } from "../price.ts";
import { splitName } from "../split-name.ts";
import { estimateRequest, estimateTokens } from "../tokens.ts";
import { readScript, type ScriptedReply } from "./read-script.ts";

/** Answers from a file. It keeps no count of turns, so a resumed run gets the same replies. */
export function scriptBackend({ folder, engines }: ModelSettings): Backend {
  const scripts = new Map<string, ReturnType<typeof readScript>>();

  return async ({ choice, request, onText }) => {
    const file = splitName(choice.model).name;
    const reading = scripts.get(file) ?? readScript(folder, file);
    scripts.set(file, reading);
    const read = await reading;
    if ("problems" in read) {
      scripts.delete(file);
      const problems = read.problems.map(
        ({ line, message }) => `${file}${line ? `:${line}` : ""}: ${message}`,
      );
      return failure("request", problems.join(" "));
    }

    const text = plainText(request);
    const entry = read.script.find(({ when = [] }) => [when].flat().every((part) => text.includes(part)));
    const turn = request.messages.filter(({ role }) => role === "assistant").length;
    const scripted = entry?.replies[turn] ?? entry?.replies.at(-1);
    if (!scripted) {
      const advice = "That file has only prepared replies, so for anything else choose a real model";
      return failure("request", `no entry of ${file} matches this request. ${advice}`);
    }

    const reply = act(scripted, request);
    if (reply.text) onText(reply.text);
    const tokens = { input: estimateRequest(request), output: estimateTokens(replyText(reply)) };
    const usage = { ...tokens, cached: 0, usd: await priceOf(choice, engines, tokens) };
    const weighed = request.weighs && scripted.probabilities;
    return { kind: "completion", ...reply, weighed, finish: "complete", servedBy: null, usage };
  };
}

function act(
  { text = "", json, calls = [] }: ScriptedReply,
  request: Request,
): Pick<Reply, "text" | "calls"> {
  const submits = request.tools.some(({ name }) => name === "Submit");
  if (json !== undefined && !submits) return { text: JSON.stringify(json), calls: [] };
  const made = json === undefined ? calls : [{ tool: "Submit", args: json }];
  return {
    text,
    calls: made.map(({ tool, args }, place) => ({
      id: callId(request.messages.length, place),
      tool,
      args: JSON.stringify(args ?? {}),
    })),
  };
}
