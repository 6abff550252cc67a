import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  parseDocument,
  visit,
} from "yaml";
import type { At, Problems } from "./problems.ts";

export interface Yaml {
  data: unknown;
  /** The line of the key or entry at this path, or of the nearest one above it. */
  at(...path: PropertyKey[]): At;
}

const UNQUOTED_TEMPLATE =
  'YAML reads an unquoted {{ as the start of a map. Put the value in quotes: "{{ … }}".';

/** `start` is the place of the text's first line. Undefined if it cannot be read. */
export function parseYaml(written: string, start: At, problems: Problems): Yaml | undefined {
  const text = withPlainSpaces(written);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, logLevel: "error" });
  const lineAt = (offset: number): number =>
    lineCounter.linePos(Math.min(offset, text.trimEnd().length)).line;
  const place = (offset: number): At => ({ file: start.file, line: start.line + lineAt(offset) - 1 });

  // One slip often makes several errors on its line.
  const faults = new Map<number, [number, string]>();
  const fault = (offset: number, message: string): void => {
    if (!faults.has(lineAt(offset))) faults.set(lineAt(offset), [offset, message]);
  };
  // What follows the first error is mostly its echo.
  for (const error of [...document.errors.slice(0, 1), ...document.warnings]) {
    fault(error.pos[0], explain(error.message, text.split("\n")[lineAt(error.pos[0]) - 1] ?? ""));
  }
  findTraps(document, text, fault);
  for (const [offset, message] of faults.values()) problems.error(place(offset), message);
  if (faults.size > 0) return undefined;

  try {
    return { data: document.toJS() ?? {}, at: (...path) => place(offsetOf(document, path)) };
  } catch (error) {
    const remedy = "If a value starts with * or &, put it in quotes.";
    return problems.error(start, `This YAML cannot be read: ${(error as Error).message}. ${remedy}`);
  }
}

/**
 * Word processors and web pages put no-break spaces where YAML needs plain ones: at the ends of a line, and beside its
 * punctuation. Those inside quotes or between words stay.
 */
export function withPlainSpaces(text: string): string {
  return text.replace(/(?<![\p{L}\p{N}])(?:"[^"\n]*"|'[^'\n]*')|[ \u00a0\u202f]+/gu, (found, at: number) => {
    const isSyntax =
      /^[\n:,{[-]?$/.test(text.charAt(at - 1)) || /^[\n#}\]]?$/.test(text.charAt(at + found.length));
    return isSyntax && found.trim() === "" ? " ".repeat(found.length) : found;
  });
}

/** Where each key of a YAML or JSON text stands, as far as can be told. It is parsed only if that is asked. */
export function placesIn({ text, file, line }: At & { text: string }): Yaml["at"] {
  let document: Document | undefined;
  return (...path) => {
    document ??= parseDocument(text, { logLevel: "silent" });
    return { file, line: line + text.slice(0, offsetOf(document, path)).split("\n").length - 1 };
  };
}

function explain(message: string, line: string): string {
  const unquoted = line.replace(/"[^"]*"|'[^']*'/g, "");
  if (unquoted.includes("{{")) return UNQUOTED_TEMPLATE;
  if (/[{[].*\$\{/.test(unquoted))
    return "Inside { } or [ ], a value that holds a variable must be in quotes.";
  if (/:\s+[*@]/.test(unquoted)) return "A value that starts with * or @ must be in quotes.";
  if (/^ *\t/.test(line)) return "YAML cannot be indented with tabs. Use spaces.";
  if (/unique/.test(message)) return "This key stands twice. Keep one.";
  if (/compact mappings/.test(message)) {
    return 'This value holds ": ", or the next line is indented wrongly. Put the value in quotes, or line up the keys.';
  }
  return `This is not valid YAML: ${message}. Check the line's quotes, brackets and indentation.`;
}

/** What is valid YAML, and not what its author meant. */
function findTraps(document: Document, text: string, fault: (offset: number, message: string) => void): void {
  visit(document, {
    Scalar(_key, { type, value, range }) {
      if (type !== "PLAIN" || typeof value !== "string" || !range) return;
      if (/^[“‘„]\S+[”’“]$|^[“‘„][^”’]*\{\{/.test(value))
        fault(
          range[0],
          `YAML knows no curly quotes, so they would be part of the value. Write "${value.slice(1, -1)}".`,
        );
      // A comment has a space after its #, and "the #1 seller" has none.
      const cut = /^ (#[^\s#].*)/.exec(text.slice(range[1], range[1] + 200))?.[1];
      if (cut && value.includes(" "))
        fault(range[0], `YAML drops "${cut}" as a comment. Put the whole value in quotes.`);
    },
    Map(_key, map) {
      if (!map.flow || !map.range) return;
      if (text.startsWith("{{", map.range[0])) return fault(map.range[0], UNQUOTED_TEMPLATE);
      for (const { key, value } of map.items) {
        if (value !== null || !isScalar(key) || !key.range) continue;
        fault(
          key.range[0],
          `"${key.value}" is read as a key of its own. Inside { } a comma ends a value, and a key needs ": " after it. ` +
            "Put a sentence that holds a comma in quotes.",
        );
      }
    },
  });
}

function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const part of path) {
    if (!isCollection(node)) break;
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(part)) : undefined;
    node = isMap(node) ? pair?.value : node.items[Number(part)];
    const marker = pair?.key ?? node;
    if (isNode(marker) && marker.range) offset = marker.range[0];
  }
  return offset;
}
