// Starts a job: with its inputs, and with any files that are dropped on it.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { type JobOutline, path, post, type RunResult } from "../api.ts";
import { useSession } from "../session.ts";
import { count, heading } from "../words.ts";
import { Fault, submitted, useAction } from "./basics.tsx";
import { FilePicker, upload, useDrops } from "./dropping.tsx";

export function Starter({ job }: { job: JobOutline }): JSX.Element {
  const action = useAction();
  const form = useRef<HTMLFormElement>(null);
  const queue = useRef<File[]>([]);
  const isAtWork = useRef(false);
  const [saving, setSaving] = useState("");
  const [remarks, setRemarks] = useState<string[]>([]);
  const [begun, setBegun] = useState<string>();
  const { scripted } = useSession().harness;
  const dropping = job.folder !== null;
  const isOver = useDrops(start) && dropping;

  /** Files that are dropped while others are being saved join the queue. */
  function start(files: File[]): void {
    if (files.length > 0 && !dropping) {
      setRemarks(["This job has no folder of files, so nothing was added."]);
      return;
    }
    queue.current.push(...files);
    if (isAtWork.current) return;
    if (!form.current?.reportValidity()) {
      setSaving(
        queue.current.length > 0 ? `Fill this in to run ${count(queue.current.length, "file")}.` : "",
      );
      return;
    }
    const input = Object.fromEntries([...new FormData(form.current)].filter(([, value]) => value !== ""));
    action.start(() => {
      isAtWork.current = true;
      return saveAndRun(input).finally(() => {
        isAtWork.current = false;
        setSaving("");
      });
    });
  }
  async function saveAndRun(input: object): Promise<void> {
    const said: string[] = [];
    let run: string | undefined;
    setRemarks([]);
    setBegun(undefined);
    do {
      let isWanted = queue.current.length === 0;
      for (let file = queue.current.shift(); file; file = queue.current.shift()) {
        setSaving(`Saving ${file.name}…`);
        const remark = await upload(job.name, file);
        if (remark) said.push(remark);
        else isWanted = true;
        setRemarks([...said]);
      }
      if (isWanted) run = (await post<RunResult>(path`/jobs/${job.name}/runs`, { input })).run;
    } while (queue.current.length > 0);
    // A person who has something to read here, or has gone to another page, is not taken away from it.
    if (run && said.length === 0 && form.current) location.hash = path`#/runs/${run}`;
    else setBegun(run);
  }
  const inputs = Object.entries(job.inputs);
  return (
    <form
      ref={form}
      class={`stack ${dropping ? "drop" : inputs.length > 0 ? "card" : ""} ${isOver ? "over" : ""}`}
      aria-label="Run this job"
      onSubmit={submitted(() => start([]))}
    >
      {inputs.map(([name, input]) => (
        <Field key={name} name={name} input={input} />
      ))}
      <div class="row">
        {dropping && (
          <>
            <span class="grow">
              Drop files anywhere on this page to run them.{" "}
              {scripted && (
                <span class="quiet">This is a scripted demo, so your own files need a real model.</span>
              )}
            </span>
            <FilePicker take={start} />
          </>
        )}
        <button type="submit" class="main" aria-disabled={action.isBusy}>
          {job.items ? "Run what is new" : "Run"}
        </button>
      </div>
      <div role="status">
        {saving && <p class="quiet">{saving}</p>}
        {remarks.length > 0 && (
          <p class="notice warn">
            {remarks.join("\n")} {begun && <a href={path`#/runs/${begun}`}>The others are being run.</a>}
          </p>
        )}
      </div>
      <Fault text={action.error} />
    </form>
  );
}

function Field({ name, input }: { name: string; input: JobOutline["inputs"][string] }): JSX.Element {
  const { type, description } = input;
  const usual =
    typeof input.default === "boolean" ? (input.default ? "yes" : "no") : String(input.default ?? "");
  const shared = { name, required: input.default === undefined };
  const choices = type === "boolean" ? ["yes", "no"] : Array.isArray(type) ? type : undefined;
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: each branch below is a control
    <label>
      <span>
        {heading(name)}{" "}
        <span class="quiet hint">
          {description ?? (type === "file" ? "A file's path in the workspace" : "")}
        </span>
      </span>
      {choices ? (
        <select {...shared}>
          <option value="">{usual}</option>
          {choices
            .filter((choice) => choice !== usual)
            .map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
        </select>
      ) : type === "text" ? (
        <textarea {...shared} rows={2} placeholder={usual} />
      ) : (
        <input {...shared} type={type === "number" ? "number" : "text"} step="any" placeholder={usual} />
      )}
    </label>
  );
}
