import { bulletLabel } from "../docx/lists.ts";
import { listNumber } from "../notation.ts";
import { child, type Element } from "../xml.ts";

const LEVELS = 10;

/** A list, and the lists inside it. `numbers` has the number of the last item at each depth. */
export interface List {
  style: Element | undefined;
  numbers: number[];
}

/** Counts an item, and gives its bullet or number with a space after it, or "". `start` is the item's own number. */
export function nextLabel({ style, numbers }: List, depth: number, start?: string): string {
  if (!(depth >= 0 && depth < LEVELS)) return "• ";
  const levelAt = (at: number) =>
    style?.children.find(({ attributes }) => Number(attributes.level) === at + 1);
  const firstAt = (at: number): number => Number(levelAt(at)?.attributes["start-value"] ?? 1);
  numbers[depth] = start ? Number(start) : (numbers[depth] ?? firstAt(depth) - 1) + 1;
  numbers.length = depth + 1;

  const level = levelAt(depth);
  const own = level?.attributes ?? {};
  if (own["num-format"] === undefined)
    return bulletLabel(own["bullet-char"] ?? "", child(level, "text-properties")?.attributes["font-name"]);
  const shown = Array.from({ length: depth + 1 }, (_, at) => {
    const format = levelAt(at)?.attributes["num-format"];
    return format ? listNumber(numbers[at] ?? firstAt(at), format) : "";
  }).slice(-Number(own["display-levels"] ?? 1));
  const label = `${own["num-prefix"] ?? ""}${shown.filter(Boolean).join(".")}${own["num-suffix"] ?? ""}`
    .slice(0, 100)
    .trim();
  return label && `${label} `;
}
