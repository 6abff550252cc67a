// The colours of a slide, most of which are named after the entries of a theme.
import type { Background } from "../docx/styles.ts";
import { child, type Element, setting } from "../xml.ts";

export interface Palette {
  /** The theme's colours. */
  scheme: Element | undefined;
  /** Which of them is the background, the text and so on. */
  roles: Element["attributes"];
}

/** "none" is a fill through which what lies behind is seen. */
export type Fill = Background | "none";

const PRESETS: Record<string, string> = { white: "ffffff", black: "000000" };

/** The fill that a set of properties states, if it states one. */
export function fillIn(properties: Element | undefined, palette: Palette): Fill | undefined {
  const fill = properties?.children.find(({ name }) => /^(no|solid|grad|blip|patt|grp)Fill$/.test(name));
  if (!fill) return undefined;
  return fill.name === "noFill" ? "none" : fill.name === "solidFill" ? colourIn(fill, palette) : "varied";
}

/** A colour that is made lighter, darker or partly clear is not worked out, and counts as "varied". */
export function colourIn(parent: Element | undefined, palette: Palette): Fill | undefined {
  const colour = parent?.children[0];
  if (!colour) return undefined;
  // Amounts are in thousandths of a percent.
  if (Number(setting(colour, "alpha")) < 10_000) return "none";
  if (colour.children.some(({ attributes }) => attributes.val !== "100000")) return "varied";
  const { val = "" } = colour.attributes;
  const stated =
    colour.name === "schemeClr" ? child(palette.scheme, palette.roles[val] ?? val)?.children[0] : colour;
  const hex =
    stated?.attributes.lastClr ?? (stated?.name === "prstClr" ? PRESETS[val] : stated?.attributes.val);
  return hex && /^[\da-f]{6}$/i.test(hex) ? hex : "varied";
}
