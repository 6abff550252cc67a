// RTF is made of groups in braces. A group's first word can send its text somewhere other than the body: to a header,
// a note, a text box, or one of the file's tables of fonts and colours.
import { COMMENT, drawing, EMBEDDED, type Look, noteMark, type Parts, type Shape } from "../docx/compose.ts";
import { bulletLabel } from "../docx/lists.ts";
import { type CellLayout, hexOfBgr, Story, TWIPS_A_POINT, UNSET } from "../docx/story.ts";
import { asDrawn } from "../symbols.ts";
import type { Element } from "../xml.ts";
import { CODE_PAGES } from "./tokens.ts";
import { type Placing, SHOWN, UNSHOWN } from "./words.ts";

/** A story, with what is known so far of its current paragraph and row. */
export interface Flow {
  story: Story;
  label?: string;
  cells: CellLayout[];
  cellFill?: string;
  /** The colour of the last shape, as a number. A page's colour is stored as a shape. */
  lastFill?: string;
}

/** A group starts with a copy of its parent's state, but for `onClose`. */
export interface Group {
  flow: Flow;
  look: Look;
  placing: Placing;
  font?: number;
  /** How many characters follow each `\u`, for programs that know no Unicode. */
  standIns: number;
  isSkipped?: boolean;
  /** Takes the text in place of the story. With null, the text is data that need not be decoded. */
  onText?: ((text: string, look: Look) => void) | null;
  /** Takes the control words that are not about text. */
  onWord?: (word: string, value: number) => void;
  onClose?: () => void;
  /** The entries of the drop-down list that the group is in. */
  entries?: string[];
  /** The shape that the group is in, with its properties by name. */
  shape?: Shape & { properties: Map<string, string> };
}

/** What all the groups of a file share. */
export interface RtfFile {
  parts: Parts;
  fonts: Map<number | undefined, { name: string; codePage?: number }>;
  colours: (string | undefined)[];
  /** Which of `titlepg` and `facingp` are on. Without them, the header of a first or a left page is not shown. */
  switches: Set<string>;
}

/** Sets the group up, if `word` names a kind of group that is known. */
export function openGroup(word: string, group: Group, file: RtfFile): boolean {
  const { story } = group.flow;
  const { look, shape } = group;
  const { parts } = file;
  const margin = /^(header|footer)([lrf]?)$/.exec(word);
  if (margin) {
    const needed = { l: "facingp", f: "titlepg" }[margin[2] ?? ""];
    group.isSkipped = !!needed && !file.switches.has(needed);
    divert(group, (blocks) => parts[margin[1] === "header" ? "headers" : "footers"].push(blocks));
    return true;
  }
  switch (word) {
    case "fonttbl":
      readFonts(group, file);
      break;
    case "colortbl":
      readColours(group, file);
      break;
    case "footnote":
      divert(group, (blocks) => story.add(look, noteMark(parts.notes.push(blocks) - 1)));
      break;
    case "annotation":
    case "moMath":
      story.add({}, word === "annotation" ? COMMENT : EMBEDDED);
      group.isSkipped = true;
      break;
    case "object":
      story.add({}, EMBEDDED);
      break;
    case "field":
      story.markField("begin");
      group.onClose = () => story.markField("end", look);
      break;
    case "fldinst":
      group.onText = (text) => story.instruct(text);
      group.onClose = () => story.markField("separate");
      break;
    case "formfield":
      readForm(group);
      break;
    case "ffl":
      group.entries?.push("");
      group.onText = (text) => group.entries?.push(group.entries.pop() + text);
      break;
    case "listtext":
    case "pntext":
      readLabel(group);
      break;
    case "pict":
      readPicture(group);
      break;
    case "background":
      group.flow = { story: new Story(), cells: [] };
      group.onClose = () => {
        const colour = group.flow.lastFill;
        if (colour) parts.pageColour = hexOfBgr(Number(colour));
      };
      break;
    case "shp":
    case "shpgrp":
    case "do":
      readShape(group);
      break;
    case "sp": {
      const words: string[] = [];
      group.onWord = (each) => (each === "sn" || each === "sv") && words.push("");
      group.onText = (text) => words.push((words.pop() ?? "") + text);
      group.onClose = () => shape?.properties.set(words[0]?.trim() ?? "", words[1]?.trim() ?? "");
      break;
    }
    case "shptxt":
    case "dptxbxtext":
      divert(group, (blocks) => Object.assign(shape ?? {}, { blocks }));
      break;
    default:
      if (UNSHOWN.has(word)) group.isSkipped = true;
      else return SHOWN.has(word);
  }
  return true;
}

