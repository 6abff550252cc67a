// A draft that waits for a person: what it made of the samples, what it asks of each item, and its files.
import type { JSX } from "preact";
import type { Details, PlannedField } from "../../src/drafting/plan.ts";
import type { TriedSample } from "../../src/drafting/tried.ts";
import type { Started } from "../../src/server/start/first-job.ts";
import type { OfferedDraft } from "../../src/server/start/state.ts";
import { path, post } from "../api.ts";
import { Badge, Fault, List, submitted, Title, useAction } from "../parts/basics.tsx";
import { count, heading } from "../words.ts";
import type { FormValues } from "./form.tsx";

interface StartDraftProps {
  draft: OfferedDraft;
  /** Why the last request for changes came to nothing. */
  failure: string | null | undefined;
  onStarted(started: Started): void;
  onLeave(values: Partial<FormValues>): void;
}

export function StartDraft({ draft, failure, onStarted, onLeave }: StartDraftProps): JSX.Element {
  const { id, plan, tried, files, description, forEach } = draft;
  const action = useAction();
  const accept = (): void =>
    action.start(async () => onStarted(await post<Started>(path`/start/drafts/${id}/accept`)));
  const discard = (): void =>
    action.start(async () => {
      onLeave({ example: "", description });
      await post(path`/inbox/${id}/reject`, { wait: true });
    });
  const revise = submitted(({ text }) =>
    action.start(() => post(path`/inbox/${id}/answer`, { text, wait: true })),
  );
  return (
    <>
      <Title text={heading(plan.name)} above="A draft. Nothing is saved until you accept it." />
      <div class="stack">
        <section class="card stack">
          <h2>What it made of your samples</h2>
          {tried.length === 0 && <p class="quiet">It has not been tested, because you gave no sample.</p>}
          {tried.map((sample, index) => (
            <Tried key={sample.name} sample={sample} isOpen={index === 0} />
          ))}
        </section>
        <section class="card stack">
          <h2>What it asks of each {plan.item.toLowerCase()}</h2>
          <Asked details={plan.details} />
          <details>
            <summary>The {count(files.length, "file")} that it would add</summary>
            {files.map((file) => (
              <div key={file.path} class="file">
                <h3>{file.path}</h3>
                <pre>{file.text}</pre>
              </div>
            ))}
          </details>
        </section>
        <List title="What you allow by accepting it" texts={draft.loosens} />
        <form class="card stack" onSubmit={revise}>
          <h2>Your decision</h2>
          <p>
            The job has no tools, so its model cannot open other files or act for you. You can change it
            later.
          </p>
          <div class="row">
            <button type="button" class="main" aria-disabled={action.isBusy} onClick={accept}>
              {tried.length > 0 && typeof forEach === "string"
                ? "Accept, and run it on the samples"
                : "Accept"}
            </button>
            <button type="button" aria-disabled={action.isBusy} onClick={discard}>
              Discard it
            </button>
          </div>
          <label>
            Or say what should be different
            <textarea name="text" rows={2} required />
          </label>
          <div class="row">
            <button type="submit" aria-disabled={action.isBusy}>
              Draft it again
            </button>
          </div>
          <Fault text={action.error ?? (failure && `The draft could not be changed. ${failure}`)} />
        </form>
      </div>
    </>
  );
}

function Tried({ sample, isOpen }: { sample: TriedSample; isOpen: boolean }): JSX.Element {
  const { name, error, verdict, total, degraded, values } = sample;
  return (
    <details class="sample" open={isOpen || error !== null}>
      <summary>
        <strong>{name}</strong>{" "}
        {verdict && <Badge text={`${heading(verdict)}, total ${total}`} tone="busy" />}{" "}
        {error && <Badge text="no result" tone="bad" />} {degraded && <Badge text="degraded" tone="warn" />}
      </summary>
      {error && <p class="prose">{error}</p>}
      <dl>
        {values.map(({ title, value, quote }) => (
          <div key={title}>
            <dt>{heading(title)}</dt>
            <dd>
              {value ? <strong class="prose">{value}</strong> : <span class="quiet">Not found</span>}
              {quote && <mark>“{quote}”</mark>}
            </dd>
          </div>
        ))}
      </dl>
    </details>
  );
}

function Asked({ details }: { details: Details }): JSX.Element {
  const typeOf = ({ type, options }: PlannedField): string =>
    type === "choice" ? `One of: ${options.join(", ")}` : type === "boolean" ? "Yes or no" : `A ${type}`;
  const entries: [title: string, lines: string[]][] =
    "criteria" in details
      ? [
          ...details.criteria.map(({ title, fully, partly, essential }): [string, string[]] => [
            `${title}${essential ? " (a must)" : ""}`,
            [`5: ${fully}`, `3: ${partly}`, "1: not shown"],
          ]),
          ["Verdicts", [Object.values(details.verdicts).map(heading).join(", ")]],
        ]
      : [
          ...details.fields.map((field): [string, string[]] => [
            field.name,
            [field.description, typeOf(field)],
          ]),
          ...(details.lists ?? []).map(({ name, fields }): [string, string[]] => [
            name,
            [`A list, each with: ${fields.map((field) => field.name).join(", ")}`],
          ]),
        ];
  return (
    <dl>
      {entries.map(([title, lines]) => (
        <div key={title}>
          <dt>{heading(title)}</dt>
          <dd>
            {lines.map((line) => (
              <span key={line}>{line}</span>
            ))}
          </dd>
        </div>
      ))}
    </dl>
  );
}
