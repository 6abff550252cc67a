// Keys can be set here, and are never shown.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Key } from "../../src/upkeep/keys.ts";
import { path, put } from "../api.ts";
import { useApi } from "../live.ts";
import { Await, Badge, Fault, submitted, useAction } from "../parts/basics.tsx";

type Keys = { keys: Key[] };

export function Keys(): JSX.Element {
  const loaded = useApi<Keys>("/keys", "nothing");
  const [latest, setLatest] = useState<Keys & { said: string }>();
  const action = useAction();
  function set(name: string, value: string, form?: HTMLFormElement): void {
    action.start(async () => {
      setLatest({
        ...(await put<Keys>(path`/keys/${name}`, { value })),
        said: `${name} is ${value.trim() ? "set, and in use from now on" : "removed"}.`,
      });
      form?.reset();
    });
  }
  return (
    <Await of={{ ...loaded, data: latest ?? loaded.data }}>
      {({ keys }) => (
        <div class="stack narrow">
          <p class="quiet">
            A key lets the harness sign in to a model's provider, a mailbox or a server. Once it is set, the
            console never shows it.
          </p>
          <form
            class="card entries heading"
            onSubmit={submitted(({ name = "", value = "" }, form) => set(name.trim(), value, form))}
          >
            <label class="entry">
              Name
              <input name="name" list="key-names" required autocomplete="off" placeholder={keys[0]?.name} />
              <datalist id="key-names">
                {keys.map(({ name }) => (
                  <option key={name} value={name} />
                ))}
              </datalist>
            </label>
            <label class="entry">
              Key
              <input name="value" type="password" required autocomplete="new-password" />
            </label>
            <button type="submit" class="main" aria-disabled={action.isBusy}>
              Set the key
            </button>
          </form>
          <Fault text={action.error} />
          <div role="status">{latest && !action.error && <p class="notice good">{latest.said}</p>}</div>
          <ul class="card listing" aria-label="Keys">
            {keys.map(({ name, source }) => (
              <li key={name} class="row">
                <code class="grow">{name}</code>
                {source === "environment" && <span class="quiet small">in the server's environment</span>}
                <Badge text={source ? "set" : "not set"} tone={source ? "good" : ""} />
                {source === "file" && (
                  <button
                    type="button"
                    aria-label={`Remove ${name}`}
                    onClick={() => confirm(`Remove ${name}? This cannot be undone.`) && set(name, "")}
                  >
                    Remove
                  </button>
                )}
              </li>
            ))}
          </ul>
        </div>
      )}
    </Await>
  );
}