/** Gives the group a story of its own. */
function divert(group: Group, take: (blocks: Element[]) => void): void {
  const story = new Story();
  Object.assign(group, {
    flow: { story, cells: [] },
    placing: { depth: 0 },
    onText: undefined,
    onWord: undefined,
    shape: undefined,
  });
  group.look = { ...group.look, isRaised: false };
  if (!group.isSkipped) group.onClose = () => take(story.end(group.placing));
}

function readFonts(group: Group, { fonts }: RtfFile): void {
  let font: { name: string; codePage?: number } = { name: "" };
  group.onWord = (word, value) => {
    if (word === "f") {
      font = { name: "" };
      fonts.set(value, font);
    } else if (word === "fcharset") font.codePage = CODE_PAGES[value];
    else if (word === "cpg") font.codePage = value;
  };
  group.onText = (text) => {
    font.name = (font.name + text.replaceAll(";", "")).trimStart().slice(0, 100);
  };
}

/** Each entry ends in a semicolon. An empty one is the automatic colour. */
function readColours(group: Group, { colours }: RtfFile): void {
  let colour: number | undefined;
  group.onWord = (word, value) => {
    const channel = ["red", "green", "blue"].indexOf(word);
    if (channel >= 0) colour = (colour ?? 0) | (value << (8 * channel));
  };
  group.onText = (text) => {
    for (const _ of text.matchAll(/;/g)) {
      colours.push(colour === undefined ? undefined : hexOfBgr(colour));
      colour = undefined;
    }
  };
}

/** A list's item comes with its bullet or number written out. */
function readLabel(group: Group): void {
  let label = "";
  group.onText = (text, { font }) => {
    label += text.replace(/\S/g, (each) => asDrawn(each, font));
  };
  group.onClose = () => {
    const text = label.trim();
    // Word draws the bullet of a second level with the letter o.
    group.flow.label = /^([^\p{L}\p{N}]|o)$/u.test(text) ? bulletLabel(text, undefined) : text && `${text} `;
  };
}

function readForm(group: Group): void {
  const values = new Map<string, number>();
  const entries: string[] = [];
  group.onText = null;
  group.onWord = (word, value) => values.set(word, value);
  group.onClose = () => {
    const [type, result = UNSET] = [values.get("fftype"), values.get("ffres")];
    const chosen = result === UNSET ? (values.get("ffdefres") ?? 0) : result;
    if (type) group.flow.story.setForm({ isBox: type === 1, chosen, entries });
  };
  group.entries = entries;
}

function readPicture(group: Group): void {
  const { look, shape } = group;
  const values = new Map<string, number>();
  group.onText = null;
  group.onWord = (word, value) => values.set(word, value);
  group.onClose = () => {
    const twips = ((values.get("pichgoal") ?? 0) * (values.get("picscaley") ?? 100)) / 100;
    if (shape) shape.isPicture = true;
    else group.flow.story.add(look, drawing({ points: twips / TWIPS_A_POINT, isPicture: true }));
  };
}

function readShape(group: Group): void {
  const { look } = group;
  const values = new Map<string, number>();
  const shape: Group["shape"] = { points: 0, floats: true, properties: new Map() };
  group.shape = shape;
  group.onWord = (word, value) => values.set(word, value);
  group.onClose = () => {
    const { properties } = shape;
    shape.points = ((values.get("shpbottom") ?? 0) - (values.get("shptop") ?? 0)) / TWIPS_A_POINT;
    shape.isFilled =
      properties.get("fFilled") !== "0" && (properties.get("fillColor") ?? "16777215") !== "16777215";
    group.flow.lastFill = properties.get("fillColor");
    group.flow.story.add(properties.get("fHidden") === "1" ? { isHidden: true } : look, drawing(shape));
  };
}
