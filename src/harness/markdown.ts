import type { Nodes, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import type { At, Problems } from "./problems.ts";
import { parseYaml, type Yaml } from "./yaml.ts";

/** A stretch of a file, with the place of its first line. */
export interface Stretch extends At {
  text: string;
}

export interface Section {
  title: string;
  at: At;
  /** What stands under the heading, up to the next `##`. Offsets are those of the whole body. */
  nodes: RootContent[];
  start: number;
  end: number;
}

const OPENING = /^\s*---[^\S\n]*(\n|$)/;
const CLOSING = /^---[^\S\n]*(\n|$)/m;

/** Opens or, with its slash, closes a passage that `optimize` may rewrite. */
export const TUNE_MARK = /<!--[ \t]*(\/?)tune[ \t]*-->/gi;

/** The marks are for the optimiser. To Markdown they would be HTML, which hides a list that follows. */
export function unmarked(text: string): string {
  return text.replace(TUNE_MARK, "");
}

/** The heading "Proof of results" has the id proof-of-results. */
export function idOf(title: string): string {
  const words = title.normalize().toLowerCase().replace(/['’]/g, "");
  return (words.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join("-");
}

/** Where the front matter cannot be read, `yaml` is empty and `sound` is false. */
export function splitFrontMatter(
  file: string,
  text: string,
  problems: Problems,
): { yaml: Yaml; sound: boolean; body: Stretch } {
  const whole = { file, line: 1, text };
  const none: Yaml = { data: {}, at: () => ({ file, line: 1 }) };
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) {
    // Settings that were meant as front matter must not pass for prose: they may be limits.
    if (/^\s*([-–—]+\s*\n\s*)?[a-z-]+:[^\n]*\n([^\n]+\n)*?[-–—]+[ \t]*(\n|$)/.test(text)) {
      problems.error(
        whole,
        "These settings are not read. Put a line of three hyphens (---) above and below them.",
      );
    }
    const title = /^(\s*#[^\n]*\n\s*)---[ \t]*\n[a-z][\w-]*:[^\n]*\n([^\n]+\n)*?---/.exec(text)?.[1];
    if (title)
      problems.error(
        slice(whole, title.length),
        "These settings are not read. Move them to the very top of the file, above the title.",
      );
    return { yaml: none, sound: true, body: whole };
  }
  const closing = CLOSING.exec(text.slice(start));
  if (!closing) {
    problems.error(
      whole,
      "The front matter does not end. Put a line of three hyphens (---) below the settings.",
    );
    return { yaml: none, sound: false, body: { ...whole, text: "" } };
  }
  const front = slice(whole, start, start + closing.index);
  const yaml = parseYaml(front.text, front, problems);
  return { yaml: yaml ?? none, sound: !!yaml, body: slice(whole, start + closing.index + closing[0].length) };
}

export function slice(passage: Stretch, start: number, end?: number): Stretch {
  const line = passage.line + passage.text.slice(0, start).split("\n").length - 1;
  return { file: passage.file, line, text: passage.text.slice(start, end) };
}

export function parseMarkdown(body: Stretch): RootContent[] {
  // After a no-break space, as word processors write it, Markdown would take a heading or a list's item for prose.
  const text = body.text.replace(/^[ \u00a0]*(?:(?:#{1,6}|[-*+]|\d+[.)])[ \u00a0]+)?/gm, (start) =>
    start.replaceAll("\u00a0", " "),
  );
  return fromMarkdown(text).children;
}

export function sectionsOf(body: Stretch): Section[] {
  const sections: Section[] = [];
  for (const node of /^ {0,3}(##|-{2,}\s*$)/m.test(body.text) ? parseMarkdown(body) : []) {
    const last = sections.at(-1);
    if (node.type !== "heading" || node.depth !== 2) {
      last?.nodes.push(node);
      continue;
    }
    const start = node.position?.start.offset ?? 0;
    if (last) last.end = start;
    sections.push({
      title: plainText(node).trim(),
      at: placeOf(body, node),
      nodes: [],
      start,
      end: body.text.length,
    });
  }
  return sections;
}

export function placeOf(body: Stretch, node: Nodes): At {
  return { file: body.file, line: body.line + (node.position?.start.line ?? 1) - 1 };
}

export function plainText(node: Nodes): string {
  if ("value" in node) return node.value;
  return "children" in node ? node.children.map(plainText).join("") : " ";
}

/** Each node, in the order of the text. */
export function* walk(nodes: Nodes[]): Generator<Nodes> {
  for (const node of nodes) {
    yield node;
    if ("children" in node) yield* walk(node.children);
  }
}
