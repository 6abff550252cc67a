import type { ModelChoice } from "../../harness/engines.ts";
import {
  type Backend,
  type Completion,
  type Failure,
  failure,
  type ModelSettings,
  type Try,
} from "../backend.ts";
import { probabilitiesOf } from "../expected.ts";
import { type Profile, picturesIn } from "../model.ts";
import { replyText } from "../plain-text.ts";
import { priceOf } from "../price.ts";
import { watchSilence } from "../reliability/silence.ts";
import { checkTruncation } from "../reliability/window.ts";
import { splitName } from "../split-name.ts";
import { estimateRequest, estimateTokens } from "../tokens.ts";
import { callOptions, type Pictures } from "./call-options.ts";
import { diagnose } from "./diagnose.ts";
import { DIALECTS } from "./dialects.ts";
import { type Endpoint, resolveEndpoint } from "./endpoint.ts";
import { type Extra, refusedExtra } from "./extras.ts";
import { readStream, type Streamed } from "./read-stream.ts";
import { redactor } from "./redactor.ts";
import { explainUnknownModel } from "./unknown-model.ts";

/** Enough of an answer to tell what it is, if it is no stream. */
const OPENING = 4096;

export function httpBackend(setting: ModelSettings, profileFor: (choice: ModelChoice) => Profile): Backend {
  // A server that refuses one schema or picture may take the next, so they are part of the key.
  const refused = new Map<string, Extra[]>();

  return async (attempt) => {
    const endpoint = resolveEndpoint(splitName(attempt.choice.model).provider, setting);
    if (endpoint.kind === "failure") return endpoint;
    const { choice, request } = attempt;
    const key = JSON.stringify([choice.model, request.schema, request.messages.flatMap(picturesIn)[0]]);
    let without = refused.get(key) ?? [];
    for (;;) {
      const outcome = await exchange(attempt, endpoint, profileFor(choice), without);
      if (!("fault" in outcome)) {
        if (without.length > 0) refused.set(key, without);
        return account(outcome, attempt, endpoint, setting);
      }
      const extra = refusedExtra(outcome, attempt, without);
      if (!extra) return explainUnknownModel(outcome, attempt.choice.model, endpoint);
      without = [...without, extra];
    }
  };
}

async function exchange(
  attempt: Try,
  endpoint: Endpoint,
  profile: Profile,
  without: Extra[],
): Promise<Streamed | Failure> {
  const { api, timeout } = endpoint;
  const redact = redactor(endpoint);
  const pictures =
    profile.pictures && !without.includes("pictures") ? await loadPictures(attempt) : new Map();
  const silence = watchSilence(timeout, attempt.signal);
  let opening: string | undefined;
  let isWhole = false;
  function onBytes(bytes: Buffer | string): void {
    silence.heard();
    opening ??= "";
    if (opening.length < OPENING) opening += bytes.toString();
  }
  try {
    const line = { endpoint, signal: silence.signal, onBytes, heard: silence.heard };
    const [{ name }, options] = [
      splitName(attempt.choice.model),
      callOptions(attempt, api, profile, without, pictures),
    ];
    const shown = redact.stream(attempt.onText);
    const streamed = await readStream(
      (take) => DIALECTS[api].exchange(name, options, line, take),
      shown.write,
    );
    shown.flush();
    isWhole = true;
    return JSON.parse(JSON.stringify(streamed), (_, value) =>
      typeof value === "string" ? redact.reply(value) : value,
    );
  } catch (error) {
    if (!silence.timedOut()) return diagnose(error, { endpoint, opening, redact: redact.error });
    return failure("passing", `timed out after ${timeout} s of silence (the provider's \`timeout\`)`);
  } finally {
    silence.end(isWhole);
  }
}

async function loadPictures({ request, blobs }: Try): Promise<Pictures> {
  const pictures: Pictures = new Map();
  for (const { hash } of request.messages.flatMap(picturesIn)) {
    const bytes = await blobs?.get(hash);
    if (!bytes) throw new Error(`the store has lost the picture ${hash}`);
    pictures.set(hash, Buffer.from(bytes).toString("base64"));
  }
  return pictures;
}

/** Where a server reports no usage, our estimate stands in, so that budgets still hold. */
async function account(
  { usage, candidates, ...reply }: Streamed,
  { choice, request }: Try,
  { api }: Endpoint,
  { engines }: ModelSettings,
): Promise<Completion | Failure> {
  const estimated = estimateRequest(request);
  const { total, cacheRead = 0, cacheWrite = 0 } = usage.inputTokens;
  const input = total || estimated;
  const truncated = api.startsWith("openai") && checkTruncation(input, estimated);
  if (truncated) return truncated;
  const output = usage.outputTokens.total || estimateTokens(replyText(reply));
  const usd = await priceOf(choice, engines, { input, output, cacheRead, cacheWrite });
  // After a thought, the first token is the thought's and says nothing of the answer.
  const probabilities = reply.thinking?.length ? undefined : probabilitiesOf(request.expects, candidates);
  return { kind: "completion", ...reply, probabilities, usage: { input, output, cached: cacheRead, usd } };
}
