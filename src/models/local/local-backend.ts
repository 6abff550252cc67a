import { messageOf } from "../../journal/stops.ts";
import { abortable } from "../../journal/waiting.ts";
import {
  type Backend,
  type Completion,
  type Failure,
  failure,
  type ModelSettings,
  type Try,
} from "../backend.ts";
import { priceOf } from "../price.ts";
import { profileOf } from "../profile.ts";
import { DEFAULT_TIMEOUT, watchSilence } from "../reliability/silence.ts";
import { statedWindow } from "../reliability/window.ts";
import { generate } from "./generate.ts";
import { type LoadedModel, loadModel } from "./load-model.ts";
import { type Fetching, modelFile } from "./model-file.ts";
import { loadRuntime } from "./runtime.ts";

export interface LocalBackend {
  complete: Backend;
  /** Stops the call under way, and frees the models. */
  close(): Promise<void>;
}

/** Runs GGUF models in this process, one call at a time: a single call already takes every core. */
export function localBackend(options: ModelSettings & Pick<Fetching, "onDownload">): LocalBackend {
  const { engines, env } = options;
  const timeout = engines.providers.local?.timeout ?? DEFAULT_TIMEOUT;
  const models = new Map<string, LoadedModel>();
  const closing = new AbortController();
  let queue: Promise<unknown> = Promise.resolve();

  async function load({ choice }: Try, signal: AbortSignal): Promise<LoadedModel> {
    const window = statedWindow(choice, engines);
    const key = `${window} ${choice.model}`;
    // The runtime is loaded first, so that nothing is downloaded for a machine that cannot run it.
    await loadRuntime();
    const loaded =
      models.get(key) ??
      (await loadModel(
        await modelFile(choice.model, { ...options, signal }),
        window,
        env,
        (facts) => profileOf(choice, options, facts).sampling,
      ));
    models.set(key, loaded);
    return loaded;
  }

  async function run(attempt: Try): Promise<Completion | Failure> {
    const signal = AbortSignal.any([attempt.signal, closing.signal]);
    signal.throwIfAborted();
    const loaded = await load(attempt, signal);
    // The time-out starts only now, since waiting in the queue and downloading are not the model's silence.
    const silence = watchSilence(timeout, signal);
    try {
      const onText = (text: string) => signal.aborted || attempt.onText(text);
      const outcome = await generate(loaded, { ...attempt, onText }, silence);
      if (outcome.kind === "failure") return outcome;
      return {
        ...outcome,
        usage: { ...outcome.usage, usd: await priceOf(attempt.choice, engines, outcome.usage) },
      };
    } catch (error) {
      // The model has loaded, so what is left to go wrong is this request's schema or messages.
      if (!silence.timedOut()) return failure("request", messageOf(error));
      return failure("passing", `timed out after ${timeout} s of silence (providers.local.timeout)`);
    } finally {
      silence.end();
    }
  }

  return {
    complete(attempt) {
      const turn = queue.then(() => run(attempt));
      queue = turn.catch(() => {});
      return abortable(turn, attempt.signal);
    },
    async close() {
      closing.abort(new Error("the models were closed"));
      await queue;
      for (const { chat } of models.values()) await chat.model.dispose();
    },
  };
}
