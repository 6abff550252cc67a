// `new` refuses a wrong call before it starts its run, and before any model is asked.
import { measure } from "../evals/measure.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { errorsIn } from "../harness/problems.ts";
import { storedSource } from "../harness/source.ts";
import type { RunResult } from "../records/shown.ts";
import { mayBeEmpty } from "../runtime/may-be-empty.ts";
import { requirePerson } from "../runtime/person.ts";
import type { Runtime, Setup } from "../runtime/runtime.ts";
import { validSetup } from "../runtime/setup.ts";
import { startFromNearest } from "./examples.ts";
import { briefingOf } from "./files.ts";
import type { NamedModel } from "./named-model.ts";
import type { Outline } from "./plan.ts";
import { readSamples } from "./samples.ts";

/** The description goes into the job's instructions, which the model reads with each item. */
export const LONGEST_DESCRIPTION = 10_000;

export interface NewJob {
  description: string;
  kind?: Outline["kind"];
  /** Returns the real paths of the samples. */
  samples(setup: Setup): string[];
  /** The names of those that were dropped in the console. Accepting the draft moves them to the job's folder. */
  dropped?: string[];
  /** Returns the person's choice of a model. It is asked only in a folder with no harness, and without `--model`. */
  model(): Promise<NamedModel | undefined>;
}

export async function startNew(runtime: Runtime, given: NewJob): Promise<RunResult> {
  const setup = await validSetup(mayBeEmpty(runtime));
  requirePerson(runtime.folder, "start new");
  const description = given.description.trim();
  if (description === "")
    throw new PitwallError('Say what the job is, such as "Score each grant application for its budget".');
  if (description.length > LONGEST_DESCRIPTION)
    throw new PitwallError(`The description has more than ${LONGEST_DESCRIPTION} characters. Shorten it.`);

  const { items, forEach } = await readSamples(setup, given.samples(setup));
  const { isEmpty } = await runtime.harnesses.today();
  const model = isEmpty ? await modelFor(setup, given.model) : undefined;
  if (isEmpty && !model)
    throw new PitwallError(`No model is named. Pass --model. ${startFromNearest(description)}`);
  if (!isEmpty) setup.modelsFor(setup.today.defaultAgent);
  // The choice of a model may have put a key in .env, which the first setup does not have.
  const request = { description, kind: given.kind, samples: items, dropped: given.dropped, forEach, model };
  return measure(await validSetup(mayBeEmpty(runtime)), "", { kind: "new", request });
}

/** Returns the model that a new harness is to name. Throws if a harness could not load with it. */
export async function modelFor(setup: Setup, choose: NewJob["model"]): Promise<NamedModel | undefined> {
  const model = setup.overrides.model ? { name: setup.overrides.model } : await choose();
  const loaded = model && (await setup.harnesses.load(storedSource({ "HARNESS.md": briefingOf(model) })));
  const [error] = errorsIn(loaded?.problems ?? []);
  if (error) throw new PitwallError(error.message);
  return model;
}
