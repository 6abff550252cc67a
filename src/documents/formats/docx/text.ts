// The text of one WordprocessingML part, as Word shows it with all tracked changes accepted.

import { type Document, pagedDocument } from "../../document.ts";
import {
  HIDDEN_GAP,
  LEFT_OUT,
  linkText,
  PICTURE_GAP,
  rowText,
  STRUCK_GAP,
  superscript,
  tidy,
} from "../notation.ts";
import type { Relationship } from "../office-zip.ts";
import { asDrawn } from "../symbols.ts";
import { child, descendant, type Element, isOn, setting } from "../xml.ts";
import { isFilled, isLargePicture, reachOf } from "./drawings.ts";
import { addressOf, drawnFor, type Field } from "./fields.ts";
import { formulaText } from "./math.ts";
import { type Background, type Layers, lookOf, property, type Styles, shading } from "./styles.ts";

/** What the parts of one file share. */
export interface Reading {
  styles: Styles;
  nextInList(paragraph: Layers): string;
  gaps: Set<string>;
  /** The mark of each note that the text has referred to, by the reference's name and id. */
  notes: Map<string, string>;
  /** How many more paragraphs could lie on top of a shape. */
  shapeReach: number;
}

/** What an element takes from those around it. */
interface Around {
  background: Background;
  /** The properties that runs inherit from their paragraph. */
  ofRuns: Layers;
  /** Inside a run, its font. */
  font?: string;
}

const PAGE_BREAK = "\f";
/** Where Word last saw a page end, which is also just after each break that the author made. */
const SEEN_BREAK = "\v";
/** A run of a link that is a field is written as ␁words␂address␃, until the runs of the link are joined. */
const LINKED_RUNS =
  /\ufdd1([^\ufdd1-\ufdd3]*)\ufdd2([^\ufdd3]*)\ufdd3(?:\ufdd1[^\ufdd1-\ufdd3]*\ufdd2\2\ufdd3)*/g;

/** Tracked deletions, the guide above a ruby's text, and properties (whose tab stops are also called `tab`). */
const UNSEEN = new Set(["del", "moveFrom", "rt", "pPr", "rPr", "sdtPr", "tblPr", "tcPr", "trPr", "formulas"]);

const CHARACTERS = new Map([
  ["tab", "\t"],
  ["ptab", "\t"],
  ["cr", "\n"],
  ["noBreakHyphen", "-"],
  ["lastRenderedPageBreak", SEEN_BREAK],
]);

const UNREAD = new Map([
  ["chart", "A chart is not read."],
  ["relIds", "A SmartArt diagram is not read."],
  ["altChunk", "A document embedded in this one is not read."],
  ["subDoc", "A document that this one includes is not read."],
  ["OLEObject", "An embedded object is not read."],
  ["control", "An ActiveX control is not read."],
  ["contentPart", "Handwriting is not read."],
  ["commentReference", "Comments are not read."],
]);

const SYMBOL_GAP = "A symbol in a font that Pitwall does not know is not read.";
const BOX_GAP = "A tick box is left out, because the file does not say whether it is ticked.";
const MAYBE_HIDDEN_GAP =
  "Some text has the colour of the page, and is included because it may lie on a shape.";

/** Joins what `wordText` gave for each part of a file. */
export function paginate(parts: string[], gaps: Set<string>): Document {
  return { ...pagedDocument(parts.join("\n").split(PAGE_BREAK).map(tidy), [...gaps]), isUnwrapped: true };
}

