// The way to a first job: from a description or an example, by way of a draft, to the job's first results.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Started } from "../../src/server/start/first-job.ts";
import type { DraftAtWork, StartState } from "../../src/server/start/state.ts";
import { path, post } from "../api.ts";
import { keep, kept } from "../kept.ts";
import { useApi, useEvents } from "../live.ts";
import { Await, Empty, Fault, Title, useAction } from "../parts/basics.tsx";
import { useMay, useSession } from "../session.ts";
import { StartDraft } from "../start/draft.tsx";
import { type FormValues, StartForm } from "../start/form.tsx";
import { heading } from "../words.ts";
import "../styles/start.css";

export function Start(): JSX.Element {
  if (useMay("edit")) return <Steps />;
  return (
    <>
      <Title text="A new job" />
      <Empty title="You may not add a job">Someone with the role “edit” can.</Empty>
    </>
  );
}

function keptValues(): FormValues {
  return { example: "", description: "", kind: "", model: {}, ...JSON.parse(kept("start") ?? "{}") };
}

function Steps(): JSX.Element {
  const { isEmpty, jobs } = useSession().harness;
  const loaded = useApi<StartState>("/start");
  const [values, setValues] = useState(keptValues);
  function change(part: Partial<FormValues>): void {
    keep("start", JSON.stringify({ ...keptValues(), ...part }));
    setValues(keptValues());
  }
  const [awaited, setAwaited] = useState<string>();
  // The frame must know of the job before its page can open. In an empty folder there is no frame until then.
  const isKnown = jobs.some(({ name }) => name === awaited);
  useEffect(() => {
    if (awaited && isKnown) location.hash = path`#/jobs/${awaited}`;
  }, [awaited, isKnown]);
  function open({ job }: Started): void {
    keep("start", null);
    if (isEmpty) location.hash = job === null ? "#/chat" : path`#/jobs/${job}`;
    setAwaited(job ?? "");
  }
  if (awaited !== undefined) return <p role="status">Opening it…</p>;
  return (
    <div class="start narrow">
      <Await of={loaded}>
        {(state) => {
          const { work, draft } = state;
          if (work && (!work.isRevision || work.status === "running"))
            return <Drafting key={work.run} work={work} onLeave={change} />;
          if (draft)
            return (
              <StartDraft
                key={draft.id}
                draft={draft}
                failure={work?.error}
                onStarted={open}
                onLeave={change}
              />
            );
          return <StartForm state={state} values={values} onChange={change} onStarted={open} />;
        }}
      </Await>
    </div>
  );
}

interface DraftingProps {
  work: DraftAtWork;
  /** The person goes back to the form, which is to show this. */
  onLeave(values: Partial<FormValues>): void;
}

function Drafting({ work, onLeave }: DraftingProps): JSX.Element {
  const { isEmpty } = useSession().harness;
  const action = useAction();
  const { run, description, nearest, isRevision } = work;
  const leave = (example: string) => () =>
    action.start(async () => {
      onLeave({ example, description });
      await post(path`/runs/${run}/cancel`);
    });
  const isAtWork = work.status === "running" && !work.interrupted;
  const isUnable = work.status === "blocked";
  return (
    <>
      <Title
        text={isAtWork ? (isRevision ? "Changing the draft" : "Drafting your job") : "There is no draft yet"}
      />
      <section class="card stack">
        <blockquote class="prose">{description}</blockquote>
        {isAtWork ? (
          <Progress run={run} />
        ) : isUnable ? (
          <>
            <p class="notice warn" role="alert">
              This model could not draft the job. Describe it again in other words
              {isEmpty && ", choose a larger model, or start from the nearest example and change that to fit"}
              .
            </p>
            <details>
              <summary>What went wrong</summary>
              <p class="prose small">{work.error}</p>
            </details>
          </>
        ) : (
          <Fault text={work.error ?? "The server stopped while it was drafting."} />
        )}
        <div class="row">
          {!isAtWork && !isUnable && (
            <button
              type="button"
              class="main"
              onClick={() => action.start(() => post(path`/runs/${run}/resume`))}
            >
              Try again
            </button>
          )}
          {!isAtWork && isEmpty && (
            <button type="button" class={isUnable ? "main" : ""} onClick={leave(nearest)}>
              Start from the example “{heading(nearest)}”
            </button>
          )}
          <button type="button" onClick={leave("")}>
            {isAtWork ? "Stop" : "Go back to the form"}
          </button>
        </div>
        <Fault text={action.error} />
      </section>
    </>
  );
}

function Progress({ run }: { run: string }): JSX.Element {
  const DRAFTING = {
    text: "The model is writing the draft. On your own computer that can take a few minutes.",
  };
  const [{ text, share }, setStep] = useState<{ text: string; share?: number }>(DRAFTING);
  useEvents((event) => {
    if (event.type === "download") {
      const share = event.done / event.total;
      setStep(
        share < 1
          ? { text: "The model is being downloaded and prepared. This happens once.", share }
          : DRAFTING,
      );
    } else if (event.type === "rehearsal" && event.run === run)
      setStep({
        text: `The draft is being tried on your samples: ${event.done} of ${event.total} are done.`,
      });
  });
  return (
    <>
      <p role="status">{text}</p>
      <progress aria-label="Progress" value={share} />
      <p class="quiet small">You may close this page. The work goes on while the server runs.</p>
    </>
  );
}
