// The three things that a start needs: the job, a few samples and a model.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Started } from "../../src/server/start/first-job.ts";
import type { StartState } from "../../src/server/start/state.ts";
import { path, post } from "../api.ts";
import { Fault, submitted, Title, useAction } from "../parts/basics.tsx";
import { useSession } from "../session.ts";
import { heading } from "../words.ts";
import { ModelChooser, readyModel, type TypedModel } from "./model.tsx";
import { SampleDrop, useSamples } from "./samples.tsx";

/** What the person has put into the form. The browser keeps it until a job has come of it. */
export interface FormValues {
  /** The example's name, or nothing for a job that the person describes. */
  example: string;
  description: string;
  /** "score", "read", or nothing if the model is to choose. */
  kind: string;
  /** The model that was chosen last, for a person who comes back to the form. Its key is not kept here. */
  model: TypedModel;
}

interface StartFormProps {
  state: StartState;
  values: FormValues;
  onChange(change: Partial<FormValues>): void;
  onStarted(started: Started): void;
}

export function StartForm({ state, values, onChange, onStarted }: StartFormProps): JSX.Element {
  const { isEmpty } = useSession().harness;
  const action = useAction();
  const samples = useSamples(state.samples);
  // The button stays busy until the page has heard of the run, so that a second click starts no second one.
  const [isSent, setSent] = useState(false);
  const example = isEmpty ? state.examples.find(({ name }) => name === values.example) : undefined;
  const takesSamples = example?.takesFiles ?? true;
  const hasOwnSamples = takesSamples && samples.names.length > 0;
  const begin = submitted((fields) => {
    if (isSent) return;
    onChange({ model: { provider: fields.provider, url: fields.url, name: fields.name } });
    action.start(async () => {
      await samples.settled();
      const model = isEmpty && !state.model ? await readyModel(fields, state.providers) : undefined;
      if (example) return onStarted(await post<Started>(path`/start/examples/${example.name}`, { model }));
      await post("/start/drafts", { description: values.description, kind: values.kind || undefined, model });
      setSent(true);
    });
  });
  const option = (name: string, title: string, about: string): JSX.Element => (
    <label key={name} class="option">
      <input
        type="radio"
        name="example"
        checked={(example?.name ?? "") === name}
        onChange={() => onChange({ example: name })}
      />
      <span>
        {title} <span class="quiet">{about}</span>
      </span>
    </label>
  );
  return (
    <>
      <Title text={isEmpty ? "Set up your first job" : "A new job"} />
      <p class="lead quiet">
        A job does the same work on each document that you give it, and shows its evidence.
      </p>
      <form class="stack steps" onSubmit={begin} aria-label="Set up a job">
        <section class="card stack">
          <h2>What is the job?</h2>
          {isEmpty && (
            <div class="options" role="radiogroup" aria-label="How to start">
              {option(
                "",
                "Describe my own job",
                "A model drafts it, and you see it tested before anything is saved.",
              )}
              {state.examples.map(({ name, description }) =>
                option(name, `Example: ${heading(name)}`, description),
              )}
            </div>
          )}
          {!example && (
            <>
              <label>
                <span>
                  Describe the job{" "}
                  <span class="quiet">Name each thing that you want to know about a document.</span>
                </span>
                <textarea
                  rows={4}
                  required
                  value={values.description}
                  placeholder="Score each grant application on its need, its plan and its budget. The verdict is fund, discuss or decline."
                  onInput={({ currentTarget }) => onChange({ description: currentTarget.value })}
                />
              </label>
              <label>
                What should it give you?
                <select
                  value={values.kind}
                  onChange={({ currentTarget }) => onChange({ kind: currentTarget.value })}
                >
                  <option value="">Let the model choose</option>
                  <option value="score">Scores and a verdict, to rank by</option>
                  <option value="read">Facts or categories</option>
                </select>
              </label>
            </>
          )}
        </section>
        {takesSamples && (
          <section class="card stack">
            <h2>Add a few samples</h2>
            <p class="quiet">
              {example
                ? "The example is run on these. With none, it is run on samples of its own."
                : "The draft is tested on these. Give up to five documents, or one table whose rows are the items."}
            </p>
            <SampleDrop samples={samples} />
          </section>
        )}
        {isEmpty && (
          <section class="card stack">
            <h2>Choose a model</h2>
            {state.model ? (
              <p>The server was started with {state.model}, so that model does the work.</p>
            ) : (
              <ModelChooser
                earlier={values.model}
                providers={state.providers}
                hasDemo={!!example && !hasOwnSamples}
              />
            )}
          </section>
        )}
        <Fault text={action.error} />
        <div class="row">
          <button type="submit" class="main" aria-disabled={action.isBusy || isSent}>
            {example
              ? "Copy the example and start"
              : hasOwnSamples
                ? "Draft it and test it"
                : "Draft it without a test"}
          </button>
        </div>
      </form>
    </>
  );
}
