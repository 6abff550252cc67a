// The controls that the forms share.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

export interface Editing<T> {
  value: T;
  onChange(value: T): void;
}

/** Returns a function that gives the props for the control of one key. */
export function partsOf<T>({ value, onChange }: Editing<T>): <K extends keyof T>(key: K) => Editing<T[K]> {
  return (key) => ({ value: value[key], onChange: (part) => onChange({ ...value, [key]: part }) });
}

interface TextProps extends Editing<string> {
  label: string;
  /** `lines` grows with its text. */
  kind?: "line" | "lines" | "number" | "time";
  placeholder?: string;
  /** Its label is only for a screen reader, since its row says enough to the eye. */
  isBare?: boolean;
}

export function Text({ label, kind = "line", placeholder, isBare, value, onChange }: TextProps): JSX.Element {
  const common = {
    ...{ value, placeholder, "aria-label": isBare ? label : undefined },
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onChange(currentTarget.value),
  };
  const control =
    kind === "lines" ? (
      <textarea rows={value.split("\n").length} {...common} />
    ) : (
      <input
        type={kind === "time" ? "time" : "text"}
        inputMode={kind === "number" ? "decimal" : undefined}
        {...common}
      />
    );
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is inside it
    <label class={`entry of-${kind}`}>
      {!isBare && label}
      {control}
    </label>
  );
}

export function Select({
  label,
  options,
  value,
  onChange,
}: Editing<string> & { label: string; options: [value: string, text: string][] }): JSX.Element {
  return (
    <label>
      {label}
      <select value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
        {!options.some(([known]) => known === value) && <option value={value}>{value}</option>}
        {options.map(([known, text]) => (
          <option key={known} value={known}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Tick({ label, value, onChange }: Editing<boolean> & { label: string }): JSX.Element {
  return (
    <label class="tick">
      <input
        type="checkbox"
        checked={value}
        onChange={({ currentTarget }) => onChange(currentTarget.checked)}
      />
      {label}
    </label>
  );
}

interface RowsProps<T> extends Editing<T[]> {
  /** What one row is, such as "level". */
  noun: string;
  nameOf(row: T): string;
  blank: T;
  kind?: string;
  children(row: Editing<T>, remove: JSX.Element): ComponentChildren;
}

/** A list to which rows can be added, and from which they can be removed. */
export function Rows<T>({
  noun,
  nameOf,
  blank,
  kind = "entries",
  value,
  onChange,
  children,
}: RowsProps<T>): JSX.Element {
  const [own, adder] = [useRef<HTMLDivElement>(null), useRef<HTMLButtonElement>(null)];
  const [added, setAdded] = useState(0);
  useLayoutEffect(() => {
    if (added)
      own.current?.querySelector<HTMLElement>(":scope > fieldset:last-of-type :is(input, textarea)")?.focus();
  }, [added]);
  function add(): void {
    onChange([...value, blank]);
    setAdded(added + 1);
  }
  function remove(index: number): void {
    onChange(value.toSpliced(index, 1));
    adder.current?.focus({ preventScroll: true });
  }
  return (
    <div class="rows" ref={own}>
      {value.map((row, index) => {
        const name = `${noun} ${nameOf(row) || index + 1}`;
        return (
          <fieldset key={index} class={kind} aria-label={name}>
            {children(
              { value: row, onChange: (next) => onChange(value.with(index, next)) },
              <button
                type="button"
                class="remove"
                aria-label={`Remove the ${name}`}
                title={`Remove this ${noun}`}
                onClick={() => remove(index)}
              >
                ×
              </button>,
            )}
          </fieldset>
        );
      })}
      <button type="button" class="plain add" ref={adder} onClick={add}>
        + Add a {noun}
      </button>
    </div>
  );
}
