// The styles of an OpenDocument text. All its formatting is in styles, even that of a single word.
import type { Look } from "../docx/compose.ts";
import { pointsOf } from "../docx/drawings.ts";
import type { Background } from "../docx/styles.ts";
import { child, type Element } from "../xml.ts";

type Properties = Element["attributes"];

const LONGEST_CHAIN = 20;

export class Styles {
  readonly #byName = new Map<string, Element>();

  /** Later sheets override earlier ones. */
  constructor(...sheets: (Element | undefined)[]) {
    for (const style of sheets.flatMap((sheet) => sheet?.children ?? [])) {
      const { family = style.name, name = "" } = style.attributes;
      this.#byName.set(`${family} ${family === "outline-style" ? "" : name}`, style);
    }
  }

  /** `family` is such as `paragraph`, or the element's name for a kind of style that has none. */
  get(family: string, name = ""): Element | undefined {
    return this.#byName.get(`${family} ${name}`);
  }

  /** The style's own attributes and its properties of one kind, such as `text`, with those that it inherits. */
  properties(family: string, name: string | undefined, kind = family, depth = 0): Properties {
    const style = name !== undefined && depth < LONGEST_CHAIN ? this.get(family, name) : undefined;
    if (!style) return {};
    return {
      ...this.properties(family, style.attributes["parent-style-name"], kind, depth + 1),
      ...style.attributes,
      ...child(style, `${kind}-properties`)?.attributes,
    };
  }

  /** How text looks in this style, inside text that looks like `around`. */
  look(family: string, name: string | undefined, around: Look): Look {
    const own = this.properties(family, name, "text");
    const {
      display,
      color,
      opacity,
      "font-size": size,
      "text-position": position,
      "text-scale": width,
    } = own;
    const line = own["text-line-through-style"];
    const isAutomatic = own["use-window-font-color"] === "true";
    return {
      isHidden: around.isHidden || display === "none" || Number.parseFloat(opacity ?? "") < 10,
      isStruck: line ? line !== "none" : around.isStruck,
      isRaised: position ? /^(super|[1-9])/.test(position) : around.isRaised,
      points: size?.endsWith("%")
        ? ((around.points ?? 12) * Number.parseFloat(size)) / 100
        : size
          ? pointsOf(size)
          : around.points,
      width: width ? Number.parseFloat(width) : around.width,
      font: own["font-name"] ?? around.font,
      colour: isAutomatic ? undefined : (color ?? around.colour),
      fill: fillOf(own) ?? around.fill,
    };
  }
}

export function fillOf({
  fill,
  "fill-color": colour,
  "background-color": background,
}: Properties): Background | undefined {
  if (fill && fill !== "none") return fill === "solid" && colour ? colour.slice(1) : "varied";
  return background?.startsWith("#") ? background.slice(1) : undefined;
}
