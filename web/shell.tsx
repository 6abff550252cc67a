// The frame around each page, and which page an address names.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { type Bearer, type Overview, path, signOut } from "./api.ts";
import icon from "./icon.svg";
import { keepFor } from "./kept.ts";
import { useApi, useStream } from "./live.ts";
import { Chat } from "./pages/chat.tsx";
import { Compare } from "./pages/compare.tsx";
import { Harness } from "./pages/harness.tsx";
import { Inbox } from "./pages/inbox.tsx";
import { Job } from "./pages/job.tsx";
import { Result } from "./pages/result.tsx";
import { Run } from "./pages/run.tsx";
import { Runs } from "./pages/runs.tsx";
import { Start } from "./pages/start.tsx";
import { type Children, Empty, Fault, Title } from "./parts/basics.tsx";
import { StrayDrop } from "./parts/dropping.tsx";
import { SessionContext } from "./session.ts";
import { heading } from "./words.ts";

export function Shell({ parts: given }: { parts: string[] }): JSX.Element {
  const isLost = useStream();
  const me = useApi<Bearer>("/me", "harness");
  const overview = useApi<Overview>("/harness", "harness");
  const inbox = useApi<{ total: number; misses: unknown[] }>("/inbox?limit=1").data;
  const waiting = inbox ? inbox.total + inbox.misses.length : 0;
  const harness = overview.data;
  const person = me.data?.name;
  // This cannot be an effect, since a page reads what is kept when it is first drawn.
  useMemo(() => person && keepFor(person), [person]);
  if (!me.data || !harness)
    return (
      <main>
        <Fault text={me.error ?? overview.error} />
      </main>
    );

  if (harness.isEmpty)
    return (
      <SessionContext.Provider value={{ me: me.data, harness }}>
        <main class="alone">
          <p class="brand">
            <img src={icon} alt="" width={24} height={24} />
            {harness.name}
          </p>
          <Fault text={isLost ? "The connection is lost. Trying again…" : undefined} />
          <Start />
        </main>
      </SessionContext.Provider>
    );

  const parts = given[0] ? given : harness.firstJob ? ["jobs", harness.firstJob] : ["chat"];
  return (
    <SessionContext.Provider value={{ me: me.data, harness }}>
      <div class="shell">
        <header class="side">
          <p class="brand">
            <img src={icon} alt="" width={24} height={24} />
            {harness.name}
          </p>
          <nav aria-label="Main">
            {link(["inbox"], parts, <>Inbox {waiting > 0 && <span class="badge warn">{waiting}</span>}</>)}
            {harness.jobs.map(({ name }) => link(["jobs", name], parts, heading(name)))}
            {me.data.role === "edit" && link(["start"], parts, "New job")}
            {["runs", "chat", "harness"].map((page) => link([page], parts, heading(page)))}
          </nav>
          <p class="who small">
            <span class="quiet">
              {me.data.name}, may {me.data.role}
            </span>
            <button type="button" class="plain" onClick={signOut}>
              Sign out
            </button>
          </p>
        </header>
        <main key={parts.slice(0, 2).join("/")}>
          {isLost && (
            <p class="notice warn" role="status">
              The connection is lost, so this may be out of date. Trying again…
            </p>
          )}
          {harness.errors.length > 0 && (
            <div class="notice warn">
              <strong>The harness's files have errors, so the last good version is in use.</strong>
              <ul>
                {harness.errors.map(({ file, line, message }) => (
                  <li key={file + line + message}>
                    {file}:{line}: {message}
                  </li>
                ))}
              </ul>
            </div>
          )}
          <StrayDrop />
          {pageAt(parts, harness)}
        </main>
      </div>
    </SessionContext.Provider>
  );
}

function link([page, name]: [string, string?], parts: string[], label: Children["children"]): JSX.Element {
  const href = name === undefined ? `#/${page}` : path`#/${page}/${name}`;
  const isHere = parts[0] === page && (name === undefined || parts[1] === name);
  return (
    <a key={href} href={href} aria-current={isHere ? "page" : undefined}>
      {label}
    </a>
  );
}

function pageAt(parts: string[], { jobs }: Overview): JSX.Element {
  const [page, name, tab] = parts;
  const job = page === "jobs" && jobs.find((each) => each.name === name);
  if (job) return <Job job={job} tab={tab} />;
  if (page === "runs") return name ? <Run run={name} part={tab} /> : <Runs />;
  if (page === "results" && name) return <Result run={name} />;
  if (page === "compare" && name) return <Compare runs={parts.slice(1)} />;
  if (page === "start") return <Start />;
  if (page === "inbox") return <Inbox />;
  if (page === "chat") return <Chat named={name} />;
  if (page === "harness") return <Harness tab={name} file={tab} />;
  return (
    <>
      <Title text="Not here" />
      <Empty title="There is no such page">The harness may no longer have it.</Empty>
    </>
  );
}
