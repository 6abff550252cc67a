// What a drawing means for the text. Word writes drawings as DrawingML (`drawing`), and formerly as VML (`pict`).
import { LARGE_PICTURE_POINTS } from "../notation.ts";
import { child, descendant, type Element } from "../xml.ts";

export const EMU_A_POINT = 12_700;
const POINTS_A_UNIT: Record<string, number> = { in: 72, cm: 28.35, mm: 2.835, px: 0.75 };
/** About the height of the lowest line of text. */
const LINE_POINTS = 10;

export function isLargePicture(drawing: Element): boolean {
  const picture = descendant(drawing, "pic") ?? descendant(drawing, "imagedata");
  return picture !== undefined && heightOf(drawing) > LARGE_PICTURE_POINTS;
}

/** Whether the drawing has a picture, or a shape with a colour of its own. */
export function isFilled(drawing: Element): boolean {
  if (descendant(drawing, "pic") || descendant(drawing, "imagedata") || descendant(drawing, "wgp"))
    return true;
  const shape = descendant(drawing, "spPr");
  if (shape) return !child(shape, "noFill");
  return drawing.children.some(
    ({ attributes }) => attributes.fillcolor && !/^f/.test(attributes.filled ?? ""),
  );
}

/**
 * How many paragraphs, at most, could lie on top of the drawing. Only Word's layout knows which of them do.
 * A drawing that runs down the page, such as a sidebar, could be behind any of them.
 */
export function reachOf(drawing: Element): number {
  const floats = child(drawing, "anchor") || /position:\s*absolute/.test(vmlStyle(drawing));
  if (!floats || !isFilled(drawing)) return 0;
  const height = heightOf(drawing);
  return height > LARGE_PICTURE_POINTS ? Infinity : Math.ceil(height / LINE_POINTS);
}

/** Returns the height in points. */
function heightOf(drawing: Element): number {
  const extent = child(drawing.children[0], "extent")?.attributes.cy;
  if (extent) return Number(extent) / EMU_A_POINT || 0;
  return pointsOf(/(?:^|;)\s*height:([^;]*)/.exec(vmlStyle(drawing))?.[1]);
}

/** A length such as `2.5cm`, or 0 if there is none. */
export function pointsOf(length = ""): number {
  const [, number, unit = ""] = /^\s*([\d.]+)(\w*)/.exec(length) ?? [];
  return Number(number) * (POINTS_A_UNIT[unit] ?? 1) || 0;
}

function vmlStyle(drawing: Element): string {
  return drawing.children.find(({ attributes }) => attributes.style)?.attributes.style ?? "";
}
