// This file finds the lines on which a Markdown file has its front matter and its sections, as the loader finds them.
import type { Nodes } from "mdast";
import { type Section, sectionsOf, splitFrontMatter, unmarked } from "../../src/harness/markdown.ts";
import { Problems } from "../../src/harness/problems.ts";

/** The lines from `start` up to `end`, counted from 0. */
export interface Span {
  start: number;
  end: number;
}

/** The lines of the span give way to `lines`. */
export interface Splice extends Span {
  lines: string[];
}

export interface Layout {
  lines: string[];
  /** The lines between the two `---`, if the file has front matter. */
  front: Span | undefined;
  /** The first line after the front matter. */
  body: number;
  sections: Section[];
  spanOf(node: Nodes): Span;
}

/** Returns undefined if the front matter cannot be read. */
export function layoutOf(text: string): Layout | undefined {
  const lines = text.replace(/\n$/, "").split("\n");
  const { sound, body } = splitFrontMatter("", `${unmarked(lines.join("\n"))}\n`, new Problems());
  if (!sound) return undefined;
  const top = body.line - 1;
  return {
    lines,
    front: top > 0 ? { start: lines.findIndex((line) => line.includes("---")) + 1, end: top - 1 } : undefined,
    body: top,
    sections: sectionsOf(body),
    spanOf: ({ position }) => ({
      start: top + (position?.start.line ?? 1) - 1,
      end: top + (position?.end.line ?? 0),
    }),
  };
}

/** Returns the span's lines, each with its line end. */
export function textOf({ lines }: Layout, span: Span | undefined): string {
  return span
    ? lines
        .slice(span.start, span.end)
        .map((line) => `${line}\n`)
        .join("")
    : "";
}

/** Puts YAML in a span. Without one, it becomes new front matter. */
export function yamlSplice(span: Span | undefined, yaml: string): Splice {
  const lines = yaml.split("\n").slice(0, -1);
  return span ? { ...span, lines } : { start: 0, end: 0, lines: yaml ? ["---", ...lines, "---"] : [] };
}

/** Splices that start on one line keep their order. The text keeps or lacks its last line end as before. */
export function withSplices(text: string, { lines }: Layout, splices: Splice[]): string {
  let at = 0;
  const result = splices
    .toSorted((a, b) => a.start - b.start || a.end - b.end)
    .flatMap(({ start, end, lines: put }) => {
      const kept = lines.slice(at, start);
      at = end;
      return [...kept, ...put];
    });
  return [...result, ...lines.slice(at)].join("\n") + (text.endsWith("\n") ? "\n" : "");
}
