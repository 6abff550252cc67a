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
import { counterOf } from "../reliability/bounds.ts";
import { watchSilence } from "../reliability/silence.ts";
import { checkTruncation } from "../reliability/window.ts";
import { splitName } from "../split-name.ts";
import { estimateRequest, estimateTokens } from "../tokens.ts";
import { weighValues } from "../weigh-values.ts";
import { callOptions, type Pictures } from "./call-options.ts";
import { diagnose } from "./diagnose.ts";
import { dialectFor } from "./dialects.ts";
import { type Endpoint, resolveEndpoint } from "./endpoint.ts";
import { googleSignIn } from "./google-token.ts";
import { type Adaptation, adaptationTo, isForAllRequests } from "./quirks.ts";
import { readStream, type Streamed } from "./read-stream.ts";
import { redactor } from "./redactor.ts";
import { explainUnknownModel } from "./unknown-model.ts";

/** This many characters of an answer are kept, to tell what it is if it is not a stream. */
const OPENING = 4096;

export function httpBackend(setting: ModelSettings, profileFor: (choice: ModelChoice) => Profile): Backend {
  /** The changes that servers have asked for. A key is a model, or a model with one request's schema and picture. */
  const learned = new Map<string, Adaptation[]>();
  const signInToGoogle = googleSignIn(setting.folder);

  async function adapting(attempt: Try, endpoint: Endpoint): Promise<Completion | Failure> {
    const { choice, request } = attempt;
    const key = JSON.stringify([choice.model, request.schema, request.messages.flatMap(picturesIn)[0]]);
    const made = [...new Set([choice.model, key].flatMap((each) => learned.get(each) ?? []))];
    const profile = profileFor(choice);
    const hasCeiling = choice.maxOutput === undefined && profile.sampling.ceiling !== undefined;
    const sent = { choice, request, isChat: endpoint.api === "openai-compatible", hasCeiling };
    for (;;) {
      const outcome = await exchange(attempt, endpoint, profile, made);
      if (!("fault" in outcome)) {
        if (made.length > 0) learned.set(choice.model, made.filter(isForAllRequests));
        if (!made.every(isForAllRequests)) learned.set(key, made);
        return account(outcome, attempt, endpoint, setting);
      }
      const adaptation = adaptationTo(outcome, sent, made);
      if (!adaptation) return explainUnknownModel(outcome, choice.model, endpoint);
      made.push(adaptation);
    }
  }

  return async (attempt) => {
    const named = resolveEndpoint(splitName(attempt.choice.model).provider, setting);
    if (named.kind === "failure") return named;
    const endpoint = named.signIn === "google" ? await signInToGoogle(named, attempt.signal) : named;
    return endpoint.kind === "failure" ? endpoint : adapting(attempt, endpoint);
  };
}

async function exchange(
  attempt: Try,
  endpoint: Endpoint,
  profile: Profile,
  adaptations: Adaptation[],
): Promise<Streamed | Failure> {
  const { api, timeout } = endpoint;
  const redact = redactor(endpoint);
  const pictures =
    profile.pictures && !adaptations.includes("no pictures") ? await loadPictures(attempt) : new Map();
  const silence = watchSilence(timeout, attempt.signal);
  let opening: string | undefined;
  let isWhole = false;
  const count = counterOf("bytes");
  function onBytes(bytes: Buffer | string): void {
    count(bytes.length);
    silence.heard();
    opening ??= "";
    if (opening.length < OPENING) opening += bytes.toString();
  }
  try {
    const line = { endpoint, signal: silence.signal, onBytes, heard: silence.heard };
    const { name } = splitName(attempt.choice.model);
    const options = callOptions(attempt, endpoint, profile, adaptations, pictures);
    const shown = redact.stream(attempt.onText);
    const { tokens, ...streamed } = await readStream(
      (take) => dialectFor(api, name).exchange(name, options, line, take),
      shown.write,
      attempt.request.schema !== undefined,
    );
    shown.flush();
    isWhole = true;
    const redacted = JSON.parse(JSON.stringify(streamed), (_, value) =>
      typeof value === "string" ? redact.reply(value) : value,
    );
    // Only numbers are kept of the tokens.
    return { ...redacted, tokens };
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
  { usage, tokens = [], ...reply }: Streamed,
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
  // A thought that was written as text comes first among the tokens, and says nothing of the answer.
  const first = reply.thinking?.length ? undefined : tokens.find(([token]) => /[\p{L}\p{N}]/u.test(token));
  const probabilities = probabilitiesOf(request.expects, first?.[1]);
  const weighed =
    request.weighs && tokens.length > 0
      ? await weighValues(
          request.weighs,
          tokens.map(([token]) => token),
          (index) => tokens[index]?.[1] ?? [],
        )
      : undefined;
  return {
    kind: "completion",
    ...reply,
    probabilities,
    weighed,
    usage: { input, output, cached: cacheRead, usd },
  };
}
