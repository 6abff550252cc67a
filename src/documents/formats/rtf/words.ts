// The control words of RTF that only stand for a character, or set how text looks.
import { type Layout, LINE_BREAK, type Look, PAGE_BREAK } from "../docx/compose.ts";
import type { Element } from "../xml.ts";

export const CHARACTERS: Map<string, string | Element> = new Map(
  Object.entries({
    "\\": "\\",
    "{": "{",
    "}": "}",
    "~": "\u00a0",
    _: "-",
    tab: "\t",
    emdash: "—",
    endash: "–",
    emspace: " ",
    enspace: " ",
    qmspace: " ",
    bullet: "•",
    lquote: "‘",
    rquote: "’",
    ldblquote: "“",
    rdblquote: "”",
    zwj: "\u200d",
    zwnj: "\u200c",
    pmartabql: "\t",
    pmartabqc: "\t",
    pmartabqr: "\t",
    line: LINE_BREAK,
    column: LINE_BREAK,
    page: PAGE_BREAK,
  }),
);

/** Groups that are not on the page, or that repeat for older programs what another group says. */
export const UNSHOWN: Set<string> = new Set(
  `info stylesheet listtable listoverridetable revtbl filetbl nonshppict shprslt nonesttables pn xe tc txe rxe ftnsep
  ftnsepc ftncn aftnsep aftnsepc aftncn mmathPict`.split(/\s+/),
);

/** Groups that are marked `\*`, as ones that a reader may pass over, and whose content counts like any other. */
export const SHOWN: Set<string> = new Set(["shpinst", "shppict", "nesttableprops"]);

/** What a word changes in the look of text. `colour` is the entry of the colour table that `value` names. */
export function lookChange(word: string, value: number, colour: string | undefined): Look | undefined {
  switch (word) {
    case "v":
      return { isHidden: value !== 0 };
    case "strike":
    case "striked":
      return { isStruck: value !== 0 };
    case "deleted":
      return { isDeleted: value !== 0 };
    case "mvf":
      return { isDeleted: true };
    case "super":
      return { isRaised: value !== 0 };
    case "sub":
    case "nosupersub":
      return { isRaised: false };
    case "fs":
      return { points: value / 2 || undefined };
    case "charscalex":
      return { width: value || undefined };
    case "cf":
      return { colour };
    case "cb":
    case "chcbpat":
      return { fill: colour };
    case "highlight":
      return { highlight: value ? colour : undefined };
    default:
      return undefined;
  }
}

/** `depth` is the number of tables that the paragraph is in. */
export type Placing = Layout & { depth: number };

export function placingChange(
  word: string,
  value: number,
  colour: string | undefined,
  { depth }: Placing,
): Partial<Placing> | undefined {
  switch (word) {
    case "intbl":
      return { depth: depth || 1 };
    case "itap":
      return { depth: value };
    case "cbpat":
      return { fill: colour };
    case "pagebb":
      return { startsPage: value !== 0 };
    default:
      return undefined;
  }
}
