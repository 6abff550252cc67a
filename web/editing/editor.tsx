// The page on which the harness's files are edited. Changes to several files are saved together.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ListedFile } from "../../src/editing/open-folder.ts";
import type { Problem } from "../../src/harness/problems.ts";
import { path as address } from "../api.ts";
import { useApi } from "../live.ts";
import { Await, Badge, Empty, submitted } from "../parts/basics.tsx";
import { useImport } from "../parts/use-import.ts";
import { SavePanel } from "./save-panel.tsx";
import { type Unsaved, useReview, useUnsaved } from "./unsaved.ts";

const GROUPS = {
  rubric: ["Rubrics", "What is scored, and which total earns which verdict."],
  job: ["Jobs", "Their fields, schedules and instructions."],
  text: ["Other files", "The briefing, agents, context and all else, as text."],
};

const open = (file: string): void => location.assign(address`#/harness/edit/${file}`);

export function Editor({ file }: { file: string | undefined }): JSX.Element {
  const unsaved = useUnsaved();
  const review = useReview(unsaved.files);
  const [saves, setSaves] = useState(0);
  const [shown, setShown] = useState<Problem>();
  function show(problem: Problem): void {
    setShown({ ...problem });
    open(problem.file);
  }
  return (
    <div class="editing">
      {file ? (
        <File
          key={`${saves} ${file}`}
          path={file}
          unsaved={unsaved}
          problems={review.data?.problems}
          goTo={shown?.file === file ? shown : undefined}
          onForm={() => setShown(undefined)}
        />
      ) : (
        <Files key={saves} unsaved={unsaved} />
      )}
      <SavePanel unsaved={unsaved} review={review} onSaved={() => setSaves(saves + 1)} onShow={show} />
    </div>
  );
}

function Files({ unsaved }: { unsaved: Unsaved }): JSX.Element {
  const added = unsaved.files.flatMap(({ path, before }) => (before === null ? { path, kind: "text" } : []));
  return (
    <div class="stack">
      <Await of={useApi<{ files: ListedFile[] }>("/files", "harness")}>
        {({ files }) =>
          Object.entries(GROUPS).map(([kind, [title, about]]) => {
            const own = [...files, ...added].filter((each) => each.kind === kind);
            return (
              own.length > 0 && (
                <section key={kind} class="card">
                  <h2>{title}</h2>
                  <p class="quiet">{about}</p>
                  <ul class="file-list">
                    {own.map(({ path }) => (
                      <li key={path}>
                        <a href={address`#/harness/edit/${path}`}>{path}</a>{" "}
                        {unsaved.files.some((each) => each.path === path) && (
                          <Badge text="unsaved" tone="warn" />
                        )}
                      </li>
                    ))}
                  </ul>
                </section>
              )
            );
          })
        }
      </Await>
      <form class="card entries heading" onSubmit={submitted(({ path = "" }) => open(path.trim()))}>
        <label class="entry">
          A new file
          <input name="path" required placeholder="context/role.md" autocomplete="off" />
        </label>
        <button type="submit">Start it</button>
      </form>
    </div>
  );
}

interface FileProps {
  path: string;
  unsaved: Unsaved;
  problems: Problem[] | undefined;
  goTo: Problem | undefined;
  onForm(): void;
}

function File({ path, unsaved, problems, goTo, onForm }: FileProps): JSX.Element {
  const loaded = useApi<ListedFile & { text: string | null }>(address`/files/${path}`, "harness");
  const [wantsText, setWantsText] = useState(false);
  const { kind = "text", text: onDisk = null } = loaded.data ?? {};
  const { before, text } = unsaved.files.find((each) => each.path === path) ?? {
    before: onDisk,
    text: onDisk,
  };
  const put = (next: string | null): void => unsaved.put({ path, before, text: next });
  const hasForm = kind !== "text" && before !== null;
  const isForm = hasForm && !wantsText && !goTo;
  const editing = {
    value: text ?? "",
    onChange: (next: string) => put(next === "" && before === null ? null : next),
  };
  function choose(isText: boolean): void {
    setWantsText(isText);
    onForm();
  }
  return (
    <div class="stack">
      <div class="row">
        <h2 class="grow">
          <a href="#/harness/edit">Files</a> <span class="quiet">/</span> {path}{" "}
          {loaded.data && before === null && <Badge text="new" />}
        </h2>
        {hasForm &&
          ["Form", "Text"].map((view) => (
            <button
              key={view}
              type="button"
              aria-pressed={isForm === (view === "Form")}
              onClick={() => choose(view === "Text")}
            >
              {view}
            </button>
          ))}
      </div>
      <Await of={loaded}>
        {() =>
          text === null && before !== null ? (
            <Empty title="This file will be removed when you save">
              <button type="button" onClick={() => put(before)}>
                Keep it
              </button>
            </Empty>
          ) : isForm ? (
            <LoadedForm kind={kind} {...editing} />
          ) : (
            <>
              <LoadedText path={path} problems={problems} goTo={goTo} {...editing} />
              {before !== null && (
                <p>
                  <button type="button" class="plain link quiet" onClick={() => put(null)}>
                    Remove this file
                  </button>
                </p>
              )}
            </>
          )
        }
      </Await>
      {unsaved.files.length > 0 && (
        <button
          type="button"
          class="main to-panel"
          onClick={() => document.querySelector(".save-panel")?.scrollIntoView()}
        >
          Go to your changes
        </button>
      )}
    </div>
  );
}

function LoadedForm(props: Parameters<typeof import("./form.tsx").Form>[0]): JSX.Element {
  return <Await of={useImport(() => import("./form.tsx"))}>{({ Form }) => <Form {...props} />}</Await>;
}

function LoadedText(props: Parameters<typeof import("./text-editor.tsx").TextEditor>[0]): JSX.Element {
  return (
    <Await of={useImport(() => import("./text-editor.tsx"))}>
      {({ TextEditor }) => <TextEditor {...props} />}
    </Await>
  );
}
