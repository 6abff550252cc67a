// Restates the content of an OpenDocument text in the elements that `compose` takes.
import {
  COMMENT,
  cell,
  drawing,
  EMBEDDED,
  LINE_BREAK,
  type Look,
  link,
  noteMark,
  PAGE_BREAK,
  paragraph,
  run,
  SEEN_BREAK,
} from "../docx/compose.ts";
import { pointsOf } from "../docx/drawings.ts";
import { checkBox } from "../notation.ts";
import { child, childrenOf, type Element, element } from "../xml.ts";
import { type List, nextLabel } from "./lists.ts";
import { fillOf, type Styles } from "./styles.ts";

/** What an element takes from those around it. */
interface Around {
  look: Look;
  /** Text counts only inside a paragraph. */
  isInParagraph?: boolean;
  list?: List & { depth: number };
  /** The label of a list's item, until the item's first paragraph takes it. */
  item?: { label?: string };
  /** The colour of the table or the row. */
  cellFill?: string;
}

/** What the parts of one file share. */
export interface Reading {
  notes: Element[][];
  /** The page styles that the body names, in order. "" is the usual one. */
  pageStyles: Set<string>;
}

/** Descriptions for screen readers, settings, and what is stored beside the text, such as a list's last numbers. */
const UNSHOWN = /^(desc|number|ruby-text|binary-data|script|note-citation|.*-decls|.*-source)$/;
const SHAPES = new Set([
  "frame",
  "custom-shape",
  "rect",
  "ellipse",
  "circle",
  "polygon",
  "path",
  "g",
  "caption",
]);
const MARKS = new Map<string, string | Element>([
  ["tab", "\t"],
  ["line-break", LINE_BREAK],
  ["soft-page-break", SEEN_BREAK],
  ["annotation", COMMENT],
  ["object", EMBEDDED],
  ["object-ole", EMBEDDED],
  ["control", EMBEDDED],
]);
/** A Word table has at most this many columns. */
const MOST_REPEATS = 63;

