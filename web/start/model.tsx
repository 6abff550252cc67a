// The choice of a model for a new harness. Its controls are fields of the form around it.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { OfferedModels } from "../../src/drafting/providers.ts";
import type { ModelChosen, OfferedProvider } from "../../src/server/start/chosen-model.ts";
import { path, post, put } from "../api.ts";
import { Fault, useAction } from "../parts/basics.tsx";
import { count } from "../words.ts";

type Fields = Record<string, string>;
export type TypedModel = Partial<Record<"provider" | "url" | "name", string>>;

const NOTES: Record<string, string> = {
  ollama: "Ollama must be running on the computer that runs Pitwall.",
  server:
    "Any server that speaks OpenAI's chat API will do, such as LM Studio or vLLM. Your documents are sent to it.",
  embedded:
    "It needs no account, and nothing leaves this computer. It is a download of 1.5 GB. It is small and slow, so read the quotes behind its answers.",
  demo: "No model is used. The replies come from a file, and fit only the example's own samples.",
};

/** Saves the key, if one was typed. Returns the provider as the server's routes take it. */
async function readyProvider(
  { provider, url = "", key = "" }: Fields,
  providers: OfferedProvider[],
): Promise<object> {
  const variable = providers.find((each) => each.provider === provider)?.key;
  const hasKey = key.trim() !== "";
  if (variable && hasKey) await put(path`/keys/${variable}`, { value: key });
  return provider === "server" ? { provider, url: url.trim(), hasKey } : { provider };
}

export async function readyModel(fields: Fields, providers: OfferedProvider[]): Promise<ModelChosen> {
  return { ...(await readyProvider(fields, providers)), name: fields.name?.trim() } as ModelChosen;
}

interface ModelChooserProps {
  providers: OfferedProvider[];
  earlier: TypedModel;
  hasDemo: boolean;
}

export function ModelChooser({ providers, earlier, hasDemo }: ModelChooserProps): JSX.Element {
  const [picked, setPicked] = useState(earlier.provider ?? "");
  const chosen = picked === "demo" && !hasDemo ? "" : picked;
  const provider = providers.find((each) => each.provider === chosen);
  return (
    <>
      <label>
        Who provides it
        <select
          name="provider"
          required
          value={chosen}
          onChange={({ currentTarget }) => setPicked(currentTarget.value)}
        >
          <option value="">Choose…</option>
          {providers.map(({ provider: value, label }) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
          <option value="embedded">The embedded model, on this computer</option>
          {hasDemo && <option value="demo">The scripted demo, with no model</option>}
        </select>
      </label>
      {chosen && (
        <p class="quiet">
          {NOTES[chosen] ?? `Your documents are sent to ${provider?.label}, which charges for the work.`}
        </p>
      )}
      {provider && (
        <ProviderFields key={chosen} of={provider} earlier={earlier.provider === chosen ? earlier : {}} />
      )}
    </>
  );
}

function ProviderFields({ of, earlier }: { of: OfferedProvider; earlier: TypedModel }): JSX.Element {
  const action = useAction();
  const [offered, setOffered] = useState<OfferedModels>();
  const [name, setName] = useState(earlier.name ?? of.models[0] ?? "");
  const isServer = of.provider === "server";
  const isKeyKept = of.hasKey && !isServer;
  function connect({ currentTarget }: { currentTarget: HTMLButtonElement }): void {
    const fields = Object.fromEntries(new FormData(currentTarget.form ?? undefined)) as Fields;
    setOffered(undefined);
    action.start(async () => {
      const answer = await post<OfferedModels>("/start/models", await readyProvider(fields, [of]));
      setOffered(answer);
      if (!answer.problem)
        setName((typed) => (answer.models.includes(typed) ? typed : (answer.models[0] ?? typed)));
    });
  }
  return (
    <>
      {isServer && (
        <label>
          Its address
          <input
            name="url"
            type="url"
            required
            defaultValue={earlier.url}
            placeholder="http://localhost:8000/v1"
          />
        </label>
      )}
      {of.key && (
        <label>
          <span>
            {isServer ? "Its key, if it needs one" : `Your ${of.label} key`}{" "}
            <span class="quiet">
              {isKeyKept
                ? "A key is set. Leave this empty to keep it."
                : "It is kept in this folder's .env file, and never shown again."}
            </span>
          </span>
          <input name="key" type="password" autocomplete="off" required={!isKeyKept && !isServer} />
        </label>
      )}
      <div class="row filters">
        <label class="grow">
          The model's name
          <input
            name="name"
            list="models"
            required
            value={name}
            onInput={({ currentTarget }) => setName(currentTarget.value)}
          />
        </label>
        <datalist id="models">
          {(offered?.models ?? of.models).map((model) => (
            <option key={model} value={model} />
          ))}
        </datalist>
        <button type="button" aria-disabled={action.isBusy} onClick={connect}>
          Check the connection
        </button>
      </div>
      <div role="status">
        {offered && (
          <p class={`notice ${offered.problem ? "warn" : "good"}`}>
            {offered.problem
              ? `It gave no list of its models (${offered.problem}). ${/^HTTP 40[013]/.test(offered.problem) ? "Check the key." : "Check that it is running and can be reached."}`
              : `It answered, and has ${count(offered.models.length, "model")}.`}
          </p>
        )}
      </div>
      <Fault text={action.error} />
    </>
  );
}
