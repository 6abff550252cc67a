// The passages that are marked for the optimiser, and the proof that a rewriting changed prose alone.
import { type Attempt, failure, success } from "../documents/document.ts";
import type { StagedCase } from "../evals/cases.ts";
import type { Change } from "../harness/changed-source.ts";
import type { LoadedHarness } from "../harness/harness.ts";
import {
  parseMarkdown,
  type Stretch,
  slice,
  splitFrontMatter,
  TUNE_MARK,
  walk,
} from "../harness/markdown.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { Problems } from "../harness/problems.ts";
import { castOf } from "../rehearsal/with-rehearser.ts";

export const FEWEST_CASES = 4;

/** A tunable passage is the text between two marks, without the space at its ends. */
export interface Tunable extends Stretch {
  start: number;
  end: number;
}

/** Returns the marked passages of these files. Marks in a case are ignored. */
export function tunablesIn(files: Record<string, string>): Attempt<Tunable[]> {
  const found: Tunable[] = [];
  for (const [file, text] of Object.entries(files)) {
    const marks = /^(?!evals\/).*\.md$/i.test(file) ? [...text.matchAll(TUNE_MARK)] : [];
    const whole = { file, line: 1, text };
    const settings = marks.length > 0 ? settingsIn(whole) : [];
    for (let at = 0; at < marks.length; at += 2) {
      const [open, close] = [marks[at] as RegExpExecArray, marks[at + 1]];
      const refuse = (why: string) => failure(`${file}:${slice(whole, open.index).line}: ${why}`);
      if (open[1] || !close?.[1])
        return refuse("Each <!-- tune --> needs a <!-- /tune --> before the next one.");
      if (settings.some(([start, end]) => start < close.index && open.index < end))
        return refuse("Settings cannot be tuned. Mark only prose, outside front matter and yaml blocks.");
      const inner = text.slice(open.index + open[0].length, close.index);
      const start = close.index - (inner.trimStart() || inner.slice(1)).length;
      const end = start + inner.trim().length;
      found.push({ ...slice(whole, start, end), start, end });
    }
  }
  return success(found);
}

/** The offsets of the front matter, and of each yaml block. */
function settingsIn({ file, text }: Stretch): [number, number][] {
  const { body } = splitFrontMatter(file, text, new Problems());
  const top = text.length - body.text.length;
  // A mark is HTML, which would hide a block right below it.
  const blanked = body.text.replace(TUNE_MARK, (mark) => "x".repeat(mark.length));
  const blocks = [...walk(parseMarkdown({ ...body, text: blanked }))].flatMap((node): [number, number][] =>
    node.type === "code" && /^ya?ml$/i.test(node.lang ?? "")
      ? [[top + (node.position?.start.offset ?? 0), top + (node.position?.end.offset ?? 0)]]
      : [],
  );
  return [[0, top], ...blocks];
}

/** `texts` has one for each passage. */
export function rewritten(files: Record<string, string>, passages: Tunable[], texts: string[]): Change[] {
  const changed = new Map<string, string>();
  for (const [at, { file, start, end }] of [...passages.entries()].reverse()) {
    const text = changed.get(file) ?? files[file] ?? "";
    changed.set(file, text.slice(0, start) + texts[at] + text.slice(end));
  }
  return [...changed].filter(([path, text]) => text !== files[path]).map(([path, text]) => ({ path, text }));
}

/** An import could bring in a case, and a mark could open more text to the next rewriting. */
export function reachesOut(text: string, before: string): boolean {
  const imports = (own: string): string => (own.match(/(?<=^|\s)@[\w.~/-]*[./]\w+/g) ?? []).sort().join();
  return text.search(TUNE_MARK) >= 0 || imports(text) !== imports(before);
}

const PROSE = new Set([
  "version",
  "files",
  "line",
  "briefing",
  "instructions",
  "introduction",
  "context",
  "knowledge",
]);

/** Returns all of a harness but its prose, as one text. That includes advisory rules, and the numbers of a rubric's levels. */
export function skeletonOf(harness: LoadedHarness): string {
  return JSON.stringify(harness, function (this: object, key, value: unknown) {
    const describesCriterion = (key === "text" || key === "wording") && "levels" in this;
    if (PROSE.has(key) || describesCriterion) return undefined;
    return value instanceof Map ? [...value] : value instanceof RegExp ? `${value}` : value;
  });
}

/** Leaves out the passages of other jobs and of uninvolved agents, since these cases cannot test a change there. */
export function passagesFor(harness: LoadedHarness, cases: StagedCase[]): Tunable[] {
  if (cases.length < FEWEST_CASES)
    throw new PitwallError(
      `It needs ${FEWEST_CASES} cases or more, half of them to choose on, and there are ${cases.length}. Add some.`,
    );
  const cast = new Set(cases.flatMap(({ scene }) => castOf(harness, scene)));
  const job = cases[0]?.job?.name;
  const idle = [
    ...[...harness.agents.values()].flatMap((agent) => (cast.has(agent) ? [] : agent.at.file)),
    ...[...harness.jobs.keys()].flatMap((name) =>
      name === job ? [] : [`jobs/${name}.md`, `knowledge/jobs/${name}.md`],
    ),
  ];
  const found = tunablesIn(
    Object.fromEntries(Object.entries(harness.files).filter(([file]) => !idle.includes(file))),
  );
  if (!found.ok) throw new PitwallError(found.problem);
  if (found.value.length > 0) return found.value;
  throw new PitwallError(
    "No text that these cases use is marked. Put <!-- tune --> and <!-- /tune --> around what may be rewritten.",
  );
}
