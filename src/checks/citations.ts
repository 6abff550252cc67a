// `quotes: <folder>`: each citation, written ["the words"](study.pdf), stands in its source.
// The source query-2 is the result of the run's second `Sql` call.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { citedName, LOOSE_LINK, quotedIn } from "../documents/citation.ts";
import { type Attempt, failure, plainDocument, type Quote, quoteAt, success } from "../documents/document.ts";
import { quoteFinder } from "../documents/find-quote.ts";
import { tooLarge } from "../documents/limits.ts";
import { readDocument } from "../documents/read-document.ts";
import type { QuotesCheck } from "../harness/checks.ts";
import { mayRead } from "../policy/decide.ts";
import type { Policy } from "../policy/policy.ts";
import { placeInWorkspace, within } from "../policy/workspace.ts";
import { hashOf } from "../store/ids.ts";

const FORM = 'Write each citation as ["the exact words"](file).';
const HAS_WORDS = /[\p{L}\p{N}]/u;

type Span = { start: number; end: number };

/** What the check records of a source, so that a person can later be led to each cited passage. */
export interface CitedSource {
  name: string;
  /** The hash of the file's bytes, or of `table`. */
  hash: string;
  /** The file's path in the workspace. A file that holds one of the harness's secrets has none, so it is never shown. */
  path?: string;
  /** The result of a query. */
  table?: string;
  passages: { quote: string; passage: Quote }[];
}

interface Finder {
  source: CitedSource;
  find(quote: string): Attempt<Quote>;
}

interface Reach {
  policy: Policy;
  redact(text: string): string;
}

/** Throws if the folder is not there, since then nothing was checked. */
export async function checkCitations(
  text: string,
  { folder, unless, each }: QuotesCheck,
  queries: (string | null)[],
  reach: Reach,
): Promise<{ problems: string[]; cited: CitedSource[] }> {
  const root = placeInWorkspace(reach.policy.workspace, folder);
  if (!root.ok || !statSync(root.absolute, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`${folder} is not a folder of the workspace.`);
  const finders = new Map<string, Attempt<Finder>>();
  const problems: string[] = [];
  const links: Span[] = [];
  for (const { 0: link, 1: words = "", 2: target = "", index } of text.matchAll(LOOSE_LINK)) {
    const quote = quotedIn(words);
    // Any other link to a document would look like a citation to a reader, without having been checked.
    if (quote === undefined && /^(https?:|mailto:|#)/.test(target)) continue;
    links.push({ start: index, end: index + link.length });
    const query = /^query-(\d+)$/.exec(target)?.[1];
    const finder =
      finders.get(target) ??
      (query
        ? rowFinder(target, queries[Number(query) - 1])
        : await finderOf(citedName(target), folder, root.absolute, reach));
    finders.set(target, finder);
    const found = quote === undefined ? failure(FORM) : finder.ok ? cite(finder.value, quote) : finder;
    if (!found.ok)
      problems.push(`The citation [${words.slice(0, 200)}](${target}) is refused. ${found.problem}`);
  }
  if (each && HAS_WORDS.test(text)) {
    for (const line of uncitedLines(text, links))
      if (!unless?.test(line)) problems.push(`This claim has no citation: "${line.slice(0, 200)}" ${FORM}`);
  } else if (links.length === 0 && !unless?.test(text)) problems.push(`The answer cites no source. ${FORM}`);
  return {
    problems,
    cited: [...finders.values()].flatMap((finder) => (finder.ok ? finder.value.source : [])),
  };
}

function cite({ source, find }: Finder, quote: string): Attempt<Quote> {
  const found = find(quote);
  if (found.ok) source.passages.push({ quote, passage: found.value });
  return found;
}

function uncitedLines(text: string, cited: Span[]): string[] {
  return [...text.matchAll(/.+/g)].flatMap(({ 0: line, index }) =>
    HAS_WORDS.test(line) && !cited.some(({ start, end }) => start < index + line.length && index < end)
      ? line.trim()
      : [],
  );
}

/** A row is cited whole, since a few of its cells could stand in another row. */
function rowFinder(name: string, table: string | null | undefined): Attempt<Finder> {
  if (!table) return failure("This run has no such query, or it failed.");
  const cellsOf = (row: string): string =>
    row
      .trim()
      .replace(/^\|\s*|\s*\|$/g, "")
      .replace(/\s*\|\s*/g, "|");
  const rows = [...table.split("\n").entries()].filter(([, line]) => line.startsWith("|")).slice(2);
  return success({
    source: { name, hash: hashOf(table), table, passages: [] },
    find(quote) {
      const row = rows.find(([, line]) => cellsOf(line) === cellsOf(quote));
      return row
        ? success(quoteAt(plainDocument(table), row[0] + 1, row[1]))
        : failure("The query's result has no such row. Copy one whole row.");
    },
  });
}

async function finderOf(
  name: string,
  folder: string,
  root: string,
  { policy, redact }: Reach,
): Promise<Attempt<Finder>> {
  for (const path of [join(folder, name), name]) {
    const placed = placeInWorkspace(policy.workspace, path);
    if (!placed.ok || within(root, placed.absolute) === undefined) continue;
    const stats = statSync(placed.absolute, { throwIfNoEntry: false });
    // A refusal names the nearest passage, which would give away a denied file.
    if (!stats?.isFile() || !mayRead(policy, join(policy.workspace, placed.relative))) continue;
    const problem = tooLarge(stats.size);
    if (problem) return failure(problem);
    const bytes = readFileSync(placed.absolute);
    const document = await readDocument(name, bytes);
    if (!document.ok) return document;
    const hasSecret = redact(document.value.text) !== document.value.text;
    return success({
      source: { name, hash: hashOf(bytes), path: hasSecret ? undefined : placed.relative, passages: [] },
      find: quoteFinder(document.value),
    });
  }
  return failure(`There is no such source in ${folder}.`);
}
