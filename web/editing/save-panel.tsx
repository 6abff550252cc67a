// The panel beside an editor says what is wrong and what would change, and saves.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Conflict } from "../../src/editing/edit.ts";
import type { Problem } from "../../src/harness/problems.ts";
import { post, type RunResult } from "../api.ts";
import { Fault, submitted, useAction } from "../parts/basics.tsx";
import { WithDiff } from "../parts/text.tsx";
import { count } from "../words.ts";
import { Preview } from "./preview.tsx";
import type { Unsaved, useReview } from "./unsaved.ts";

interface Props {
  unsaved: Unsaved;
  review: ReturnType<typeof useReview>;
  onSaved(): void;
  onShow(problem: Problem): void;
}

export function SavePanel({ unsaved, review, onSaved, onShow }: Props): JSX.Element {
  const { files } = unsaved;
  const action = useAction();
  const [saved, setSaved] = useState<RunResult>();
  const {
    problems = [],
    conflicts = [],
    loosens = [],
    jobs = [],
    diff = "",
    loads = true,
  } = review.data ?? {};
  const isCurrent = review.of === files;
  const isBlocked = isCurrent && (!loads || conflicts.length > 0);
  async function save(note = ""): Promise<void> {
    setSaved(await post<RunResult>("/edits", { changes: files, note }).finally(review.again));
    unsaved.saved(files);
    onSaved();
  }
  function discard(): void {
    if (!confirm("Discard your unsaved changes?")) return;
    setSaved(undefined);
    for (const file of files) unsaved.put({ ...file, text: file.before });
  }
  return (
    <section class="card stack save-panel" aria-label="Your changes">
      <h2>{files.length > 0 ? `Unsaved changes to ${count(files.length, "file")}` : "No unsaved changes"}</h2>
      <div role="status">
        {saved && files.length === 0 && (
          <p class={`notice ${saved.error ? "warn" : "good"}`}>
            {saved.error ?? "Saved, and in use from now on."} You can undo it under{" "}
            <a href="#/harness/versions">Versions</a>.
          </p>
        )}
      </div>
      <Fault text={review.error} />
      {conflicts.map((conflict) => (
        <Conflicted key={conflict.path} conflict={conflict} unsaved={unsaved} isCurrent={isCurrent} />
      ))}
      {problems
        .toSorted((a, b) => a.severity.localeCompare(b.severity))
        .map((problem) => (
          <p
            key={JSON.stringify(problem)}
            class={`notice small ${problem.severity === "error" ? "bad" : "warn"}`}
          >
            {problem.message}{" "}
            <button type="button" class="plain link" onClick={() => onShow(problem)}>
              {problem.file}, line {problem.line}
            </button>
          </p>
        ))}
      {files.length > 0 && (
        <>
          <WithDiff text={diff} />
          {loosens.length > 0 && (
            <div class="notice warn">
              <strong>This loosens the harness.</strong>
              <ul>
                {loosens.map((line) => (
                  <li key={line}>{line}</li>
                ))}
              </ul>
            </div>
          )}
          {jobs.length > 0 && <Preview jobs={jobs} changes={files} isBlocked={isBlocked} />}
          <form class="stack" onSubmit={submitted(({ note }) => action.start(() => save(note)))}>
            <label>
              What did you change, and why?
              <input name="note" placeholder="Optional" maxLength={2000} autocomplete="off" />
            </label>
            <div class="row">
              <button type="submit" class="main" disabled={isBlocked} aria-disabled={action.isBusy}>
                Save
              </button>
              <button type="button" onClick={discard}>
                Discard
              </button>
              {isBlocked && !loads && <span class="quiet small">Mend the errors first.</span>}
            </div>
            <Fault text={action.error} />
          </form>
        </>
      )}
    </section>
  );
}

function Conflicted({
  conflict,
  unsaved,
  isCurrent,
}: {
  conflict: Conflict;
  unsaved: Unsaved;
  isCurrent: boolean;
}): JSX.Element | null {
  const { path, theirs, merged, diff } = conflict;
  const mine = unsaved.files.find((file) => file.path === path);
  if (!mine || mine.before === theirs) return null;
  // A merged text is of the changes that were last checked, so it would drop whatever has been typed since.
  const choice = (label: string, text: string | null): JSX.Element => (
    <button type="button" disabled={!isCurrent} onClick={() => unsaved.put({ path, before: theirs, text })}>
      {label}
    </button>
  );
  return (
    <div class="stack">
      <p class="notice warn" role="alert">
        Someone else has changed {path} since you began. Your text is kept. This is their change
        {merged === null ? ", which touches the same lines as yours:" : ":"}
      </p>
      <WithDiff text={diff} label="Their changes" />
      <div class="row">
        {merged !== null && choice("Keep both changes", merged)}
        {choice("Replace theirs with mine", mine.text)}
        {choice("Drop mine", theirs)}
      </div>
    </div>
  );
}
