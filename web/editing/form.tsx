// A form is a view of a file's text. Each change to the form is written into the text from which it was read.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Empty } from "../parts/basics.tsx";
import type { Editing } from "./controls.tsx";
import { readJobForm, writeJobForm } from "./job-file.ts";
import { Job } from "./job-form.tsx";
import { readRubricForm, writeRubricForm } from "./rubric-file.ts";
import { Rubric } from "./rubric-form.tsx";

interface Format<Form> {
  read(text: string): Form | undefined;
  write(text: string, form: Form): string;
  View(props: Editing<Form>): JSX.Element;
}

export function Form({ kind, ...text }: Editing<string> & { kind: "rubric" | "job" }): JSX.Element {
  return kind === "job" ? (
    <FormOf read={readJobForm} write={writeJobForm} View={Job} {...text} />
  ) : (
    <FormOf read={readRubricForm} write={writeRubricForm} View={Rubric} {...text} />
  );
}

function FormOf<Form>({ read, write, View, value, onChange }: Editing<string> & Format<Form>): JSX.Element {
  const held = useRef<{ base: string; form: Form | undefined; written: string; turn: number }>();
  const [, setDrawn] = useState<Form>();
  // The form is read again only if the text has changed elsewhere, since a half-typed entry may not read back.
  if (held.current?.written !== value)
    held.current = { base: value, form: read(value), written: value, turn: (held.current?.turn ?? 0) + 1 };
  const state = held.current;
  function change(form: Form): void {
    Object.assign(state, { form, written: write(state.base, form) });
    onChange(state.written);
    setDrawn(form);
  }
  if (state.form === undefined)
    return (
      <Empty title="A form cannot show this file">
        Its settings have an error or use YAML anchors. Edit it as text.
      </Empty>
    );
  return <View key={state.turn} value={state.form} onChange={change} />;
}
