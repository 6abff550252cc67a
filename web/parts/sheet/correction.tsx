// A person's own value for one score or field, which is kept beside the model's.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { post, path as route, type Sheet } from "../../api.ts";
import { useMay } from "../../session.ts";
import { type Column, valueAsText } from "../../values.ts";
import { when } from "../../words.ts";
import { Fault, submitted, useAction } from "../basics.tsx";
import type { SheetProps } from "./use-sheet.ts";

interface Props extends SheetProps {
  path: string;
  label: string;
  column: Pick<Column, "type" | "choices" | "source">;
  /** The model's value. */
  value: unknown;
}

/** Shows the correction if there is one, and lets a person make, change or take back one. */
export function Correction(props: Props): JSX.Element {
  const { sheet, path, label } = props;
  const may = useMay("decide") && sheet.status === "done" && !sheet.replaced;
  const [isOpen, setOpen] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const own = Object.hasOwn(sheet.corrections, path) ? sheet.corrections[path] : undefined;
  function close(): void {
    setOpen(false);
    opener.current?.focus();
  }
  return (
    <>
      {may && (
        <button
          ref={opener}
          type="button"
          class="plain link small corrector"
          aria-label={`Correct ${label}`}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          Correct
        </button>
      )}
      {own && (
        <p class="correction" title={when(own.at)}>
          Corrected to <ins>{valueAsText(own.value) || "none"}</ins> by {own.by}
        </p>
      )}
      {may && isOpen && (
        <Editor {...props} value={own ? own.value : props.value} isOwn={!!own} close={close} />
      )}
    </>
  );
}

function Editor(props: Props & { isOwn: boolean; close(): void }): JSX.Element {
  const { sheet, update, path, label, column, value, isOwn, close } = props;
  const { type, choices, source } = column;
  const action = useAction();
  const form = useRef<HTMLFormElement>(null);
  const [draft, setDraft] = useState(choices ? String(value ?? "") : valueAsText(value));
  useLayoutEffect(() => form.current?.querySelector<HTMLElement>("select, input")?.focus(), []);
  const send = (change: object): void =>
    action.start(async () => {
      update(await post<Sheet>(route`/results/${sheet.run}/corrections`, { path, ...change }));
      close();
    });
  const save = submitted(() =>
    send({ value: draft === "" ? null : type === "number" ? Number(draft) : draft }),
  );
  const control = {
    "aria-label": `Your value for ${label}`,
    value: draft,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => setDraft(currentTarget.value),
  };
  return (
    <form ref={form} class="row correcting" onSubmit={save}>
      {choices ? (
        <select {...control}>
          {source !== "criterion" && <option value="">none</option>}
          {choices.map((choice) => (
            <option key={choice} value={String(choice)}>
              {valueAsText(choice)}
            </option>
          ))}
        </select>
      ) : (
        <input {...control} {...({ type } as object)} class="grow" step="any" placeholder="None" />
      )}
      <button type="submit" class="main" aria-disabled={action.isBusy}>
        Save
      </button>
      <button type="button" onClick={close}>
        Cancel
      </button>
      {isOwn && (
        <button type="button" onClick={() => send({})}>
          Go back to the model's
        </button>
      )}
      <Fault text={action.error} />
    </form>
  );
}