/** Pages are parted by `PAGE_BREAK`. `links` are the part's relationships. */
export function wordText(root: Element, links: Map<string, Relationship>, reading: Reading): string {
  const { styles, gaps, notes } = reading;
  const fields: Field[] = [];

  const inside = (element: Element, around: Around): string =>
    element.children.map((each) => textOf(each, around)).join("");
  const addressIn = (element: Element | undefined): string | undefined =>
    links.get(element?.attributes.id ?? "")?.target;

  function textOf(element: Element, around: Around): string {
    const { name, attributes } = element;
    if (UNSEEN.has(name)) return "";
    const unread = UNREAD.get(name);
    if (unread) gaps.add(unread);
    switch (name) {
      case "t":
        return element.text
          .replace(/[\n\f\v\ufdd0-\ufdd3]/g, " ")
          .replace(/\S/g, (each) => asDrawn(each, around.font));
      case "sym":
        return symbolText(element);
      case "br":
        return attributes.type === "page" ? PAGE_BREAK : "\n";
      case "r":
        return runText(element, around);
      case "p":
        return paragraphText(element, around);
      case "tbl":
        return inside(element, { ...around, background: styles.behindTable(element) ?? around.background });
      case "tr":
        return child(element, "trPr", "del") ? "" : tableRow(element, around);
      case "hyperlink":
        return linkText(inside(element, around), addressIn(element));
      case "fldSimple": {
        const instruction = attributes.instr ?? "";
        return linkText(inside(element, around) || drawnFor({ instruction }), addressOf(instruction));
      }
      case "fldChar":
      case "instrText":
        return fieldStep(element);
      case "footnoteReference":
      case "endnoteReference": {
        const note = `${name} ${attributes.id}`;
        if (!notes.has(note)) notes.set(note, `[^${notes.size + 1}]`);
        return notes.get(note) ?? "";
      }
      case "AlternateContent":
        // The same text box is stored once for each generation of Word.
        return element.children.reduce((text, version) => text || inside(version, around), "");
      case "drawing":
      case "pict":
        return drawingText(element, around);
      case "txbxContent":
        return `\n${inside(element, around)}`;
      case "textpath":
        // WordArt, and so also a watermark.
        return attributes.string ? `\n${attributes.string}\n` : "";
      default:
        return (
          CHARACTERS.get(name) ??
          formulaText(element, (part) => textOf(part, around)) ??
          inside(element, around)
        );
    }
  }

  function symbolText({ attributes }: Element): string {
    const symbol = asDrawn(
      String.fromCharCode(Number.parseInt(attributes.char ?? "", 16) || 32),
      attributes.font,
    );
    if (!/[\p{Co}\p{Cc}]/u.test(symbol)) return symbol;
    gaps.add(SYMBOL_GAP);
    return "\ufffd";
  }

  function fieldStep(element: Element): string {
    const [field, step] = [fields.at(-1), element.attributes.fldCharType];
    if (step === "begin") fields.push({ instruction: "", form: child(element, "ffData"), isAtResult: false });
    else if (step === "end" && field) {
      fields.pop();
      // LibreOffice saves a tick box in RTF without saying whether it is ticked.
      if (!field.form && /^\s*FORMCHECKBOX/.test(field.instruction)) gaps.add(BOX_GAP);
      return drawnFor(field);
    } else if (field) {
      field.instruction += element.text;
      field.isAtResult ||= step === "separate";
    }
    return "";
  }

  function runText(run: Element, around: Around): string {
    const layers = styles.ofRun(run, around.ofRuns);
    const font = property(layers, "rFonts")?.attributes.ascii;
    const text = inside(run, { ...around, font });
    // A field inside another's instruction has a result, which is not shown.
    if (fields.at(-1)?.isAtResult === false) return "";
    // A text box has runs of its own.
    const isBox = run.children.some(({ name }) => ["drawing", "pict", "AlternateContent"].includes(name));
    if (text.trim() === "" || (isBox && !isOn(property(layers, "vanish")))) return linked(text);
    const look = lookOf(layers, around.background);
    const mayLieOnShape = look === "blends" && reading.shapeReach > 0 && around.background === styles.page;
    if (mayLieOnShape) gaps.add(MAYBE_HIDDEN_GAP);
    else if (look !== "seen") {
      gaps.add(look === "struck" ? STRUCK_GAP : HIDDEN_GAP);
      return LEFT_OUT + text.replace(/[^\f\v]/g, "");
    }
    const isRaised =
      property(layers, "vertAlign")?.attributes.val === "superscript" && !text.startsWith("[^");
    return linked(isRaised ? superscript(text) : text);
  }

  function linked(text: string): string {
    const address = text && addressOf(fields.at(-1)?.instruction ?? "");
    return address ? `\ufdd1${text}\ufdd2${address}\ufdd3` : text;
  }

  function drawingText(drawing: Element, around: Around): string {
    if (isLargePicture(drawing)) gaps.add(PICTURE_GAP);
    const { shapeReach } = reading;
    const background = isFilled(drawing) ? "varied" : around.background;
    // A text box with no colour is often laid over a shape that is stored anywhere else.
    reading.shapeReach = Infinity;
    const text = inside(drawing, { background, ofRuns: [] });
    reading.shapeReach = Math.max(shapeReach, reachOf(drawing));
    // An icon that is a link has no words but its address.
    const address = addressIn(descendant(drawing, "hlinkClick"));
    return text || (address ? ` ${address} ` : "");
  }

  function paragraphText(paragraph: Element, around: Around): string {
    const { own, ofRuns } = styles.ofParagraph(paragraph);
    const background = shading(property(own, "shd")) ?? around.background;
    const text = inside(paragraph, { background, ofRuns })
      .replace(LINKED_RUNS, (runs, _first, address: string) =>
        linkText(runs.replace(/\ufdd1|\ufdd2[^\ufdd3]*\ufdd3/g, ""), address),
      )
      .replace(/\ufdd1|\ufdd2[^\ufdd3]*\ufdd3/g, "")
      .replace(/^(\v?)\t+/, "$1");
    reading.shapeReach--;
    // The mark that ends a paragraph can be deleted too, and the next paragraph then continues this one.
    const mark = child(paragraph, "pPr", "rPr");
    if (child(mark, "del") || child(mark, "moveFrom")) return text;
    const label = reading.nextInList(own);
    const hasWords = /[^\s\ufdd0]/.test(text);
    const before = isOn(property(own, "pageBreakBefore")) ? PAGE_BREAK : "";
    const after = pageEnds.has(paragraph) ? PAGE_BREAK : "";
    return `${before}${hasWords ? text.replace(/^[\f\v]*/, (breaks) => breaks + label) : text}\n${after}`;
  }

  function tableRow(row: Element, around: Around): string {
    const cellsIn = (parent: Element): string[] =>
      parent.children.flatMap((cell) => {
        // A content control can wrap cells.
        if (cell.name !== "tc") return UNSEEN.has(cell.name) ? [] : cellsIn(cell);
        const background = shading(child(cell, "tcPr", "shd")) ?? around.background;
        const text = inside(cell, { ...around, background })
          .replace(/^\n+/, "")
          .trimEnd();
        return [text, ...emptyCells(Number(setting(cell, "tcPr", "gridSpan")) - 1)];
      });
    const cells = [...emptyCells(Number(setting(row, "trPr", "gridBefore"))), ...cellsIn(row)];
    // Word notes the same page end in each cell that it runs through.
    const breaks = cells.reduce((most, text) => Math.max(most, text.split(SEEN_BREAK).length - 1), 0);
    let seen = 0;
    return `${rowText(cells).replaceAll(SEEN_BREAK, (mark) => (++seen <= breaks ? mark : ""))}\n`;
  }

  const pageEnds = lastParagraphsOfPages(child(root, "body"));
  return textOf(root, { background: styles.page, ofRuns: [] }).replace(/\f\s*\v|\v\s*\f|\v/g, PAGE_BREAK);
}

/** They keep the cells that follow under their own headings. A Word table has at most 63 columns. */
function emptyCells(count: number): string[] {
  return Array.from({ length: Math.min(count, 63) }, () => "");
}

/** The paragraphs after which a section starts on a new page. A section's properties stand at its end. */
function lastParagraphsOfPages(body: Element | undefined): Set<Element> {
  const sectionOf = (block: Element) => (block.name === "sectPr" ? block : child(block, "pPr", "sectPr"));
  const ends = body?.children.filter(sectionOf) ?? [];
  return new Set(
    ends.filter((_, index) => {
      const next = ends[index + 1];
      return !["continuous", "nextColumn"].includes(setting(next && sectionOf(next), "type") ?? "");
    }),
  );
}
