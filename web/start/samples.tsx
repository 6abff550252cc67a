// The samples on which a draft or an example is first tried.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { StartState } from "../../src/server/start/state.ts";
import { path, post, put } from "../api.ts";
import { Fault } from "../parts/basics.tsx";
import { FilePicker, useDrops } from "../parts/dropping.tsx";

interface Samples {
  names: string[];
  refusals: string[];
  add(files: File[]): void;
  remove(name: string): void;
  /** Resolves once the server has answered each change so far. */
  settled(): Promise<void>;
}

/** Changes are sent one at a time, so files that are dropped during an upload wait their turn. */
export function useSamples(stored: string[]): Samples {
  const [names, setNames] = useState(stored);
  const [refusals, setRefusals] = useState<string[]>([]);
  const queue = useRef(Promise.resolve());
  useEffect(() => setNames(stored), [stored.join("/")]);
  function send(name: string, change: () => Promise<StartState>): void {
    queue.current = queue.current
      .then(async () => setNames((await change()).samples))
      .catch(({ message }: Error) => setRefusals((before) => [...before, `${name}: ${message}`]));
  }
  return {
    ...{ names, refusals },
    add(files) {
      setRefusals([]);
      for (const file of files) send(file.name, () => put(path`/start/samples/${file.name}`, file));
    },
    remove(name) {
      setRefusals([]);
      send(name, () => post(path`/start/samples/${name}/remove`));
    },
    settled: () => queue.current,
  };
}

export function SampleDrop({ samples }: { samples: Samples }): JSX.Element {
  const isOver = useDrops(samples.add);
  return (
    <>
      <div class={`drop row ${isOver ? "over" : ""}`}>
        <span class="grow">Drop files here.</span>
        <FilePicker take={samples.add} />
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
