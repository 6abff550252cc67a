// Invites people, and takes their access away.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Bearer, post, type Role } from "../api.ts";
import { useApi } from "../live.ts";
import { Await, Fault, submitted, useAction } from "../parts/basics.tsx";
import { useSession } from "../session.ts";
import { day } from "../words.ts";

const ROLES: Record<Role, string> = {
  read: "Read everything",
  run: "Read, and run jobs",
  decide: "Read, run, and decide",
  edit: "Do everything, and edit",
};

type Invitation = Bearer & { token: string; link: string | null };

export function People(): JSX.Element {
  const { me } = useSession();
  const action = useAction();
  const [role, setRole] = useState("decide");
  const [invited, setInvited] = useState<Invitation>();
  function invite({ name }: Record<string, string>, form: HTMLFormElement): void {
    action.start(async () => {
      setInvited(await post<Invitation>("/tokens", { name, role }));
      (form.elements.namedItem("name") as HTMLInputElement).value = "";
    });
  }
  function revoke(name: string): void {
    if (!confirm(`Revoke ${name}? Their link will stop working at once.`)) return;
    if (invited?.name === name) setInvited(undefined);
    action.start(() => post("/tokens/revoke", { name }));
  }
  return (
    <div class="stack narrow">
      <form class="card stack" onSubmit={submitted(invite)}>
        <h2>Invite someone</h2>
        <div class="entries heading">
          <label class="entry">
            Their name
            <input name="name" required maxLength={100} autocomplete="off" />
          </label>
          <label>
            They may
            <select value={role} onChange={({ currentTarget }) => setRole(currentTarget.value)}>
              {Object.entries(ROLES).map(([value, text]) => (
                <option key={value} value={value}>
                  {text}
                </option>
              ))}
            </select>
          </label>
          <button type="submit" class="main" aria-disabled={action.isBusy}>
            Make their link
          </button>
        </div>
        {role === "edit" && (
          <p class="notice warn">
            Whoever may edit can run any code on the computer that runs Pitwall, and so can get at its keys.
          </p>
        )}
        <div role="status">{invited && <Link key={invited.token} {...invited} />}</div>
      </form>
      <Fault text={action.error} />
      <Await of={useApi<{ tokens: (Bearer & { made: string; temporary: boolean })[] }>("/tokens")}>
        {({ tokens }) => (
          <ul class="card listing" aria-label="People">
            {tokens.map(({ name, role: theirs, made, temporary }) => (
              <li key={name + made} class="row">
                <div class="grow">
                  <strong>{name}</strong> {name === me.name && <span class="quiet">(you)</span>}
                  <p class="quiet small">
                    {ROLES[theirs]} · {temporary ? "until the server stops" : `since ${day(made)}`}
                  </p>
                </div>
                {name !== me.name && (
                  <button type="button" aria-label={`Revoke ${name}`} onClick={() => revoke(name)}>
                    Revoke
                  </button>
                )}
              </li>
            ))}
          </ul>
        )}
      </Await>
    </div>
  );
}

function Link({ name, token, link }: Invitation): JSX.Element {
  const [isCopied, setCopied] = useState(false);
  const text = link ?? token;
  return (
    <div class="stack">
      <div class="entries heading">
        <label class="entry">
          The link for {name}
          <input readOnly value={text} onFocus={({ currentTarget }) => currentTarget.select()} />
        </label>
        {isSecureContext && (
          <button
            type="button"
            onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
          >
            {isCopied ? "Copied" : "Copy"}
          </button>
        )}
      </div>
      <p class="quiet small">
        Send it to them alone, since it signs in whoever has it. It is not shown again.{" "}
        {/^http:\/\/(localhost|127\.|\[::1\])/.test(text) &&
          "It works only on this computer, until Pitwall is served at an address that others can reach."}
      </p>
    </div>
  );
}
