import { type JSX, render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { signIn } from "./api.ts";
import { kept, onErasedElsewhere } from "./kept.ts";
import { submitted, Title } from "./parts/basics.tsx";
import { Shell } from "./shell.tsx";
import "./styles/base.css";
import "./styles/parts.css";
import "./styles/editing.css";

/** Takes a token out of the address at once, so that it stays in no history. */
function partsOfAddress(): string[] {
  const [, token] = /^#token=([\w-]+)/.exec(location.hash) ?? [];
  if (token) {
    history.replaceState(null, "", "#/");
    signIn(token);
  }
  try {
    // What follows a "?" belongs to the page, such as a table's sort and filters.
    return location.hash.replace(/\?.*/, "").split("/").slice(1).map(decodeURIComponent);
  } catch {
    return ["unknown"];
  }
}

function App(): JSX.Element {
  const [parts, setParts] = useState(partsOfAddress);
  const [token, setToken] = useState(() => kept("token"));
  const [hasTried, setTried] = useState(false);
  useEffect(() => {
    addEventListener("token", () => setTried(true));
    // Someone may also sign in or out in another tab, or while this page waits in the browser's history.
    for (const type of ["token", "storage", "pageshow"])
      addEventListener(type, () => setToken(kept("token")));
    onErasedElsewhere(() => location.replace("#/"));
    addEventListener("hashchange", () => {
      setParts(partsOfAddress());
      scrollTo(0, 0);
    });
    // The address may have changed between the first drawing and this effect.
    setParts(partsOfAddress());
    // A file that is dropped beside its place would replace the page.
    for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
  }, []);
  return token === null ? <SignIn wasRefused={hasTried} /> : <Shell key={token} parts={parts} />;
}

function SignIn({ wasRefused }: { wasRefused: boolean }): JSX.Element {
  return (
    <main class="sign-in">
      <Title text="Sign in" />
      <form
        class="card stack"
        onSubmit={submitted(({ token = "" }) => signIn(/pw_[\w-]+/.exec(token)?.[0] ?? null))}
      >
        {wasRefused && (
          <p class="notice" role="status">
            You are signed out. A link may have been revoked, or have ended with its server.
          </p>
        )}
        <p>
          Open the link that you were given, or paste it here. Whoever runs this harness can make you one.
        </p>
        <label>
          Link or token
          <input name="token" type="password" required />
        </label>
        <div class="row">
          <button type="submit" class="main">
            Sign in
          </button>
        </div>
      </form>
    </main>
  );
}

render(<App />, document.body);