export function blocksOf(root: Element, styles: Styles, { notes, pageStyles }: Reading): Element[] {
  const outline: List = { style: styles.get("outline-style"), numbers: [] };
  /** The numbers of earlier lists, by id and by style, for a list that continues one. */
  const counted = new Map<string | Element | undefined, number[]>();
  const deletions = new Set<string | undefined>();
  let [isDeleted, isFirst] = [false, true];

  function inside(parent: Element, around: Around): Element[] {
    let from = 0;
    const textUpTo = (to: number): Element[] => {
      const text = around.isInParagraph ? parent.text.slice(from, to).replace(/[ \t\n]+/g, " ") : "";
      from = to;
      return text ? [run({ ...around.look, isDeleted }, text)] : [];
    };
    return [
      ...parent.children.flatMap((each) => [...textUpTo(each.at), ...restate(each, around)]),
      ...textUpTo(Infinity),
    ];
  }

  function restate(node: Element, around: Around): Element[] {
    const { name, attributes } = node;
    const { look } = around;
    const style = attributes["style-name"];
    const mark = MARKS.get(name);
    if (mark) return [run({ ...look, isDeleted }, mark)];
    if (UNSHOWN.test(name)) return [];
    if (SHAPES.has(name)) return [shapeOf(node, around)];
    switch (name) {
      case "p":
      case "h":
        return paragraphOf(node, around);
      case "span":
        return inside(node, { ...around, look: styles.look("text", style, look) });
      case "s":
        return [run({ ...look, isDeleted }, " ".repeat(repeats(attributes.c)))];
      case "a":
        return [link(attributes.href, inside(node, around))];
      case "note":
        return [
          run(
            { ...look, isDeleted },
            noteMark(notes.push(inside(node, { look: { isHidden: look.isHidden || look.isStruck } })) - 1),
          ),
        ];
      case "section":
      case "hidden-text": {
        const isHidden = look.isHidden || attributes.display === "none" || attributes["is-hidden"] === "true";
        const fill = fillOf(styles.properties("section", style)) ?? look.fill;
        return inside(node, { ...around, look: { ...look, isHidden, fill } });
      }
      case "list":
        return inside(node, { ...around, list: listOf(node, around) });
      case "list-item": {
        // An item that only holds a deeper list has no number.
        const isCounted = around.list && node.children.some((each) => each.name === "p" || each.name === "h");
        const label =
          around.list && isCounted
            ? nextLabel(around.list, around.list.depth, attributes["start-value"])
            : "";
        return inside(node, { ...around, item: { label } });
      }
      case "table":
      case "table-row": {
        const own = styles.properties(name, style);
        const before = name === "table" && startsPage(own) ? [PAGE_BREAK] : [];
        const content = inside(node, { look, cellFill: fillOf(own) ?? around.cellFill });
        return [...before, element(name === "table" ? "tbl" : "tr", {}, content)];
      }
      case "table-cell":
      case "covered-table-cell": {
        const fill = fillOf(styles.properties("table-cell", style)) ?? around.cellFill;
        return [
          cell(
            name === "table-cell" ? inside(node, { look }) : [],
            fill,
            repeats(attributes["number-columns-repeated"]),
          ),
        ];
      }
      case "tracked-changes":
        for (const region of node.children)
          if (child(region, "deletion")) deletions.add(region.attributes.id);
        return [];
      case "change-start":
      case "change-end":
        if (deletions.has(attributes["change-id"])) isDeleted = name === "change-start";
        return [];
      case "fieldmark":
        return [run(look, formText(node))];
      default:
        return inside(node, around);
    }
  }

  /** A paragraph or a table starts a page if it says so, or if it names a page style. */
  function startsPage(own: Element["attributes"]): boolean {
    const [pageStyle, wasFirst] = [own["master-page-name"], isFirst];
    if (pageStyle || isFirst) pageStyles.add(pageStyle ?? "");
    isFirst = false;
    return !wasFirst && (!!pageStyle || own["break-before"] === "page");
  }

  function paragraphOf(node: Element, around: Around): Element[] {
    const {
      "style-name": style,
      "outline-level": level = "1",
      "is-list-header": isUnnumbered,
    } = node.attributes;
    const own = styles.properties("paragraph", style);
    const isChapter =
      node.name === "h" && !around.list && outline.style && !isUnnumbered && own["list-style-name"] !== "";
    const label = isChapter ? nextLabel(outline, Number(level) - 1) : around.item?.label;
    if (around.item) around.item.label = undefined;
    const isHidden =
      around.look.isHidden || child(node, "hidden-paragraph")?.attributes["is-hidden"] === "true";
    const layout = { label, fill: fillOf(own), startsPage: startsPage(own) };
    const look = styles.look("paragraph", style, {
      ...around.look,
      isHidden,
      fill: layout.fill ? undefined : around.look.fill,
    });
    const runs = inside(node, { look, isInParagraph: true });
    return [
      paragraph(runs, { ...layout, runsOn: isDeleted }),
      ...(own["break-after"] === "page" ? [PAGE_BREAK] : []),
    ];
  }

  function listOf({ attributes }: Element, { list }: Around): Around["list"] {
    const style = styles.get("list-style", attributes["style-name"]) ?? list?.style;
    if (list) return { ...list, style, depth: list.depth + 1 };
    const earlier = attributes["continue-list"] ?? (attributes["continue-numbering"] === "true" ? style : "");
    const numbers = counted.get(earlier) ?? [];
    counted.set(attributes.id, numbers).set(style, numbers);
    return { style, numbers, depth: 0 };
  }

  function shapeOf(node: Element, { look }: Around): Element {
    const { attributes } = node;
    const fill = fillOf(styles.properties("graphic", attributes["style-name"]));
    const content = node.children.filter(({ name }) => name !== "title");
    const drawn = drawing({
      points: pointsOf(attributes.height ?? child(node, "text-box")?.attributes["min-height"]),
      isPicture: !!child(node, "image"),
      isFilled: node.name === "g" || (!!fill && fill !== "ffffff"),
      floats: attributes["anchor-type"] !== "as-char",
      blocks: content.flatMap((each) => restate(each, { look: {} })),
    });
    return run({ isHidden: look.isHidden || attributes.display === "none", isDeleted }, drawn);
  }

  return inside(root, { look: {} });
}

function repeats(count: string | undefined): number {
  return Math.min(Math.max(Math.floor(Number(count)) || 1, 1), MOST_REPEATS);
}

/** A tick box or a drop-down list of a form that came from Word. */
function formText(field: Element): string {
  const values = (name: string) =>
    childrenOf(field, "param").flatMap(({ attributes }) =>
      attributes.name === name ? [attributes.value] : [],
    );
  if (field.attributes.type?.endsWith("FORMCHECKBOX"))
    return checkBox(values("Checkbox_Checked")[0] === "true");
  return values("Dropdown_ListEntry")[Number(values("Dropdown_Selected")[0] ?? 0)] ?? "";
}
