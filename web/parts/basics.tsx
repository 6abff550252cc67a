// The small parts that each page uses.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Loaded } from "../live.ts";

export type Children = { children?: ComponentChildren };

/** Takes the focus, so that a keyboard and a screen reader start at the new page. */
export function Title({
  text,
  above,
  children,
}: { text: string; above?: ComponentChildren } & Children): JSX.Element {
  const own = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${text} · Pitwall`;
    own.current?.focus({ preventScroll: true });
  }, [text]);
  return (
    <header class="title">
      <div>
        {above && <p class="quiet">{above}</p>}
        <h1 ref={own} tabIndex={-1}>
          {text}
        </h1>
      </div>
      <div class="row">{children}</div>
    </header>
  );
}

const TONES: Record<string, string> = {
  done: "good",
  enforced: "good",
  running: "busy",
  judged: "busy",
  waiting: "warn",
  partial: "warn",
  interrupted: "warn",
  blocked: "bad",
  failed: "bad",
  unknown: "warn",
};

export function Badge({ text, tone = TONES[text] ?? "" }: { text: string; tone?: string }): JSX.Element {
  return <span class={`badge ${tone}`}>{text}</span>;
}

interface Marked {
  disputed: boolean;
  degraded: boolean;
  fallback: boolean;
  outdated?: boolean;
  superseded?: boolean;
  duplicates?: string[];
  ambiguous?: string[];
  sure?: boolean | null;
  withheld?: boolean;
  models: string[];
}

/** Each reason to trust a result more or less. */
export function Marks({ of }: { of: Marked }): JSX.Element {
  const marks = [
    of.disputed && "disputed",
    !!of.duplicates?.length && "duplicate",
    !!of.ambiguous?.length && "ambiguous",
    of.degraded && "degraded",
    of.fallback && "fallback model",
    of.outdated && "older rubric",
    of.superseded && "earlier version",
  ];
  return (
    <>
      {of.withheld && <Badge text="blind check" tone="warn" />}
      {of.sure && <Badge text="sure" tone="good" />}
      {marks.map((text) => text && <Badge key={text} text={text} tone="warn" />)}
      {of.models.some((model) => model.startsWith("script/")) && <Badge text="scripted demo" />}
    </>
  );
}

export function Fault({ text }: { text: string | null | undefined }): JSX.Element | null {
  return text ? (
    <p class="notice bad" role="alert">
      {text}
    </p>
  ) : null;
}

export function Empty({ title, children }: { title: string } & Children): JSX.Element {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function Await<T>({
  of,
  children,
}: {
  of: Loaded<T>;
  children(data: T): ComponentChildren;
}): JSX.Element {
  return (
    <>
      <Fault text={of.error} />
      {of.data === undefined ? !of.error && <p class="quiet">Loading…</p> : children(of.data)}
    </>
  );
}

/** What may be wider or longer than its place. It takes the focus, so that keys can scroll it. */
export function Scroller({
  label,
  kind = "",
  children,
}: { label: string; kind?: string } & Children): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
    <section class={`scroller ${kind}`} aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

export function List({ title, texts }: { title: string; texts: string[] }): JSX.Element | null {
  if (texts.length === 0) return null;
  return (
    <section class="card">
      <h2>{title}</h2>
      <ul>
        {texts.map((text) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
    </section>
  );
}

export interface Action {
  isBusy: boolean;
  error: string | undefined;
  start(work: () => Promise<unknown>): void;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "start">>({ isBusy: false, error: undefined });
  return {
    ...state,
    start(work) {
      if (state.isBusy) return;
      setState({ isBusy: true, error: undefined });
      work().then(
        () => setState({ isBusy: false, error: undefined }),
        ({ message }: Error) => setState({ isBusy: false, error: message }),
      );
    },
  };
}

/** Gives a form's fields, with the button that sent it, and keeps the page where it is. */
export function submitted(
  use: (fields: Record<string, string>, form: HTMLFormElement) => void,
): (event: SubmitEvent) => void {
  return (event) => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    use(Object.fromEntries(new FormData(form, event.submitter)) as Record<string, string>, form);
  };
}
