// CLAUDE.md and its kin, what they import, and .claude/rules.
import { posix } from "node:path";
import type { Nodes } from "mdast";
import type { PathRule, Rules } from "../harness.ts";
import { type Loader, listPart, readFile } from "../loader.ts";
import { parseMarkdown, placeOf, type Stretch, walk } from "../markdown.ts";
import type { At } from "../problems.ts";
import type { Prose } from "../prose.ts";
import { joinRules, RULE_HEADING, rulesInProse } from "../rules.ts";
import { readLoose } from "./front-matter.ts";

const IMPORT = /(?<=^|\s)@([\w.~/][^\s]*?)(?=[.,;:!?)]*(\s|$))/g;
const IMPORT_DEPTH = 4;
const MOST_PATTERNS = 1000;

/** `seen` are the files that the briefing already holds, so that none is given twice. */
export async function readMemory(
  loader: Loader,
  body: Stretch,
  seen: Set<string>,
  depth = 0,
): Promise<Prose> {
  seen.add(body.file);
  const nodes = nodesOf(body, /(^|\s)@[\w.~/]|<!--/);
  const parts = [{ text: withoutComments(body, nodes).trim(), rules: rulesOf(loader, body, nodes) }];
  for (const node of nodes) {
    for (const [, path = ""] of node.type === "text" ? node.value.matchAll(IMPORT) : []) {
      const imported = await readImport(loader, path, placeOf(body, node), seen, depth);
      if (imported) parts.push(imported);
    }
  }
  return joinProse(parts);
}

/** An agent's body imports nothing. */
export function readInstructions(loader: Loader, body: Stretch): Prose {
  return { text: body.text.trim(), rules: rulesOf(loader, body, nodesOf(body)) };
}

export function joinProse(parts: Prose[]): Prose {
  return {
    text: parts.flatMap(({ text }) => text || []).join("\n\n"),
    rules: joinRules(...parts.map(({ rules }) => rules)),
  };
}

/** A rule's tags bind from the start, also where its text waits for a matching file. */
export async function readRuleFiles(
  loader: Loader,
  seen: Set<string>,
): Promise<Prose & { pathRules: PathRule[] }> {
  const parts: Prose[] = [];
  const pathRules: PathRule[] = [];
  for (const { file } of await listPart(loader, ".claude/rules")) {
    if (seen.has(file)) continue;
    const format = { limits: [], others: ["paths", "description"] };
    const { data, body } = readLoose(file, (await readFile(loader, file)) ?? "", format, loader.problems);
    const globs = [data.paths ?? []]
      .flat()
      .flatMap((written) => String(written).split(/,(?![^{]*\})/))
      .flatMap((glob) => expandBraces(glob.trim().replace(/^["']|["']$/g, "")));
    const prose = await readMemory(loader, body, globs.length > 0 ? new Set(seen) : seen);
    if (globs.length > 0) pathRules.push({ path: file, globs, text: prose.text });
    parts.push(globs.length > 0 ? { ...prose, text: "" } : prose);
  }
  return { ...joinProse(parts), pathRules };
}

async function readImport(
  loader: Loader,
  written: string,
  at: At,
  seen: Set<string>,
  depth: number,
): Promise<Prose | undefined> {
  const skip = (why: string): undefined => loader.problems.warning(at, `@${written} is not imported. ${why}`);
  const file = posix.join(posix.dirname(at.file), written.replace(/#.*/, ""));
  if (/^[~/]/.test(written) || file.startsWith("../"))
    return skip("Pitwall reads only the project's own files.");
  if (seen.has(file)) return undefined;
  if (depth >= IMPORT_DEPTH) return skip(`Imports go at most ${IMPORT_DEPTH} deep.`);
  const text = await loader.source.read(file);
  // A person or a package is named with an @ too.
  if (!text) return /\.(md|txt|json)$|^\./.test(written) ? skip(`There is no file ${file}.`) : undefined;
  if (!text.ok) return skip(text.problem);
  const prose = await readMemory(loader, { file, line: 1, text: text.value }, seen, depth + 1);
  return { ...prose, text: `@${file}:\n${prose.text}` };
}

/** A folder may have a hundred agents, and parsing Markdown is slow, so it is done only where it can find something. */
function nodesOf(body: Stretch, alsoFor?: RegExp): Nodes[] {
  const mayHoldRules =
    /`\s*((deny|ask|avoid|flag)\b|judge\s*`)/i.test(body.text) ||
    RULE_HEADING.test(body.text.match(/^#.*/gm)?.join() ?? "");
  return mayHoldRules || alsoFor?.test(body.text) ? [...walk(parseMarkdown(body))] : [];
}

/** What looks like a faulty tag may be plain code, in a file that was not written for Pitwall. */
function rulesOf({ problems }: Loader, body: Stretch, nodes: Nodes[]): Rules {
  return rulesInProse(body, nodes, problems.asWarnings());
}

function withoutComments({ text }: Stretch, nodes: Nodes[]): string {
  const isComment = (node: Nodes): boolean =>
    node.type === "html" && /^<!--((?!-->).)*-->\s*$/s.test(node.value);
  return nodes
    .filter(isComment)
    .reduceRight(
      (rest, { position }) => rest.slice(0, position?.start.offset) + rest.slice(position?.end.offset),
      text,
    );
}

function expandBraces(glob: string): string[] {
  const globs = glob ? [glob] : [];
  const done: string[] = [];
  for (const each of globs) {
    const [group, choices = ""] = /\{([^{}]*)\}/.exec(each) ?? [];
    if (!group || globs.length > MOST_PATTERNS) done.push(each);
    else globs.push(...choices.split(",").map((choice) => each.replace(group, () => choice)));
  }
  return done;
}
