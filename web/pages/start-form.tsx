// The three things that a start needs: the job, a few samples and a model.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Started } from "../../src/server/start/first-job.ts";
import type { StartState } from "../../src/server/start/state.ts";
import { path, post, request } from "../api.ts";
import { Fault, submitted, Title, useAction } from "../parts/basics.tsx";
import { useSession } from "../session.ts";
import { heading } from "../words.ts";
import { ModelChooser, readyModel } from "./start-model.tsx";

export interface Wish {
  /** The example's name, or nothing for a job that the person describes. */
  example: string;
  description: string;
}

interface StartFormProps {
  state: StartState;
  wish: Wish;
  onWish(wish: Wish): void;
  onStarted(started: Started): void;
}

export function StartForm({ state, wish, onWish, onStarted }: StartFormProps): JSX.Element {
  const { isEmpty } = useSession().harness;
  const action = useAction();
  const samples = useSamples(state.samples);
  // The button stays busy until the page has heard of the run, so that a second click starts no second one.
  const [isSent, setSent] = useState(false);
  const example = isEmpty ? state.examples.find(({ name }) => name === wish.example) : undefined;
  const takesSamples = example?.takesFiles ?? true;
  const hasOwnSamples = takesSamples && samples.names.length > 0;
  const begin = submitted((fields) => {
    if (isSent) return;
    action.start(async () => {
      await samples.settled();
      const model = isEmpty && !state.model ? await readyModel(fields, state.providers) : undefined;
      if (example) return onStarted(await post<Started>(path`/start/examples/${example.name}`, { model }));
      await post("/start/drafts", { description: wish.description, model });
      setSent(true);
    });
  });
  const option = (name: string, title: string, about: string): JSX.Element => (
    <label key={name} class="option">
      <input
        type="radio"
        name="example"
        checked={(example?.name ?? "") === name}
        onChange={() => onWish({ ...wish, example: name })}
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
            <label>
              <span>
                Describe the job{" "}
                <span class="quiet">Name each thing that you want to know about a document.</span>
              </span>
              <textarea
                rows={4}
                required
                value={wish.description}
                placeholder="Score each grant application on its need, its plan and its budget. The verdict is fund, discuss or decline."
                onInput={({ currentTarget }) => onWish({ ...wish, description: currentTarget.value })}
              />
            </label>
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
              <ModelChooser providers={state.providers} hasDemo={!!example && !hasOwnSamples} />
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

interface Samples {
  names: string[];
  refusals: string[];
  add(files: File[]): void;
  remove(name: string): void;
  /** Resolves once the server has answered each change so far. */
  settled(): Promise<void>;
}

/** Changes are sent one at a time, so files that are dropped during an upload wait their turn. */
function useSamples(stored: string[]): Samples {
  const [names, setNames] = useState(stored);
  const [refusals, setRefusals] = useState<string[]>([]);
  const queue = useRef(Promise.resolve());
  useEffect(() => setNames(stored), [stored.join("/")]);
  function send(name: string, route: string, init: RequestInit): void {
    queue.current = queue.current
      .then(async () => setNames((await (await request(route, init)).json()).samples))
      .catch(({ message }: Error) => setRefusals((before) => [...before, `${name}: ${message}`]));
  }
  return {
    ...{ names, refusals },
    add(files) {
      setRefusals([]);
      for (const file of files)
        send(file.name, path`/start/samples/${file.name}`, { method: "PUT", body: file });
    },
    remove(name) {
      setRefusals([]);
      send(name, path`/start/samples/${name}/remove`, { method: "POST" });
    },
    settled: () => queue.current,
  };
}

function SampleDrop({ samples }: { samples: Samples }): JSX.Element {
  const picker = useRef<HTMLInputElement>(null);
  const [isOver, setOver] = useState(false);
  // A file that is dropped anywhere on the page is a sample.
  useEffect(() => {
    const listening = new AbortController();
    function follow({ type, dataTransfer }: DragEvent): void {
      setOver(type === "dragover");
      if (type === "drop") samples.add([...(dataTransfer?.files ?? [])]);
    }
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, follow, listening);
    return () => listening.abort();
  }, []);
  function picked({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    samples.add([...(currentTarget.files ?? [])]);
    currentTarget.value = "";
  }
  return (
    <>
      <div class={`drop row ${isOver ? "over" : ""}`}>
        <span class="grow">Drop files here.</span>
        <input ref={picker} type="file" multiple hidden onChange={picked} />
        <button type="button" onClick={() => picker.current?.click()}>
          Choose files
        </button>
      </div>
      {samples.names.length > 0 && (
        <ul class="samples" aria-label="Samples">
          {samples.names.map((name) => (
            <li key={name}>
              <span>{name}</span>
              <button
                type="button"
                class="plain"
                aria-label={`Remove ${name}`}
                onClick={() => samples.remove(name)}
              >
                Remove
              </button>
            </li>
          ))}
        </ul>
      )}
      <Fault text={samples.refusals.join("\n")} />
    </>
  );
}
