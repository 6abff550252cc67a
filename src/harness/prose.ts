// The body of a briefing or an agent: its imports, and the rules among its list items.
import type { Rules } from "./harness.ts";
import { type Loader, readNamed } from "./loader.ts";
import { parseMarkdown, placeOf, type Stretch, walk } from "./markdown.ts";
import { joinRules, RULE_HEADING, rulesInProse } from "./rules.ts";

export interface Prose {
  text: string;
  rules: Rules;
}

/** A path has a slash or a known ending, so that an @name is left alone. */
const IMPORT = /(?<=^|\s)@([\w.-]*\/[^\s]*\w\.\w+|[\w.-]+\.(?:md|txt))(?![\w/])/g;
const IMPORT_DEPTH = 4;

export async function readProse(loader: Loader, body: Stretch, importers: string[] = []): Promise<Prose> {
  // Parsing Markdown is a good part of start-up, and most prose holds neither a rule nor an import.
  const nodes =
    /[@`]/.test(body.text) || RULE_HEADING.test(body.text.match(/^#.*|.*\n[=-]+$/gm)?.join() ?? "")
      ? [...walk(parseMarkdown(body))]
      : [];
  const parts = [body.text.trim()];
  let rules = rulesInProse(body, nodes, loader.problems);
  const chain = [...importers, body.file];
  for (const node of nodes) {
    if (node.type !== "text") continue;
    for (const [, path = ""] of node.value.matchAll(IMPORT)) {
      const at = placeOf(body, node);
      const file = await readNamed(loader, path, at);
      if (!file || chain.includes(file.path)) continue;
      if (chain.length > IMPORT_DEPTH) {
        loader.problems.error(
          at,
          `Imports go at most ${IMPORT_DEPTH} deep. Import ${path} from a file higher up.`,
        );
        continue;
      }
      const imported = await readProse(loader, { file: file.path, line: 1, text: file.text }, chain);
      parts.push(`@${file.path}:\n${imported.text}`);
      rules = joinRules(rules, imported.rules);
    }
  }
  return { text: parts.join("\n\n"), rules };
}
