// This file turns a run's timeline into spans that follow OpenTelemetry's conventions for generative AI.
import type { Attributes } from "@opentelemetry/api";
import { splitName } from "../models/split-name.ts";
import type { Step } from "../records/shown.ts";
import type { StoredRun } from "../records/summary.ts";
import type { Branch } from "../records/timeline.ts";

export interface Described {
  name: string;
  isClient?: boolean;
  attributes: Attributes;
  /** These attributes are sent only if the owner has asked for message content. */
  content?: Attributes;
  /** `type` is a word for what went wrong. `message` may quote an item, so it counts as content. */
  error?: { type: string; message: string | null };
}

const PROVIDERS: Record<string, string> = { google: "gcp.gemini" };

export function describeRun(run: StoredRun, conversation: string | undefined): Described {
  const { id, kind, name, status, error, version, summary } = run;
  const isWorkflow = kind === "for-each" || kind === "job";
  return {
    name: isWorkflow ? `invoke_workflow ${name}` : kind === "item" ? `item ${name}` : kind,
    attributes: {
      // The conventions have moved the name from `gen_ai.workflow.name` to `gen_ai.agent.name`, so both are sent.
      ...(isWorkflow && {
        "gen_ai.operation.name": "invoke_workflow",
        "gen_ai.workflow.name": name,
        "gen_ai.agent.name": name,
      }),
      "gen_ai.conversation.id": conversation,
      "pitwall.run": id,
      "pitwall.status": status,
      "pitwall.harness.version": version,
    },
    content: { "pitwall.item": summary.subject?.key },
    error: status === "failed" || status === "blocked" ? { type: status, message: error } : undefined,
  };
}

export function describeBranch({ kind, name, step }: Branch): Described {
  if (!step) return { name: `stage ${name}`, attributes: { "pitwall.stage": name } };
  const error = step.status === "done" ? undefined : { type: step.status, message: step.text };
  const operation = (
    word: string,
    subject: string,
    attributes: Attributes,
    content: Attributes,
  ): Described => ({
    name: `${word} ${subject}`.trim(),
    attributes: { "gen_ai.operation.name": word, ...attributes },
    content,
    error,
  });
  const input = (step.input ?? {}) as { system?: string; args?: string };
  switch (kind) {
    case "agent":
      return operation(
        "invoke_agent",
        name,
        { "gen_ai.agent.name": name || undefined },
        {
          "gen_ai.system_instructions": JSON.stringify(partsOf(input.system)),
          "gen_ai.input.messages": JSON.stringify([{ role: "user", parts: partsOf(step.text) }]),
        },
      );
    case "tool":
      return operation(
        "execute_tool",
        name,
        { "gen_ai.tool.name": name },
        {
          "gen_ai.tool.call.arguments": input.args,
          "gen_ai.tool.call.result": step.text ?? undefined,
        },
      );
    case "model": {
      const { provider, name: model } = splitName(name);
      const output = JSON.stringify([{ role: "assistant", parts: partsOf(step.text) }]);
      return {
        ...operation("chat", model, modelAttributes(step, provider, model), {
          "gen_ai.output.messages": output,
        }),
        isClient: true,
      };
    }
    default:
      return { name, attributes: {}, error };
  }
}

function partsOf(text: string | null | undefined): object[] {
  return text ? [{ type: "text", content: text }] : [];
}

function modelAttributes(
  { servedBy, usage, fallback, misses }: Step,
  provider: string,
  model: string,
): Attributes {
  return {
    "gen_ai.provider.name": (PROVIDERS[provider] ?? provider) || undefined,
    "gen_ai.request.model": model || undefined,
    "gen_ai.response.model": servedBy ?? undefined,
    "gen_ai.usage.input_tokens": usage?.input,
    "gen_ai.usage.output_tokens": usage?.output,
    "gen_ai.usage.cache_read.input_tokens": usage?.cached,
    "pitwall.usd": usage?.usd ?? undefined,
    "pitwall.fallback": fallback,
    "pitwall.misses": misses.length,
  };
}
