// What an audience sees of one slide. A slide is drawn over its layout, and the layout over its master.
import { cell, EMBEDDED, paragraph } from "../docx/compose.ts";
import type { Background } from "../docx/styles.ts";
import { PICTURE_GAP } from "../notation.ts";
import type { Relationship } from "../office-zip.ts";
import { child, childrenOf, descendant, type Element, element } from "../xml.ts";
import { colourIn, type Fill, fillIn, type Palette } from "./colours.ts";
import { paragraphsOf, type Setting } from "./text.ts";

export interface Sheet {
  root: Element;
  links: Map<string, Relationship>;
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Deck {
  size: Box;
  gaps: Set<string>;
  /** The layouts and masters whose own text has been read. Like a header, it is given once. */
  read: Set<Sheet>;
}

interface Shape {
  node: Element;
  /** The shape, then the placeholders of the layout and the master from which it inherits. */
  chain: Element[];
  box: Box;
  fill: Fill;
  isHidden: boolean;
  sheet: Sheet;
}

/** A picture that covers this share of a slide is more likely its content than a portrait or a logo. */
const LARGE_SHARE = 0.4;
/** With more filled shapes than this, what lies behind a text is not looked for. */
const MOST_SHAPES = 1000;

/** `sheets` are the slide, its layout and its master. The title comes first, and the rest in the stored order. */
export function slideBlocks(
  sheets: Sheet[],
  theme: Element | undefined,
  { size, gaps, read }: Deck,
): Element[] {
  const [slide, , master] = sheets;
  const roles = sheets
    .map(({ root }) => child(root, "clrMapOvr", "overrideClrMapping") ?? child(root, "clrMap"))
    .find(Boolean);
  const palette: Palette = {
    scheme: child(theme, "themeElements", "clrScheme"),
    roles: roles?.attributes ?? {},
  };
  const backdrop = sheets.map(({ root }) => child(root, "cSld", "bg")).find(Boolean);
  const page = fillIn(child(backdrop, "bgPr"), palette) ?? themeBackdrop(child(backdrop, "bgRef"), palette);

  function shapesIn(parent: Element | undefined, sheet: Sheet, group?: Shape): Shape[] {
    return (parent?.children ?? []).flatMap((node): Shape[] => {
      if (node.name === "AlternateContent") return shapesIn(node.children[0], sheet, group);
      // The placeholders of a layout or a master are not drawn.
      if (
        !/^(sp|pic|grpSp|graphicFrame|contentPart)$/.test(node.name) ||
        (sheet !== slide && placeholderOf(node))
      )
        return [];
      const chain = [node, ...sheets.slice(1).flatMap(({ root }) => modelFor(node, root) ?? [])];
      const style = child(node, "style", "fillRef");
      const fill =
        chain.map((each) => fillIn(child(each, "spPr"), palette)).find(Boolean) ??
        (Number(style?.attributes.idx) ? "varied" : "none");
      // The shapes of a group have a scale of their own, so each is taken to be as large as the group.
      const box = group?.box ?? chain.map(boxOf).find(Boolean) ?? size;
      const isOff =
        /^(1|true)$/.test(child(node.children[0], "cNvPr")?.attributes.hidden ?? "") || !overlaps(box, size);
      const shape = {
        node,
        chain,
        box,
        sheet,
        fill: node.name === "sp" ? fill : "varied",
        isHidden: !!group?.isHidden || isOff,
      };
      return node.name === "grpSp" ? shapesIn(node, sheet, shape) : [shape];
    });
  }

  const last = sheets.findIndex(({ root }) => /^(0|false)$/.test(root.attributes.showMasterSp ?? ""));
  const drawn = last < 0 ? sheets : sheets.slice(0, last + 1);
  const shapes = drawn.toReversed().flatMap((sheet) => shapesIn(child(sheet.root, "cSld", "spTree"), sheet));
  const painted: Shape[] = [];

  function behind({ box, fill }: Shape): Background {
    if (fill !== "none") return fill;
    const isOnShape =
      painted.length > MOST_SHAPES || painted.some((each) => each.fill !== page && overlaps(each.box, box));
    return isOnShape ? "varied" : page === "none" ? "ffffff" : page;
  }

  function blocksOf(shape: Shape): Element[] {
    const { node, chain, box, isHidden, sheet } = shape;
    const type = kindOf(chain.at(-1));
    const ofMaster = child(
      master?.root,
      "txStyles",
      type === "title" ? "titleStyle" : type === "body" ? "bodyStyle" : "otherStyle",
    );
    const inherited = [...chain.slice(1).map((each) => child(each, "txBody", "lstStyle")), ofMaster].flatMap(
      (each) => each ?? [],
    );
    const ink = colourIn(child(node, "style", "fontRef"), palette);
    const setting: Setting = { inherited, ink, behind: behind(shape), isHidden, palette, links: sheet.links };
    if (node.name === "sp") return [...paragraphsOf(child(node, "txBody"), setting), paragraph([])];
    const content = child(node, "graphic", "graphicData")?.children[0];
    if (content?.name === "tbl")
      return [...childrenOf(content, "tr").map((row) => rowOf(row, setting)), paragraph([])];
    if (isHidden || sheet !== slide) return [];
    if (node.name !== "pic")
      return [
        /^(chart|relIds|contentPart)$/.test((content ?? node).name)
          ? element((content ?? node).name)
          : EMBEDDED,
      ];
    if (box.width * box.height > LARGE_SHARE * size.width * size.height) gaps.add(PICTURE_GAP);
    return descendant(node, "videoFile") || descendant(node, "audioFile") ? [EMBEDDED] : [];
  }

  const [titles, others]: [Element[][], Element[][]] = [[], []];
  for (const shape of shapes) {
    if (shape.sheet === slide || !read.has(shape.sheet))
      (kindOf(shape.node) === "title" ? titles : others).push(blocksOf(shape));
    if (shape.fill !== "none" && !shape.isHidden) painted.push(shape);
  }
  for (const sheet of drawn) read.add(sheet);
  // A page that was pasted as a picture can be small, or be the slide's background.
  const hasWords = !!slide && !!descendant(slide.root, "t");
  if (slide && !hasWords && descendant(slide.root, "blip")) gaps.add(PICTURE_GAP);
  return [...titles, ...others].flat();
}

/** A table's style can shade its cells, which is not worked out, so only a cell's own fill is known. */
function rowOf(row: Element, setting: Setting): Element {
  const cells = childrenOf(row, "tc").map((each) => {
    const fill = fillIn(child(each, "tcPr"), setting.palette)?.replace("none", "varied") ?? "varied";
    const isCovered = /1|true/.test(`${each.attributes.hMerge}${each.attributes.vMerge}`);
    return cell(
      isCovered ? [] : paragraphsOf(child(each, "txBody"), { ...setting, ink: "varied", behind: fill }),
    );
  });
  return element("tr", {}, cells);
}

/** The first of a theme's backgrounds (1001) is plain, and the others may be gradients or pictures. */
function themeBackdrop(reference: Element | undefined, palette: Palette): Fill {
  if (!reference) return "none";
  return reference.attributes.idx === "1001" ? (colourIn(reference, palette) ?? "none") : "varied";
}

function placeholderOf(shape: Element | undefined): Element | undefined {
  return child(shape?.children[0], "nvPr", "ph");
}

/** A master has one placeholder for all kinds of title, and one for all kinds of content. */
function kindOf(shape: Element | undefined): string | undefined {
  const placeholder = placeholderOf(shape);
  const type = placeholder?.attributes.type ?? "body";
  return (
    placeholder &&
    (/^(title|ctrTitle)$/.test(type) ? "title" : /^(dt|ftr|sldNum)$/.test(type) ? type : "body")
  );
}

/** The placeholder of a layout or a master from which a shape inherits. */
function modelFor(shape: Element, root: Element): Element | undefined {
  const kind = kindOf(shape);
  if (!kind) return undefined;
  const alike = childrenOf(child(root, "cSld", "spTree"), "sp").filter((each) => kindOf(each) === kind);
  return (
    alike.find((each) => placeholderOf(each)?.attributes.idx === placeholderOf(shape)?.attributes.idx) ??
    alike[0]
  );
}

function boxOf(shape: Element): Box | undefined {
  const place = child(shape, "xfrm") ?? child(shape, "spPr", "xfrm") ?? child(shape, "grpSpPr", "xfrm");
  const { x, y, cx, cy } = { ...child(place, "off")?.attributes, ...child(place, "ext")?.attributes };
  return cx ? { x: Number(x ?? 0), y: Number(y ?? 0), width: Number(cx), height: Number(cy) } : undefined;
}

function overlaps(a: Box, b: Box): boolean {
  return a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;
}
