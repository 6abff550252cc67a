// Any file as text, in CodeMirror, with its problems marked on their lines.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yamlFrontmatter, yamlLanguage } from "@codemirror/lang-yaml";
import { defineLanguageFacet, HighlightStyle, Language, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import type { Extension, Line } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { parser } from "@lezer/markdown";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Problem } from "../../src/harness/problems.ts";
import type { Editing } from "./controls.tsx";

const underline = (tone: string): Record<string, string> => ({
  backgroundImage: "none",
  backgroundColor: `var(--${tone}-soft)`,
  textDecoration: `underline wavy var(--${tone})`,
});

const LOOK = [
  EditorView.theme({
    "&": { minHeight: "24rem", fontSize: "0.9rem" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "ui-monospace, monospace", lineHeight: "1.6", flex: "1" },
    ".cm-content": { caretColor: "var(--text)", padding: "0.6rem 0" },
    ".cm-gutters": { background: "var(--page)", color: "var(--quiet)", borderColor: "var(--line)" },
    ".cm-tooltip": { background: "var(--card)", borderColor: "var(--edge)", maxWidth: "30rem" },
    ".cm-lintRange-error": underline("bad"),
    ".cm-lintRange-warning": underline("warn"),
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.heading, tags.strong], fontWeight: "650" },
      { tag: [tags.propertyName, tags.link], color: "var(--accent)" },
      { tag: [tags.comment, tags.meta, tags.processingInstruction], color: "var(--quiet)" },
    ]),
  ),
];

function languageOf(path: string): Extension {
  if (/\.(ya?ml|json)$/i.test(path)) return yamlLanguage;
  return /\.md$/i.test(path) ? yamlFrontmatter({ content: new Language(defineLanguageFacet(), parser) }) : [];
}

function lineOf({ state: { doc } }: EditorView, number: number): Line {
  return doc.line(Math.min(Math.max(number, 1), doc.lines));
}

interface Props extends Editing<string> {
  path: string;
  /** The problems of all files. */
  problems: Problem[] | undefined;
  /** The cursor goes to this line each time that another object is given. */
  goTo: { line: number } | undefined;
}

export function TextEditor({ path, problems, goTo, ...text }: Props): JSX.Element {
  const [host, view, latest] = [useRef<HTMLDivElement>(null), useRef<EditorView>(), useRef(text)];
  latest.current = text;
  useLayoutEffect(() => {
    // In a shadow root CodeMirror adopts its style sheets. Elsewhere it adds a <style>, which the page's policy forbids.
    const root = host.current?.attachShadow({ mode: "open" });
    const extensions = [
      ...[LOOK, languageOf(path), lineNumbers(), highlightSpecialChars(), history(), EditorView.lineWrapping],
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ "aria-label": `The text of ${path}`, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) latest.current.onChange(state.doc.toString());
      }),
    ];
    view.current = new EditorView({ doc: text.value, parent: root, root, extensions });
    return () => view.current?.destroy();
  }, []);
  useLayoutEffect(() => {
    const doc = view.current?.state.doc;
    if (doc && doc.toString() !== text.value)
      view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: text.value } });
  }, [text.value]);
  useLayoutEffect(() => {
    const editor = view.current as EditorView;
    const marks = (problems ?? []).flatMap(({ file, line, severity, message }) => {
      const { from, to } = lineOf(editor, line);
      return file === path ? { from, to, severity, message } : [];
    });
    editor.dispatch(setDiagnostics(editor.state, marks));
  }, [problems]);
  useLayoutEffect(() => {
    if (!goTo || !view.current) return;
    view.current.dispatch({
      selection: { anchor: lineOf(view.current, goTo.line).from },
      scrollIntoView: true,
    });
    view.current.focus();
  }, [goTo]);
  return <div class="text-editor" ref={host} />;
}
