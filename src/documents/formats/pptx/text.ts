// The paragraphs of one shape or cell on a slide.
import { LINE_BREAK, type Look, link, paragraph, run } from "../docx/compose.ts";
import { bulletLabel } from "../docx/lists.ts";
import { type Background, type Layers, property } from "../docx/styles.ts";
import { listNumber } from "../notation.ts";
import type { Relationship } from "../office-zip.ts";
import { child, childrenOf, type Element } from "../xml.ts";
import { colourIn, type Fill, fillIn, type Palette } from "./colours.ts";

export interface Setting {
  /** The lists of styles that the text inherits, of which the first that has a property decides it. */
  inherited: Layers;
  /** The colour that the shape's own style gives its text. It comes before those that are inherited. */
  ink?: Fill;
  behind: Background;
  isHidden: boolean;
  palette: Palette;
  links: Map<string, Relationship>;
}

const NUMBER_STYLES: Record<string, string> = { alphaLc: "a", alphaUc: "A", romanLc: "i", romanUc: "I" };

export function paragraphsOf(body: Element | undefined, setting: Setting): Element[] {
  const numbers: number[] = [];
  return childrenOf(body, "p").map((each) => {
    const depth = Math.min(Math.abs(Math.trunc(Number(child(each, "pPr")?.attributes.lvl))) || 0, 8);
    const levelIn = (list: Element | undefined): Element[] => childrenOf(list, `lvl${depth + 1}pPr`);
    const [own, inherited] = [levelIn(child(body, "lstStyle")), setting.inherited.flatMap(levelIn)];
    const defaults = (levels: Layers): Layers => levels.flatMap((level) => childrenOf(level, "defRPr"));
    const runs = each.children.flatMap((part) => runsOf(part, defaults(own), defaults(inherited), setting));
    const hasText = each.children.some((part) => child(part, "t")?.text);
    return paragraph(runs, {
      label: hasText ? nextLabel([...childrenOf(each, "pPr"), ...own, ...inherited], depth, numbers) : "",
    });
  });
}

function runsOf(part: Element, ofShape: Layers, inherited: Layers, setting: Setting): Element[] {
  const { palette, links } = setting;
  if (part.name === "br") return [run({}, LINE_BREAK)];
  // An equation is stored as in a DOCX.
  if (part.name === "m") return [run({ isHidden: setting.isHidden }, part)];
  if (part.name !== "r" && part.name !== "fld") return [];
  const own = [...childrenOf(part, "rPr"), ...ofShape];
  const layers = [...own, ...inherited];
  const value = (name: string) => layers.find(({ attributes }) => attributes[name])?.attributes[name];
  const inkIn = (some: Layers) => some.map((layer) => fillIn(layer, palette)).find(Boolean);
  const target = links.get(child(part, "rPr", "hlinkClick")?.attributes.id ?? "");
  // A link takes the theme's colour for links, and letters with an outline are seen whatever fills them.
  const isOutlined = !!property(layers, "ln", "solidFill");
  const ink = target || isOutlined ? undefined : (inkIn(own) ?? setting.ink ?? inkIn(inherited));
  const look: Look = {
    isHidden: setting.isHidden || ink === "none",
    isStruck: (value("strike") ?? "noStrike") !== "noStrike",
    isRaised: Number(value("baseline")) > 0,
    points: Number(value("sz")) / 100 || undefined,
    font: property(layers, "latin")?.attributes.typeface,
    colour: ink,
    fill: colourIn(property(layers, "highlight"), palette) ?? setting.behind,
  };
  const text = run(look, child(part, "t")?.text ?? "");
  return [target?.type === "hyperlink" ? link(target.target, [text]) : text];
}

/** `numbers` has the last number at each depth. A paragraph without one ends the count at its depth. */
function nextLabel(layers: Layers, depth: number, numbers: number[]): string {
  const bullet = layers
    .flatMap(({ children }) => children)
    .find(({ name }) => /^bu(None|Char|AutoNum|Blip)$/.test(name));
  const last = numbers[depth];
  numbers.length = depth;
  if (!bullet || bullet.name === "buNone") return "";
  const { char = "", type = "", startAt = "1" } = bullet.attributes;
  if (bullet.name !== "buAutoNum") return bulletLabel(char, property(layers, "buFont")?.attributes.typeface);
  const next = last === undefined ? Number(startAt) : last + 1;
  numbers[depth] = next;
  const number = listNumber(next, NUMBER_STYLES[type.slice(0, 7)]);
  if (type.includes("Paren")) return type.endsWith("Both") ? `(${number}) ` : `${number}) `;
  return type.endsWith("Plain") ? `${number} ` : `${number}. `;
}
